// A parallel_for. Neighbouring work-items are neighbours along the last axis.

INLINE void visit(const Env* env, long position, long columns, long rows) {
    const long line = RANK > 1 ? quotient(position, columns) : 0;
    const long plane = RANK > 2 ? quotient(line, rows) : 0;
    body(env, position - line * columns, line - plane * rows, plane);
}

INLINE void visit_tile(const Env* env, long tile_start, long n, long columns, long rows) {
    const long first = tile_start + get_local_id(0);
#if defined(RUNS_ALONE)
    NO_UNROLL
    for (long position = 0; first == 0 && position < n; ++position) visit(env, position, columns, rows);
#elif ITEMS == 1
    if (first < n) visit(env, first, columns, rows);
#else
    if (n - tile_start >= TILE) {
        UNROLL
        for (int k = 0; k < ITEMS; ++k) visit(env, first + k * GROUP, columns, rows);
        return;
    }
    NO_UNROLL
    for (long position = first; position < n; position += GROUP) visit(env, position, columns, rows);
#endif
}

#if TABLE_SIZE == 0
KERNEL void run(KERNEL_PARAMS, long columns, long rows) {
    KERNEL_ENV
    visit_tile(&env, (long)GROUP_ID * TILE, stage_length(&env), columns, rows);
}
#else
// All groups would queue for the few cells of a small array. So the accumulators that `copied` names, one bit for each,
// are kept in local memory while a group takes several tiles. Neighbours update different copies of a cell.

#define OPEN(name, type, op, identity, number)                                                                         \
    local type* const cells_of_##name = (local type*)room;                                                             \
    if ((copied >> number & 1) != 0) {                                                                                 \
        for (int k = me; k < size * copies; k += GROUP) cells_of_##name[k] = identity;                                 \
        env.own_##name = cells_of_##name + (me & (copies - 1));                                                        \
        env.copies_of_##name = copies;                                                                                 \
        room += CEIL_DIV(size * copies * sizeof(type), sizeof *room);                                                  \
    }

// Each work-item starts at another copy, and so in another bank.
#define CLOSE(name, type, op, identity, number)                                                                        \
    for (int k = me; (copied >> number & 1) != 0 && k < size; k += GROUP) {                                            \
        type total = identity;                                                                                         \
        for (int copy = 0; copy < copies; ++copy)                                                                      \
            total = APPLY_##op(total, cells_of_##name[k * copies + ((copy + me) & (copies - 1))]);                     \
        if (HAS_CHANGED(total, identity)) atomic_##op##_##type(env.name + k, total);                                   \
    }

KERNEL void run(KERNEL_PARAMS, long columns, long rows, long groups, long copied, long longest, long copy_count,
                local ulong* room) {
    KERNEL_ENV
    const int size = longest;
    const int copies = copy_count;
    const long n = stage_length(&env);
    const int me = get_local_id(0);
    ACCUMULATORS(OPEN)
    barrier(CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    for (long start = (long)GROUP_ID * TILE; start < n; start += groups * TILE) {
        visit_tile(&env, start, n, columns, rows);
        // A warp that an exchange has parted would otherwise run the next tile's loops in pieces.
        if (HAS_LOOPS) barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ACCUMULATORS(CLOSE)
}
#endif
