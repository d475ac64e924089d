// Pass 0 folds each chunk; pass 1 folds the earlier chunks, and goes through its own again, writing. A vector is
// scanned across its lanes, which keeps the order.

#if WIDTH > 1
#define LANE_FROM_BELOW(number) (number >= distance ? each.lane[(number - distance) & (WIDTH - 1)] : empty)
#define SHIFT_FIELD(name, type, carrier, is_aligned)                                                                   \
    {                                                                                                                  \
        const SPREAD(type) each = {values.name};                                                                       \
        const type empty = identity().name;                                                                            \
        values.name = (LANES(type))(EACH_LANE(LANE_FROM_BELOW));                                                       \
    }

INLINE ValueLanes shift_up(ValueLanes values, int distance) {
    VALUES(SHIFT_FIELD)
    return values;
}

#define SPLAT_FIELD(name, type, carrier, is_aligned) values.name = (LANES(type))(value.name);
INLINE ValueLanes in_all_lanes(Value value) {
    ValueLanes values;
    VALUES(SPLAT_FIELD)
    return values;
}

#define LAST_OF_FIELD(name, type, carrier, is_aligned)                                                                 \
    const SPREAD(type) name = {values.name};                                                                           \
    value.name = name.lane[WIDTH - 1];
INLINE Value last_lane(ValueLanes values) {
    Value value;
    VALUES(LAST_OF_FIELD)
    return value;
}

INLINE void scan_vectors(const Env* env, Chunk chunk, Value* total, Value* lost, bool writes, bool bypasses_cache) {
    for (long i = chunk.begin; i < chunk.vector_end;) {
        const ValueLanes before_run = in_all_lanes(*total);
        ValueLanes run = identity_lanes();
        for (const long stop = i + min(chunk.vector_end - i, (long)RUN * WIDTH); i < stop; i += WIDTH) {
            const ItemLanes items = load_lanes(env, i);
            const ValueLanes own = compute_lanes(env, i, &items, ALL_LANES);
            ValueLanes inclusive = own;
            UNROLL
            for (int distance = 1; distance < WIDTH; distance *= 2)
                inclusive = combine_lanes(env, shift_up(inclusive, distance), inclusive);
            if (writes) {
                const ValueLanes before =
                    combine_lanes(env, before_run, combine_lanes(env, run, shift_up(inclusive, 1)));
                const ValueLanes after = combine_lanes(env, before_run, combine_lanes(env, run, inclusive));
                store_lanes(env, i, emit_lanes(env, i, &items, before, own, after, ALL_LANES), bypasses_cache);
            }
            run = combine_lanes(env, run, in_all_lanes(last_lane(inclusive)));
        }
        absorb(env, total, lost, last_lane(run));
    }
    FINISH_STORES();
}
#endif

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* partials, long pass, long bypasses_cache) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    const Chunk chunk = my_chunk(stage_length(&env), chunks);
    Value total = identity();
    Value lost = identity();
    TAIL_LOOP
    for (int k = 0; k < (pass == 1 ? get_global_id(0) : 0); ++k) absorb(&env, &total, &lost, partials[k]);
#if WIDTH > 1
    if (COMMUTES && pass == 0) {
        fold_vectors(&env, chunk.begin, chunk.vector_end, &total, &lost);
    } else {
        scan_vectors(&env, chunk, &total, &lost, COMMUTES || pass == 1, bypasses_cache);
    }
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(&env, i);
        const Value before = total;
        const Value own = compute(&env, i, &item);
        absorb(&env, &total, &lost, own);
        if (pass == 1) store_value(&env, i, emit(&env, i, &item, before, own, total));
    }
    if (pass == 0) partials[get_global_id(0)] = total;
}
