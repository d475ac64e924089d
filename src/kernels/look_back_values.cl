// Decoupled look-back, as in look_back.cl, for any monoid. A tile's state is several words, each with 32 bits of the
// value beside a copy of the flag. A state whose flags differ is half written, and is read again.

#define IS_EMPTY 0
#define HAS_OWN_TOTAL 1
#define HAS_PREFIX 2

typedef struct {
    Value total;
    Value lost;
} Carry;

#define PUBLISH(value, type)                                                                                           \
    {                                                                                                                  \
        IN_WORDS(type) parts = {{0}};                                                                                  \
        parts.field = value;                                                                                           \
        UNROLL                                                                                                         \
        for (int w = 0; w < WORDS_OF(type); ++w) store_relaxed(state++, upsample(flag, parts.word[w]));                \
    }
#define PUBLISH_TOTAL(name, type, carrier, is_aligned) PUBLISH(carry.total.name, type)
#define PUBLISH_LOST(name, type) PUBLISH(carry.lost.name, type)

INLINE void publish(global ulong* state, uint flag, Carry carry) {
    VALUES(PUBLISH_TOTAL)
    FLOAT_SUMS(PUBLISH_LOST)
}

#define FETCH(value, type)                                                                                             \
    {                                                                                                                  \
        IN_WORDS(type) parts;                                                                                          \
        UNROLL                                                                                                         \
        for (int w = 0; w < WORDS_OF(type); ++w) {                                                                     \
            const ulong word = load_relaxed(state++);                                                                  \
            parts.word[w] = word;                                                                                      \
            flag &= word >> 32;                                                                                        \
        }                                                                                                              \
        value = parts.field;                                                                                           \
    }
#define FETCH_TOTAL(name, type, carrier, is_aligned) FETCH(carry->total.name, type)
#define FETCH_LOST(name, type) FETCH(carry->lost.name, type)

INLINE uint fetch_state(global const ulong* state, Carry* carry) {
    uint flag = HAS_OWN_TOTAL | HAS_PREFIX;
    VALUES(FETCH_TOTAL)
    FLOAT_SUMS(FETCH_LOST)
    return flag;
}

// Reads a warp's worth of tiles, waiting for all that come after the last prefix. Gives that prefix's lane, or -1.
INLINE int await_window(global const ulong* tiles, long spacing, long start, int lane, Carry* mine) {
    mine->total = mine->lost = identity();
    for (;;) {
        const uint flag = start + lane < 0 ? HAS_PREFIX : fetch_state(tiles + (start + lane) * spacing, mine);
        const int last_prefix = 31 - (int)clz(ballot(flag == HAS_PREFIX));
        if (ballot(flag == IS_EMPTY && lane > last_prefix) == 0) return last_prefix;
    }
}

#if HAS_FLOATS
// Rounding must not depend on timing. So a prefix is defined as the tiles' totals folded strictly from the left, which
// has the same bits whichever earlier prefix one starts from.
INLINE Carry fold_earlier(const Env* env, global const ulong* tiles, long spacing, long tile, int lane) {
    Carry carry = {identity(), identity()};
    bool has_started = false;
    for (long start = tile - WARP; start < tile; start += has_started ? WARP : -WARP) {
        Carry mine;
        const int last_prefix = await_window(tiles, spacing, start, lane, &mine);
        if (last_prefix >= 0) {
            carry.total = value_from(mine.total, last_prefix);
            carry.lost = value_from(mine.lost, last_prefix);
            has_started = true;
        }
        if (!has_started) continue;
        for (int k = last_prefix + 1; k < WARP; ++k) absorb(env, &carry.total, &carry.lost, value_from(mine.total, k));
    }
    return carry;
}
#else
INLINE Carry fold_earlier(const Env* env, global const ulong* tiles, long spacing, long tile, int lane) {
    Carry carry = {identity(), identity()};
    for (long start = tile - WARP;; start -= WARP) {
        Carry mine;
        const int last_prefix = await_window(tiles, spacing, start, lane, &mine);
        const Value window = scan_warp(env, lane >= last_prefix ? mine.total : identity(), lane);
        carry.total = combine(env, value_from(window, WARP - 1), carry.total);
        if (last_prefix >= 0) return carry;
    }
}
#endif

// Called by one whole warp. Publishes this tile's total, and returns the fold of all earlier ones.
INLINE Value look_back(const Env* env, global ulong* tiles, long spacing, long tile, Value total, int lane) {
    const Carry own = {total, identity()};
    if (lane == 0) publish(tiles + tile * spacing, HAS_OWN_TOTAL, own);
    Carry carry = fold_earlier(env, tiles, spacing, tile, lane);
    const Value before = carry.total;
    absorb(env, &carry.total, &carry.lost, total);
    if (lane == 0) publish(tiles + tile * spacing, HAS_PREFIX, carry);
    return before;
}
