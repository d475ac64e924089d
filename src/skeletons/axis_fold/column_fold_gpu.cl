// Folds along an axis that is not the last. A work-item has WIDTH columns, and 2^shift_x of them lie side by side. A
// team of 2^shift_y shares a segment of those columns: row by row if the fold commutes, and else a run each.

KERNEL void run(KERNEL_PARAMS, long planes, long n, long columns, long segments, long length, long shift_x,
                long shift_y) {
    KERNEL_ENV
    local Value shared[GROUP];
    const int me = get_local_id(0);
    const int team = 1 << shift_y;
    const int number = me >> shift_x & (team - 1);
    const uint across = ((columns + WIDTH - 1) / WIDTH + (1 << shift_x) - 1) >> shift_x;
    const uint line = (uint)GROUP_ID / across;
    const long column = (((long)((uint)GROUP_ID - line * across) << shift_x) + (me & ((1 << shift_x) - 1))) * WIDTH;
    const long result = ((long)line * GROUP + me) >> (shift_x + shift_y);
    const long plane = quotient(result, segments);
    const long begin = (result - plane * segments) * length;
    const long share = (length + team - 1) >> shift_y;
    const int step = COMMUTES ? team : 1;
    const int width = plane < planes ? clamp(columns - column, 0L, (long)WIDTH) : 0;
    long k = begin + (COMMUTES ? number : number * share);
    const long end = width > 0 ? min(min(begin + length, n), COMMUTES ? n : k + share) : 0;
    env.axis1 = plane;

    Value totals[WIDTH];
    Value lost[WIDTH];
    UNROLL
    for (int w = 0; w < WIDTH; ++w) totals[w] = lost[w] = identity();
    const bool takes_packets = ITEMS > 1 && width == WIDTH && columns < INT_MAX / (GROUP * PACKETS);
    for (; takes_packets && k + (PACKETS - 1) * step < end; k += PACKETS * step) {
        const long first = (plane * n + k) * columns + column;
        const int stride = step * columns;
        Item items[ITEMS];
        load_items(&env, first, stride, columns % WIDTH == 0, INT_MAX, items);
        Value runs[WIDTH];
        UNROLL
        for (int j = 0; j < ITEMS; ++j) {
            env.axis2 = k + j / WIDTH * step;
            env.axis3 = column + j % WIDTH;
            const Value value = compute(&env, first + OFFSET_OF(j, stride), &items[j]);
            runs[j % WIDTH] = j < WIDTH ? value : combine(&env, runs[j % WIDTH], value);
        }
        UNROLL
        for (int w = 0; w < WIDTH; ++w) absorb(&env, &totals[w], &lost[w], runs[w]);
    }
    NO_UNROLL
    for (; k < end; k += step) {
        env.axis2 = k;
        // Past the end of the row it computes its first element again, so that no branch stands between the loads.
        UNROLL
        for (int w = 0; w < WIDTH; ++w) {
            env.axis3 = w < width ? column + w : column;
            const long i = (plane * n + k) * columns + env.axis3;
            const Item item = load_item(&env, i);
            absorb(&env, &totals[w], &lost[w], compute(&env, i, &item));
        }
    }
    UNROLL
    for (int w = 0; w < WIDTH; ++w) {
        if (team > 1) barrier(CLK_LOCAL_MEM_FENCE);
        const Value total = fold_team(&env, shared, totals[w], number, team, 1 << shift_x);
        if (number == 0 && w < width) store_total(&env, result * columns + column + w, total);
    }
}
