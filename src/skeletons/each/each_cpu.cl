// A parallel_for. A chunk is taken row by row, so that the lanes of a vector differ only along the last axis.
// Cores that update one small array would fight over its cache lines. So the accumulators that `private_outputs` names,
// one bit for each, are kept on each chunk's stack and added to the real ones at its end.

#define OPEN(name, type, op, identity, number)                                                                         \
    type own_##name[TABLE_SIZE];                                                                                       \
    if ((private_outputs >> number & 1) != 0) {                                                                        \
        for (long k = 0; k < private_size; ++k) own_##name[k] = identity;                                              \
        env.own_##name = own_##name;                                                                                   \
    }

#define CLOSE(name, type, op, identity, number)                                                                        \
    if ((private_outputs >> number & 1) != 0) {                                                                        \
        for (long k = 0; k < private_size; ++k) {                                                                      \
            if (HAS_CHANGED(own_##name[k], identity)) atomic_##op##_##type(env.name + k, own_##name[k]);               \
        }                                                                                                              \
    }

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long columns, long rows, long private_outputs,
                   long private_size) {
    KERNEL_ENV
    const Chunk chunk = chunk_of(stage_length(&env), chunks, me);
    if (chunk.begin == chunk.end) return;
    ACCUMULATORS(OPEN)
    long i = chunk.begin % columns;
    long row = chunk.begin / columns % rows;
    long plane = chunk.begin / columns / rows;
    for (long left = chunk.end - chunk.begin; left > 0; i = 0) {
        const long end = i + min(left, columns - i);
        left -= end - i;
#if WIDTH > 1
        for (; i + WIDTH <= end; i += WIDTH) body_lanes(&env, i, row, plane, ALL_LANES);
#endif
        TAIL_LOOP
        for (; i < end; ++i) body(&env, i, row, plane);
        if (++row == rows) {
            row = 0;
            ++plane;
        }
    }
    ACCUMULATORS(CLOSE)
}

KERNEL void run(KERNEL_PARAMS, long chunks, long columns, long rows, long private_outputs, long private_size) {
    // Drivers give each thread a run of work-items, so those with work are spread evenly.
    const long spacing = get_global_size(0) / chunks;
    if (get_global_id(0) % spacing != spacing - 1) return;
    work(get_global_id(0) / spacing, KERNEL_ARGUMENTS, chunks, columns, rows, private_outputs, private_size);
}
