// One place in one pass (Adinets and Merrill, "Onesweep", 2022). A tile counts its digits, sorts itself in local
// memory while work-item d looks back for the keys of digit d in earlier tiles, and writes each digit's keys in a run.
// `State` holds two flags above a count. Passes alternate between two arrays of states, each clearing the next one's.

#define WARPS (GROUP / WARP)
#define TILE (GROUP * ITEMS)
#define HAS_PREFIX ((State)1 << (8 * sizeof(State) - 1))
#define HAS_OWN_COUNT (HAS_PREFIX >> 1)
#define COUNT_BITS (HAS_OWN_COUNT - 1)
// Each tile fetches the keys of a later one, which then need not wait for memory before it tells its counts.
#define TILES_AHEAD 100

// A key that nothing comes after. Only floats with their NaNs first have none whose digits are all the last.
#define NEEDS_PADDING_TEST (IS_FLOAT && PUTS_NAN_FIRST)
#define LAST_KEY (IS_FLOAT ? ~(Key)0 : ordered(~(Key)0))
#define DIGIT_OF_ITEM(k) (NEEDS_PADDING_TEST && first + k * WARP >= room ? DIGITS - 1 : digit_of(keys[k], place))

// The lanes of the warp that have the same digit.
INLINE uint match_digit(uint digit) {
    uint peers = ~0U;
    UNROLL
    for (int bit = 0; bit < 8; ++bit) peers &= agree_on_bit(digit, 1U << bit);
    return peers;
}

INLINE State keys_before(volatile global State* states, long tile, int digit) {
    State before = 0;
    for (long earlier = tile - 1; earlier >= 0; --earlier) {
        State state;
        do state = states[earlier * DIGITS + digit];
        while (state == 0);
        before += state & COUNT_BITS;
        if (state >= HAS_PREFIX) break;
    }
    return before;
}

KERNEL void run(RADIX_PARAMS, global State* all_states, long tiles) {
    local union {
        Key keys[TILE];
#if HAS_PAYLOAD
        Payload payloads[TILE];
#endif
    } staged;
    local uint next[WARPS][DIGITS];
    local State offsets[DIGITS];
    local uint warp_sums[DIGITS / WARP];
    RADIX_ROUTE
    const long tile = get_group_id(0);
    if (tile * TILE >= n) return;
    const int room = min(n - tile * TILE, (long)TILE);
    const int me = get_local_id(0);
    const int warp = me / WARP;
    const int lane = me % WARP;
    const int first = warp * (WARP * ITEMS) + lane;
    const bool uses_second = (route & IS_ODD_PASS) != 0;
    volatile global State* states = all_states + (uses_second ? tiles * DIGITS : 0);

    // What lies past the end gets the last digit, and so stays past the end.
    Key keys[ITEMS];
    from += tile * TILE + first;
    if (room == TILE) {
        UNROLL
        for (int k = 0; k < ITEMS; ++k) keys[k] = from[k * WARP];
    } else {
        UNROLL
        for (int k = 0; k < ITEMS; ++k) keys[k] = first + k * WARP < room ? from[k * WARP] : LAST_KEY;
    }
    UNROLL
    for (int k = 0; k < DIGITS / WARP; ++k) next[warp][k * WARP + lane] = 0;
    sync_warp();
    UNROLL
    for (int k = 0; k < ITEMS; ++k) atomic_inc(&next[warp][DIGIT_OF_ITEM(k)]);
    barrier(CLK_LOCAL_MEM_FENCE);

#if HAS_PAYLOAD && !ENUMERATES
    const int payload_line = me * (LINE_BYTES / sizeof(Payload));
    if (payload_line < room) prefetch_line(from_payload + tile * TILE + payload_line);
#endif
    const int key_line = me * (LINE_BYTES / sizeof(Key));
    if (key_line < TILE && (tile + TILES_AHEAD + 1) * TILE <= n)
        prefetch_line(from - first + TILES_AHEAD * TILE + key_line);

    uint in_tile = 0;
    uint start = 0;
    if (me < DIGITS) {
        UNROLL
        for (int w = 0; w < WARPS; ++w) in_tile += next[w][me];
        states[tile * DIGITS + me] = HAS_OWN_COUNT | in_tile;
        all_states[((uses_second ? 0 : tiles) + tile) * DIGITS + me] = 0;
        start = warp_inclusive_sum(in_tile, lane);
        if (lane == WARP - 1) warp_sums[warp] = start;
        start -= in_tile;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < DIGITS) {
        UNROLL
        for (int w = 0; w < DIGITS / WARP - 1; ++w) start += w < warp ? warp_sums[w] : 0;
        uint position = start;
        UNROLL
        for (int w = 0; w < WARPS; ++w) {
            const uint in_warp = next[w][me];
            next[w][me] = position;
            position += in_warp;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint ranks[ITEMS];
    const uint lanes_up_to_me = 0xffffffffU >> (WARP - 1 - lane);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const uint digit = DIGIT_OF_ITEM(k);
        const uint peers = match_digit(digit);
        const uint leader = highest_bit(peers);
        const uint up_to_me = popcount(peers & lanes_up_to_me);
        uint position = 0;
        if (lane == leader) position = atomic_add(&next[warp][digit], up_to_me);
        ranks[k] = shuffle_from(position, leader) + up_to_me - 1;
        staged.keys[ranks[k]] = keys[k];
    }
#if HAS_PAYLOAD
    Payload payloads[ITEMS];
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        if (first + k * WARP < room) payloads[k] = PAYLOAD_AT(tile * TILE + first + k * WARP);
    }
#endif
    if (me < DIGITS) {
        const State before = keys_before(states, tile, me);
        states[tile * DIGITS + me] = HAS_PREFIX | (before + in_tile);
        offsets[me] = (State)plan[place * DIGITS + me] + before - start;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    State targets[ITEMS];
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const int at = k * GROUP + me;
        const Key key = staged.keys[at];
        targets[k] = offsets[digit_of(key, place)] + at;
        if (at < room) to[targets[k]] = key;
    }
#if HAS_PAYLOAD
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) staged.payloads[ranks[k]] = payloads[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        if (k * GROUP + me < room) to_payload[targets[k]] = staged.payloads[k * GROUP + me];
    }
#endif
}
