// Moves the keys by one place. A tile counts its digits, sorts itself in local memory, and writes each digit's keys
// side by side. `State` can hold a position.
//
// If it LOOKS_BACK, that is all of the place's work (Adinets and Merrill, "Onesweep", 2022): work-item d finds the keys
// of digit d in earlier tiles. A State then has two flags above a count, and passes alternate between two arrays of
// them, each clearing the next one's. Otherwise `given` has the places that radix_runs_gpu.cl found.

#define ROWS (GROUP / ROW)
#define TILE (GROUP * ITEMS)
#define DIGITS_EACH CEIL_DIV(DIGITS, GROUP)
#define FOR_OWN_DIGITS(k, digit)                                                                                       \
    for (int k = 0, digit = me * DIGITS_EACH; k < DIGITS_EACH && me * DIGITS_EACH < DIGITS; ++k, ++digit)

// A key that nothing comes after. Only floats with their NaNs first have none whose digits are all the last.
#define NEEDS_PADDING_TEST (IS_FLOAT && PUTS_NAN_FIRST)
#define LAST_KEY (IS_FLOAT ? ~(Key)0 : ordered(~(Key)0))
#define DIGIT_OF_ITEM(k) (NEEDS_PADDING_TEST && first + k * ROW >= room ? DIGITS - 1 : digit_of(keys[k], place))

#if LOOKS_BACK
#define HAS_PREFIX ((State)1 << (8 * sizeof(State) - 1))
#define HAS_OWN_COUNT (HAS_PREFIX >> 1)
#define COUNT_BITS (HAS_OWN_COUNT - 1)
// Each tile fetches the keys of a later one, which then need not wait for memory before it tells its counts.
#define TILES_AHEAD 100

// A group that has not started may be waiting for this one's place. So after this many looks, a work-item counts an
// earlier tile's keys itself.
#define PATIENCE (1 << 16)

INLINE State count_in_tile(global const Key* keys, int digit, int place) {
    State count = 0;
    NO_UNROLL
    for (int k = 0; k < TILE; ++k) count += digit_of(keys[k], place) == digit;
    return count;
}

INLINE State keys_before(volatile global State* states, long tile, int digit, global const Key* from, int place) {
    State before = 0;
    volatile global State* at = states + tile * DIGITS + digit;
    int looks_left = PATIENCE;
    NO_UNROLL
    for (int tiles_left = tile; tiles_left > 0;) {
        State state = at[-DIGITS];
        if (state == 0) {
            if (--looks_left > 0) continue;
            looks_left = 0;
            state = count_in_tile(from + (long)(tiles_left - 1) * TILE, digit, place);
        }
        before += state & COUNT_BITS;
        if (state >= HAS_PREFIX) break;
        at -= DIGITS;
        --tiles_left;
    }
    return before;
}

INLINE void prefetch_tile(global const void* start, int bytes) {
    if (member_number() * LINE_BYTES < bytes) prefetch_line((global const char*)start + member_number() * LINE_BYTES);
}
#endif

KERNEL void run(RADIX_PARAMS, global void* given, long groups) {
    local union {
        Key keys[TILE];
#if HAS_PAYLOAD
        Payload payloads[TILE];
#endif
    } staged;
    local uint next[ROWS][DIGITS];
    local State offsets[DIGITS];
    local Sums sums;
    RADIX_ROUTE
    const long tiles = CEIL_DIV(n, TILE);
    const int me = member_number();
    const int row = me / ROW;
    const int lane = me % ROW;
    const int first = row * (ROW * ITEMS) + lane;
#if LOOKS_BACK
    if (get_group_id(0) >= tiles) return;
    const long first_tile = get_group_id(0);
    const long tile_count = 1;
    const bool uses_second = (route & IS_ODD_PASS) != 0;
    volatile global State* states = (global State*)given + (uses_second ? groups * DIGITS : 0);
    global State* next_states = (global State*)given + (uses_second ? 0 : groups * DIGITS);
#else
    const long first_tile = get_group_id(0) * CEIL_DIV(tiles, groups);
    const long tile_count = min(CEIL_DIV(tiles, groups), tiles - first_tile);
    State targets_of_run[DIGITS_EACH];
    FOR_OWN_DIGITS (k, digit) targets_of_run[k] = ((global const ulong*)given)[get_group_id(0) * DIGITS + digit];
#endif

    for (long step = 0; step < tile_count; ++step) {
        const long tile = first_tile + step;
        const int room = min(n - tile * TILE, (long)TILE);
        // What lies past the end gets the last digit, and so stays past the end.
        Key keys[ITEMS];
        global const Key* own = from + tile * TILE + first;
        if (room == TILE) {
            UNROLL
            for (int k = 0; k < ITEMS; ++k) keys[k] = own[k * ROW];
        } else {
            UNROLL
            for (int k = 0; k < ITEMS; ++k) keys[k] = first + k * ROW < room ? own[k * ROW] : LAST_KEY;
        }
        for (int k = 0; k < DIGITS / ROW; ++k) next[row][k * ROW + lane] = 0;
        sync_warp();
        UNROLL
        for (int k = 0; k < ITEMS; ++k) atomic_inc(&next[row][DIGIT_OF_ITEM(k)]);
        barrier(CLK_LOCAL_MEM_FENCE);
#if LOOKS_BACK
        if (HAS_PAYLOAD && !ENUMERATES) prefetch_tile(from_payload + tile * TILE, room * sizeof(Payload));
        if ((tile + TILES_AHEAD + 1) * TILE <= n) prefetch_tile(from + (tile + TILES_AHEAD) * TILE, TILE * sizeof(Key));
#endif

        uint in_tile[DIGITS_EACH];
        uint own_keys = 0;
        FOR_OWN_DIGITS (k, digit) {
            in_tile[k] = 0;
            UNROLL
            for (int r = 0; r < ROWS; ++r) in_tile[k] += next[r][digit];
            own_keys += in_tile[k];
#if LOOKS_BACK
            states[tile * DIGITS + digit] = HAS_OWN_COUNT | in_tile[k];
            next_states[tile * DIGITS + digit] = 0;
#endif
        }
        Count all_keys;
        const uint start = sum_before_member(&sums, own_keys, &all_keys);
        uint position = start;
        FOR_OWN_DIGITS (k, digit) {
#if !LOOKS_BACK
            offsets[digit] = targets_of_run[k] - position;
            targets_of_run[k] += in_tile[k];
#endif
            UNROLL
            for (int r = 0; r < ROWS; ++r) {
                const uint in_row = next[r][digit];
                next[r][digit] = position * ONE_KEY;
                position += in_row;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint ranks[ITEMS];
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            ranks[k] = take_place(next[row], DIGIT_OF_ITEM(k), lane);
            staged.keys[ranks[k]] = keys[k];
        }
#if HAS_PAYLOAD
        Payload payloads[ITEMS];
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            if (first + k * ROW < room)
                payloads[k] = payload_at(from_payload, reads_input, tile * TILE + first + k * ROW);
        }
#endif
#if LOOKS_BACK
        if (me < DIGITS) {
            const State before = keys_before(states, tile, me, from, place);
            states[tile * DIGITS + me] = HAS_PREFIX | (before + own_keys);
            offsets[me] = (State)plan[place * DIGITS + me] + before - start;
        }
#endif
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
}
