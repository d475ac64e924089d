// A store over a grid. A group is a block of work-items, 2^shift_x along a row, 2^shift_y across rows and the rest
// across planes. Each work-item has WIDTH columns of PACKETS rows, so a stencil's taps mostly meet in its registers.

INLINE void store_packets(Env* env, long first, long row, long column, int columns, bool is_inside) {
    Item items[ITEMS];
    Value values[ITEMS];
    load_items(env, first, columns, true, TILE, items);
    env->is_inside = is_inside;
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        env->axis2 = row + k / WIDTH;
        env->axis3 = column + k % WIDTH;
        env->lane = k % WIDTH;
        values[k] = compute(env, first + OFFSET_OF(k, columns), &items[k]);
    }
    store_values(env, first, columns, values);
}

// Past the end of the row it computes its first element again, so that no branch stands between the loads.
INLINE void store_spaced(Env* env, long start, long column, int step, long columns) {
    Value values[WIDTH];
    UNROLL
    for (int k = 0; k < WIDTH; ++k) {
        env->axis3 = column + k * step < columns ? column + k * step : column;
        const Item item = load_item(env, start + env->axis3);
        values[k] = compute(env, start + env->axis3, &item);
    }
    UNROLL
    for (int k = 0; k < WIDTH; ++k) {
        if (column + k * step < columns) store_value(env, start + column + k * step, values[k]);
    }
}

INLINE bool keeps_distance(long first, long count, long distance, long extent) {
    return first >= distance && first + count + distance <= extent;
}

KERNEL void run(KERNEL_PARAMS, long planes, long sheets, long rows, long columns, long radius, long shift_x,
                long shift_y, long groups, long runs_backwards) {
    KERNEL_ENV
    // In a chain of stencils, each then begins with what the one before has left in the cache.
    const uint group = runs_backwards ? groups - 1 - GROUP_ID : GROUP_ID;
    const int me = get_local_id(0);
    const int span_x = RANK > 1 ? 1 << shift_x : GROUP;
    const int span_y = RANK > 1 ? 1 << shift_y : 1;
    const int span_z = RANK > 2 ? GROUP >> (shift_x + shift_y) : 1;
    const uint across = ((columns + WIDTH - 1) / WIDTH + span_x - 1) >> shift_x;
    const uint down = ((rows + PACKETS - 1) / PACKETS + span_y - 1) >> shift_y;
    const uint line = RANK > 1 ? group / across : 0;
    const uint layer = RANK > 2 ? line / down : 0;
    const long left = (long)(group - line * across) * (span_x * WIDTH);
    const long top = (long)(line - layer * down) * (span_y * PACKETS);
    const long front = (long)layer * span_z;

    const int x = me & (span_x - 1);
    const long row = RANK > 1 ? top + (me >> shift_x & (span_y - 1)) * PACKETS : 0;
    const long plane = RANK > 2 ? front + (me >> (shift_x + shift_y)) : 0;
    const bool is_aligned = RANK == 1 || (columns % WIDTH == 0 && columns <= INT_MAX / PACKETS);
    const long column = left + (is_aligned ? x * WIDTH : x);
    env.axis0 = RANK > 3 ? quotient(plane, sheets) : 0;
    env.axis1 = plane - env.axis0 * sheets;
    const long start = (plane * rows + row) * columns;

    if (column >= columns || row >= rows || plane >= planes) {
        // It lies outside the grid, and only takes part in a tally.
    } else if (HAS_EDGES && is_aligned && keeps_distance(left, span_x * WIDTH, radius + WIDTH - 1, columns) &&
               (RANK < 2 || keeps_distance(top, span_y * PACKETS, radius, rows)) &&
               (RANK < 3 || keeps_distance(front, span_z, radius, planes))) {
        store_packets(&env, start + column, row, column, columns, true);
    } else if (ITEMS > 1 && UNROLLS_EDGES && is_aligned && column + WIDTH <= columns && row + PACKETS <= rows) {
        store_packets(&env, start + column, row, column, columns, false);
    } else {
        NO_UNROLL
        for (int k = 0; k < PACKETS && row + k < rows; ++k) {
            env.axis2 = row + k;
            store_spaced(&env, start + k * columns, column, is_aligned ? 1 : span_x, columns);
        }
    }
    FINISH_TALLY(group)
}
