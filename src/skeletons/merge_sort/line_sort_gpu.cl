// Sorts each of `lines` runs of `n` positions by itself, stably. A TEAM of work-items has one in local memory.

#define LINES_IN_GROUP (GROUP / TEAM)

KERNEL void run(KERNEL_PARAMS, long lines, long length) {
    KERNEL_ENV
    local Value tiles[TILE];
    local ushort starts[GROUP];
    local int failed_widths[LINES_IN_GROUP];
    const int me = get_local_id(0);
    const int member = me % TEAM;
    const int n = length;
    const long line = (long)GROUP_ID * LINES_IN_GROUP + me / TEAM;
    const long start = min(line, lines - 1) * n;
    local Value* const tile = tiles + me / TEAM * (TEAM * ITEMS);
    local int* const failed_width = failed_widths + me / TEAM;
    const int first = member * ITEMS;
    if (member == 0) *failed_width = 0;
    Value items[ITEMS];
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const long i = start + min(k * TEAM + member, n - 1);
        const Item item = load_item(&env, i);
        items[k] = compute(&env, i, &item);
    }
    UNROLL
    for (int k = 0; k < ITEMS; ++k) tile[k * TEAM + member] = items[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) items[k] = tile[first + k];
    sort_items(&env, items, n - first);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) tile[first + k] = items[k];

    NO_UNROLL
    for (int members = 2; members <= TEAM; members *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const int width = members * ITEMS;
        const int begin = (member & -members) * ITEMS;
        const int2 piece =
            merge_items(&env, tile, begin, min(begin + width / 2, n), min(begin + width, n), first, items);
        keep_merged(items, piece, width, first < n, tile + first, starts, failed_width);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const int at = k * TEAM + member;
        if (at < n && line < lines) write_sorted(&env, start + at, tile[at]);
    }
}
