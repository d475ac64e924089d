// A stable merge sort. With `span` 0, each group computes and sorts one tile. Otherwise runs of `span` elements are
// merged in pairs: one launch finds where each tile of the output starts in its two runs, and the next merges the
// tiles. Where the pieces of a merge do not meet end to end, the comparator is no strict order, and the elements are
// left where they were.

// Each group finds one split more than it keeps, to see whether any two cross. The last entry of `splits` then names
// the pass.
#define SPLITS_IN_GROUP (GROUP > 1 ? GROUP - 1 : 1)

INLINE void find_splits(const Env* env, global const Value* from, long span, long n, local long* found,
                        global long* splits, global long* crossed_span) {
    const int me = get_local_id(0);
    const long first_tile = GROUP_ID * SPLITS_IN_GROUP;
    for (int k = me; k <= SPLITS_IN_GROUP && (first_tile + k) * TILE < n; k += GROUP) {
        const Runs runs = runs_at((first_tile + k) * TILE, span, n);
        found[k] = split_runs(env, from + runs.begin, runs.middle - runs.begin, from + runs.middle,
                              runs.end - runs.middle, (first_tile + k) * TILE - runs.begin);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const long start = (first_tile + me) * TILE;
    if (me >= SPLITS_IN_GROUP || start >= n) return;
    splits[first_tile + me] = found[me];
    if (start + TILE < runs_at(start, span, n).end && (ulong)(found[me + 1] - found[me]) > TILE) *crossed_span = span;
}

// Copies the tile's share of both runs, and gives the length of the first.
INLINE int load_runs(global const Value* from, global const long* splits, bool do_splits_cross, Runs runs, long start,
                     int count, local Value* tile) {
    const long a_size = runs.middle - runs.begin;
    const long diagonal = start - runs.begin;
    const long found = splits[start / TILE];
    const long found_next = start + count == runs.end ? a_size : splits[start / TILE + 1];
    const long a = do_splits_cross ? min(diagonal, a_size) : found;
    const int from_a = (do_splits_cross ? min(diagonal + count, a_size) : found_next) - a;
    global const Value* first = from + runs.begin + a;
    global const Value* second = from + runs.middle + (diagonal - a) - from_a;
    Value loaded[ITEMS];
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const int at = min(k * GROUP + (int)get_local_id(0), count - 1);
        loaded[k] = (at < from_a ? first : second)[at];
    }
    UNROLL
    for (int k = 0; k < ITEMS; ++k) tile[k * GROUP + get_local_id(0)] = loaded[k];
    return from_a;
}

KERNEL void run(KERNEL_PARAMS, global const Value* from, global Value* to, global long* splits, long span,
                long only_splits, long is_last) {
    KERNEL_ENV
    local union {
        Value values[TILE];
        long splits[SPLITS_IN_GROUP + 1];
    } shared;
    local Value* const tile = shared.values;
    local ushort starts[GROUP];
    local int failed_width;
    local int is_out_of_order;
    const long n = stage_length(&env);
    global long* const crossed_span = splits + CEIL_DIV(n, TILE);
    if (only_splits) {
        find_splits(&env, from, span, n, shared.splits, splits, crossed_span);
        return;
    }
    const long start = GROUP_ID * (long)TILE;
    const int count = room_after(start, n);
    const int me = get_local_id(0);
    const int first = me * ITEMS;
    if (me == 0) failed_width = is_out_of_order = 0;
    if (span == 0 && start == 0 && me == 0) *crossed_span = 0;
    int from_a = 0;
    if (span != 0 && count > 0)
        from_a = load_runs(from, splits, *crossed_span == span, runs_at(start, span, n), start, count, tile);
    for (int at = me; span == 0 && at < count; at += GROUP) {
        const Item item = load_item(&env, start + at);
        tile[at] = compute(&env, start + at, &item);
    }

    if (IS_SHORT && span == 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        bool falls = false;
        NO_UNROLL
        for (int at = me + 1; at < count && !falls; at += GROUP) falls = precedes(&env, tile[at], tile[at - 1]);
        if (falls) is_out_of_order = true;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    // With `span` 0, the first round sorts each work-item's own elements.
    const int last_width = span != 0 ? 2 * ITEMS : !IS_SHORT || is_out_of_order ? 2 * TILE : 0;
    for (int width = ITEMS; width < last_width; width *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        Value items[ITEMS];
        int2 piece = (int2)(0, -1);
        if (span == 0 && width == ITEMS) {
            UNROLL
            for (int k = 0; k < ITEMS; ++k) items[k] = tile[first + k];
            sort_items(&env, items, count - first);
        } else {
            const int begin = span == 0 ? (me & -(width / ITEMS)) * ITEMS : 0;
            piece = merge_items(&env, tile, begin, span == 0 ? min(begin + width / 2, count) : from_a,
                                span == 0 ? min(begin + width, count) : count, first, items);
        }
        keep_merged(items, piece, width, first < count, tile + first, starts, &failed_width);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const int at = k * GROUP + me;
        if (at < count && is_last) write_sorted(&env, start + at, tile[at]);
        if (at < count && !is_last) to[start + at] = tile[at];
    }
}
