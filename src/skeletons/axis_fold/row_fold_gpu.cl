// Folds along the last axis. A team of 2^shift_y work-items takes one segment of a row: one work-item for a short row,
// and a whole group for a long one. They take turns packet by packet if the fold commutes, and else a run each.

KERNEL void run(KERNEL_PARAMS, long rows, long n, long segments, long length, long shift_y) {
    KERNEL_ENV
    local Value shared[GROUP];
    const int team = 1 << shift_y;
    const int number = get_local_id(0) & (team - 1);
    const long result = ((long)GROUP_ID * GROUP + get_local_id(0)) >> shift_y;
    const long row = quotient(result, segments);
    const long begin = (result - row * segments) * length;
    const long share = (((length + ITEMS - 1) / ITEMS + team - 1) >> shift_y) * ITEMS;
    const int stride = COMMUTES ? team * WIDTH : WIDTH;
    long k = begin + (COMMUTES ? number * WIDTH : number * share);
    const long end = row < rows ? min(min(begin + length, n), COMMUTES ? n : k + share) : 0;
    env.axis2 = row;

    Value total = identity();
    Value lost = identity();
    for (; k < end; k += stride * PACKETS) {
        Value run = identity();
        if (ITEMS > 1 && k + OFFSET_OF(ITEMS - 1, stride) < end) {
            Item items[ITEMS];
            load_items(&env, row * n + k, stride, rows == 1 || n % WIDTH == 0, INT_MAX, items);
            UNROLL
            for (int j = 0; j < ITEMS; ++j) {
                env.axis3 = k + OFFSET_OF(j, stride);
                const Value value = compute(&env, row * n + env.axis3, &items[j]);
                run = j == 0 ? value : combine(&env, run, value);
            }
        } else {
            NO_UNROLL
            for (int j = 0; j < ITEMS && k + OFFSET_OF(j, stride) < end; ++j) {
                env.axis3 = k + OFFSET_OF(j, stride);
                const Item item = load_item(&env, row * n + env.axis3);
                run = combine(&env, run, compute(&env, row * n + env.axis3, &item));
            }
        }
        absorb(&env, &total, &lost, run);
    }
    total = fold_team(&env, shared, total, number, team, 1);
    if (number == 0 && row < rows) store_total(&env, result, total);
}
