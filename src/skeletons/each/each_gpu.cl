// A parallel_for. One tile for each group; neighbouring work-items are neighbours along the last axis.

INLINE void visit(const Env* env, long position, long columns, long rows) {
    const long line = RANK > 1 ? quotient(position, columns) : 0;
    const long plane = RANK > 2 ? quotient(line, rows) : 0;
    body(env, position - line * columns, line - plane * rows, plane);
}

KERNEL void run(KERNEL_PARAMS, long columns, long rows) {
    KERNEL_ENV
    const long n = stage_length(&env);
    const long tile_start = (long)GROUP_ID * TILE;
    const long first = tile_start + get_local_id(0);
#if defined(RUNS_ALONE)
    NO_UNROLL
    for (long position = 0; first == 0 && position < n; ++position) visit(&env, position, columns, rows);
#elif ITEMS == 1
    if (first < n) visit(&env, first, columns, rows);
#else
    if (n - tile_start >= TILE) {
        UNROLL
        for (int k = 0; k < ITEMS; ++k) visit(&env, first + k * GROUP, columns, rows);
        return;
    }
    NO_UNROLL
    for (long position = first; position < n; position += GROUP) visit(&env, position, columns, rows);
#endif
}
