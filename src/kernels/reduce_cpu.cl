// Each work-item folds its chunk into a partial. If there are several, a second launch of one work-item folds the
// `partial_count` partials. Only a fold that commutes is given lanes.

#define RUN 16

#if WIDTH > 1
DEFINE_ABSORB(absorb_lanes, ValueLanes, combine_lanes)

#define SPREAD_FIELD(name, type, carrier, is_aligned) const SPREAD(type) name = {total.name};
#define TAKE_LANE(name, type, carrier, is_aligned) value.name = name.lane[lane];

INLINE void fold_vectors(const Env* env, long begin, long end, Value* result, Value* result_lost) {
    ValueLanes total = identity_lanes();
    ValueLanes lost = identity_lanes();
    for (long i = begin; i < end;) {
        ValueLanes run = identity_lanes();
        for (const long stop = i + min(end - i, (long)RUN * WIDTH); i < stop; i += WIDTH) {
            const ItemLanes items = load_lanes(env, i);
            run = combine_lanes(env, run, compute_lanes(env, i, &items, ALL_LANES));
        }
        absorb_lanes(env, &total, &lost, run);
    }
    VALUES(SPREAD_FIELD)
    TAIL_LOOP
    for (int lane = 0; lane < WIDTH; ++lane) {
        Value value;
        VALUES(TAKE_LANE)
        absorb(env, result, result_lost, value);
    }
}
#endif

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
