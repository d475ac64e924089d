// A store over a grid, row by row, so that the lanes of a vector differ only along the last axis.

#if WIDTH > 1
INLINE void store_vector(Env* env, long start, long column, bool is_inside, bool bypasses_cache) {
    env->axis3 = column;
    env->is_inside = is_inside;
    const long i = start + column;
    const ItemLanes items = load_lanes(env, i);
    store_lanes(env, i, compute_lanes(env, i, &items, ALL_LANES), bypasses_cache && i % WIDTH == 0);
}
#endif

// The columns from `column` to `end` of the row at `start`. Those from `inside` to `inside_end` are away from the
// edges.
INLINE void store_row(Env* env, long start, long column, long end, long inside, long inside_end, bool bypasses_cache) {
#if WIDTH > 1
    for (; column + WIDTH <= end; column += WIDTH) {
        if (HAS_EDGES && column >= inside) {
            for (; column + WIDTH <= min(end, inside_end); column += WIDTH)
                store_vector(env, start, column, true, bypasses_cache);
            if (column + WIDTH > end) break;
        }
        store_vector(env, start, column, false, bypasses_cache);
    }
#endif
    env->is_inside = false;
    TAIL_LOOP
    for (; column < end; ++column) {
        env->axis3 = column;
        const Item item = load_item(env, start + column);
        store_value(env, start + column, compute(env, start + column, &item));
    }
}

#if READ_AXIS == 3
INLINE void store_chunk(Env* env, long me, long chunks, long planes, long sheets, long rows, long columns, long radius,
                        bool bypasses_cache) {
    const Chunk chunk = chunk_of(planes * rows * columns, chunks, me);
    long line = chunk.begin / columns;
    long row = line % rows;
    long plane = line / rows;
    for (long start = line * columns; start < chunk.end; start += columns) {
        env->axis0 = RANK > 3 ? plane / sheets : 0;
        env->axis1 = plane - env->axis0 * sheets;
        env->axis2 = row;
        const bool is_inside = (RANK < 2 || (row >= radius && row + radius < rows)) &&
                               (RANK < 3 || (plane >= radius && plane + radius < planes));
        store_row(env, start, max(chunk.begin - start, 0L), min(chunk.end - start, columns), radius + TAP_MARGIN,
                  is_inside ? columns - radius - TAP_MARGIN : 0, bypasses_cache);
        if (++row == rows) {
            row = 0;
            ++plane;
        }
    }
}
#else
// In tiles, so that each cache line that is read is used up while it is there.
#define TILE_COLUMNS 16
#define TILE_ROWS 256

INLINE void store_chunk(Env* env, long me, long chunks, long planes, long sheets, long rows, long columns, long radius,
                        bool bypasses_cache) {
    const Transposed extents = transposed_extents(planes, sheets, rows, columns);
    const long across = CEIL_DIV(columns, TILE_COLUMNS);
    const long down = CEIL_DIV(extents.transposed, TILE_ROWS);
    const Share share = share_of(extents.outer * extents.middle * down * across, chunks, me);
    for (long tile = share.begin; tile < share.end; ++tile) {
        const long left = tile % across * TILE_COLUMNS;
        const long top = tile / across % down * TILE_ROWS;
        const long middle = tile / across / down % extents.middle;
        const long outer = tile / across / down / extents.middle;
        enter_tile(env, outer, middle, sheets, rows);
        for (long row = top; row < min(top + TILE_ROWS, extents.transposed); ++row) {
            TRANSPOSED_AXIS(env) = row;
            store_row(env, ((outer * extents.transposed + row) * extents.middle + middle) * columns, left,
                      min(left + TILE_COLUMNS, columns), 0, 0, bypasses_cache);
        }
    }
}
#endif

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long planes, long sheets, long rows, long columns, long radius,
                   long bypasses_cache) {
    KERNEL_ENV
    store_chunk(&env, me, chunks, planes, sheets, rows, columns, radius, bypasses_cache);
    FINISH_STORES();
    FINISH_TALLY(me)
}

KERNEL void run(KERNEL_PARAMS, long chunks, long planes, long sheets, long rows, long columns, long radius,
                long bypasses_cache) {
    if (get_global_id(0) < chunks)
        work(get_global_id(0), KERNEL_ARGUMENTS, chunks, planes, sheets, rows, columns, radius, bypasses_cache);
}
