// Each group takes every so many tiles.

KERNEL void run(KERNEL_PARAMS, TABLE_PARAMS) {
    KERNEL_ENV
    local uint owners[CACHE_SIZE];
    local ulong cells[CACHE_SIZE];
    local uint group_flags;
    const long n = stage_length(&env);
    const int me = get_local_id(0);
    const Table table = open_table(env.out0, width, slot_step, word_step, owners, cells, !IS_ALONE, me);
    if (me == 0) group_flags = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint flags = 0;
    for (long start = get_group_id(0) * (long)TILE; start < n && !HAS_GIVEN_UP(flags);
         start += get_num_groups(0) * (long)TILE) {
        if (ITEMS > 1 && !IS_ALONE && n - start >= TILE) {
            const long first = start + me * WIDTH;
            Item items[ITEMS];
            load_items(&env, first, GROUP * WIDTH, true, TILE, items);
            UNROLL
            for (int k = 0; k < ITEMS; ++k)
                flags |= insert(table, compute(&env, first + OFFSET_OF(k, GROUP * WIDTH), &items[k]), true);
            continue;
        }
        NO_UNROLL
        for (long i = start + me; i < min(n, start + TILE) && !(IS_ALONE && me != 0); i += IS_ALONE ? 1 : GROUP) {
            const Item item = load_item(&env, i);
            flags |= insert(table, compute(&env, i, &item), !IS_ALONE);
        }
    }
    if (flags != 0) atomic_or(&group_flags, flags);
    barrier(CLK_LOCAL_MEM_FENCE);
    close_table(table, me);
    if (me == 0 && group_flags != 0) atomic_or((global uint*)(env.out0 + end), group_flags);
}
