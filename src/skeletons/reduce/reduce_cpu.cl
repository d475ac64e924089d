// Each work-item folds its chunk into a partial. If there are several, a second launch of one work-item folds the
// `partial_count` partials. Only a fold that commutes is given lanes.

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* partials, long partial_count) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    const Chunk chunk = my_chunk(partial_count == 0 ? stage_length(&env) : 0, chunks);
    Value total = identity();
    Value lost = identity();
    TAIL_LOOP
    for (long k = 0; k < partial_count; ++k) absorb(&env, &total, &lost, partials[k]);
#if WIDTH > 1
    fold_vectors(&env, chunk.begin, chunk.vector_end, &total, &lost);
#endif
    for (long i = chunk.vector_end; i < chunk.end;) {
        Value run = identity();
        TAIL_LOOP
        for (const long stop = i + min(chunk.end - i, (long)RUN); i < stop; ++i) {
            const Item item = load_item(&env, i);
            run = combine(&env, run, compute(&env, i, &item));
        }
        absorb(&env, &total, &lost, run);
    }
    if (chunks == 1) {
        finish(&env, total);
    } else {
        partials[get_global_id(0)] = total;
    }
}
