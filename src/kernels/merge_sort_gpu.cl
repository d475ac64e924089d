// A stable merge sort. With `span` 0, each group computes and sorts one tile. Otherwise runs of `span` elements are
// merged in pairs: one launch finds where each tile of the output starts in its two runs, and the next merges the
// tiles.

DEFINE_SPLIT_OF_MERGE(split_tile, int, local)

// This work-item's part of the merge of [begin, middle) and [middle, end).
INLINE void merge_items(const Env* env, local const Value* tile, int begin, int middle, int end, int first,
                        Value* items) {
    if (first >= end) return;
    const int from_a = split_tile(env, tile + begin, middle - begin, tile + middle, end - middle, first - begin);
    int a = begin + from_a;
    int b = middle + (first - begin - from_a);
    Value x = tile[min(a, end - 1)];
    Value y = tile[min(b, end - 1)];
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const bool takes_b = b < end && (a >= middle || precedes(env, y, x));
        items[k] = takes_b ? y : x;
        a += !takes_b;
        b += takes_b;
        const Value next = tile[min(takes_b ? b : a, end - 1)];
        x = takes_b ? x : next;
        y = takes_b ? next : y;
    }
}

// Swaps only neighbours, which keeps it stable.
INLINE void sort_items(const Env* env, Value* items, int count) {
    UNROLL
    for (int round = 0; round < ITEMS; ++round) {
        UNROLL
        for (int k = round % 2; k + 1 < ITEMS; k += 2) {
            const Value x = items[k];
            const Value y = items[k + 1];
            const bool swaps = k + 1 < count && precedes(env, y, x);
            items[k] = swaps ? y : x;
            items[k + 1] = swaps ? x : y;
        }
    }
}

// Copies the tile's share of both runs, and gives the length of the first.
INLINE int load_runs(global const Value* from, global const long* splits, Runs runs, long start, int count,
                     local Value* tile) {
    const long a_size = runs.middle - runs.begin;
    const long b_size = runs.end - runs.middle;
    const long diagonal = start - runs.begin;
    const long a = splits[start / TILE];
    const long next = start + count == runs.end ? a_size : splits[start / TILE + 1];
    // Only a comparator that is not a strict order needs the clamp.
    const int from_a = clamp(next, max(a, diagonal + count - b_size), min(a + count, a_size)) - a;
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
    local Value tile[TILE];
    const long n = stage_length(&env);
    const long start = (only_splits ? GROUP_ID * GROUP + get_local_id(0) : GROUP_ID) * (long)TILE;
    if (only_splits && start < n) splits[start / TILE] = split_at(&env, from, runs_at(start, span, n), start);
    const int count = only_splits ? 0 : room_after(start, n);
    const int me = get_local_id(0);
    const int first = me * ITEMS;
    int from_a = 0;
    if (span != 0 && count > 0) from_a = load_runs(from, splits, runs_at(start, span, n), start, count, tile);
    for (int at = me; span == 0 && at < count; at += GROUP) {
        const Item item = load_item(&env, start + at);
        tile[at] = compute(&env, start + at, &item);
    }

    // With `span` 0, the first round sorts each work-item's own elements.
    const int last_width = span == 0 ? 2 * TILE : 2 * ITEMS;
    for (int width = ITEMS; width < last_width; width *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        Value items[ITEMS];
        if (span == 0 && width == ITEMS) {
            UNROLL
            for (int k = 0; k < ITEMS; ++k) items[k] = tile[first + k];
            sort_items(&env, items, count - first);
        } else {
            const int begin = span == 0 ? (me & -(width / ITEMS)) * ITEMS : 0;
            merge_items(&env, tile, begin, span == 0 ? min(begin + width / 2, count) : from_a,
                        span == 0 ? min(begin + width, count) : count, first, items);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            if (first < count) tile[first + k] = items[k];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const int at = k * GROUP + me;
        if (at < count && is_last) write_sorted(&env, start + at, tile[at]);
        if (at < count && !is_last) to[start + at] = tile[at];
    }
}
