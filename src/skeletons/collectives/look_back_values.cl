// Decoupled look-back, as in look_back.cl, for any monoid. Rounding must not depend on timing, so the order is fixed:
// tiles form windows of a warp's size, which are scanned as a tree, and the windows are folded strictly from the left.
// That fold has the same bits whichever published prefix it starts from.

// The fold of this window's tiles before `tile`.
INLINE Value before_in_window(const Env* env, Signals signals, long spacing, long tile, int lane) {
    const int place = tile % WARP;
    Carry mine = {identity(), identity()};
    while (ballot(lane < place &&
                  fetch_state(state_of(signals, tile - place + lane, spacing), signals.tag, &mine) == IS_EMPTY) != 0)
        continue;
#if STEADY
    Value total = identity();
    UNROLL
    for (int k = 0; k < WARP - 1; ++k) total = combine(env, total, value_from(mine.total, k));
    return total;
#else
    return value_from(scan_warp(env, mine.total, lane), WARP - 1);
#endif
}

INLINE Carry before_window(const Env* env, global const ulong* windows, uint tag, long spacing, long window, int lane) {
    const long earlier = window - WARP + lane;
    Carry mine = {identity(), identity()};
    int last_prefix;
    uint flag;
    do {
        flag = earlier < 0 ? HAS_PREFIX : fetch_state(windows + earlier * spacing, tag, &mine);
        last_prefix = 31 - (int)clz(ballot(flag == HAS_PREFIX));
    } while (last_prefix < 0 || ballot(flag == IS_EMPTY && lane > last_prefix) != 0);
    Carry carry = {value_from(mine.total, last_prefix), value_from(mine.lost, last_prefix)};
    for (int k = last_prefix + 1; k < WARP; ++k) absorb(env, &carry.total, &carry.lost, value_from(mine.total, k));
    return carry;
}

// The fold of all earlier tiles, in two parts.
typedef struct {
    Carry windows;
    Value in_window;
} Earlier;

// Called by one whole warp. Publishes this tile's total, and waits for those of all earlier ones. The windows' states
// follow those of the tiles, and the last tile of a window keeps them.
INLINE Earlier look_back(const Env* env, Signals signals, long spacing, long tile, Value total, int lane) {
    global ulong* windows = state_of(signals, get_num_groups(0), spacing);
    const long window = tile / WARP;
    const bool closes_window = lane == 0 && tile % WARP == WARP - 1;
    Carry own = {total, identity()};
    if (lane == 0) publish(state_of(signals, tile, spacing), signals.tag, HAS_OWN_TOTAL, own);
    const Value in_window = before_in_window(env, signals, spacing, tile, lane);
    own.total = combine(env, in_window, total);
    if (closes_window) publish(windows + window * spacing, signals.tag, HAS_OWN_TOTAL, own);
    Carry carry = before_window(env, windows, signals.tag, spacing, window, lane);
    const Earlier earlier = {carry, in_window};
    if (closes_window) {
        absorb(env, &carry.total, &carry.lost, own.total);
        publish(windows + window * spacing, signals.tag, HAS_PREFIX, carry);
    }
    return earlier;
}
