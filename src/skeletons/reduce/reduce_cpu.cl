// Each work-item folds its chunk into a partial. If there are several, a second launch of one work-item folds the
// `partial_count` partials. Only a fold that commutes is given lanes.

// The elements between two looks at whether the result is known.
#define STRETCH (HAS_LOOPS ? 64 : 16384)

INLINE void fold_chunk(const Env* env, Chunk chunk, Value* total, Value* lost) {
#if WIDTH > 1
    fold_vectors(env, chunk.begin, chunk.vector_end, total, lost);
#endif
    for (long i = chunk.vector_end; i < chunk.end;) {
        Value run = identity();
        TAIL_LOOP
        for (const long stop = i + min(chunk.end - i, (long)RUN); i < stop; ++i) {
            const Item item = load_item(env, i);
            run = combine(env, run, compute(env, i, &item));
        }
        absorb(env, total, lost, run);
    }
}

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, global Value* partials, long partial_count, global ulong* words,
                   long tag) {
    KERNEL_ENV
    const Chunk chunk = chunk_of(partial_count == 0 ? stage_length(&env) : 0, chunks, me);
    Value total = identity();
    Value lost = identity();
    TAIL_LOOP
    for (long k = 0; k < partial_count; ++k) absorb(&env, &total, &lost, partials[k]);
#if STOPS_EARLY
    const Signals signals = {words, tag};
    for (long i = chunk.begin; i < chunk.end && !has_stopped(signals); i += STRETCH) {
        fold_chunk(&env, chunk_between(i, i + min(chunk.end - i, (long)STRETCH)), &total, &lost);
        if (total.out0 != identity().out0) stop(signals);
    }
#else
    fold_chunk(&env, chunk, &total, &lost);
#endif
    if (chunks == 1) {
        finish(&env, total);
    } else {
        partials[me] = total;
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* partials, long partial_count, global ulong* words, long tag) {
    if (get_global_id(0) < chunks)
        work(get_global_id(0), KERNEL_ARGUMENTS, chunks, partials, partial_count, words, tag);
}
