// Folds whole vectors, each lane for itself, so the fold must commute.

#define RUN 16
#if PACKETS > 1
#define LIGHT_LOOP _Pragma("unroll 16")
#else
#define LIGHT_LOOP
#endif

#if WIDTH > 1
DEFINE_ABSORB(absorb_lanes, ValueLanes, combine_lanes, FLOAT_SUMS, MEASURE_STAGE_LOST)

#define SPREAD_FIELD(name, type, carrier, is_aligned) const SPREAD(type) name = {total.name};
#define TAKE_LANE(name, type, carrier, is_aligned) value.name = name.lane[lane];

INLINE ValueLanes fold_vector(const Env* env, ValueLanes run, long i) {
    read_ahead(env, i);
    const ItemLanes items = load_lanes(env, i);
    return combine_lanes(env, run, compute_lanes(env, i, &items, ALL_LANES));
}

INLINE void fold_vectors(const Env* env, long i, long end, Value* result, Value* result_lost) {
    ValueLanes total = identity_lanes();
    ValueLanes lost = identity_lanes();
    while (i < end) {
        ValueLanes run = identity_lanes();
        const long stop = i + min(end - i, (long)RUN * WIDTH);
        if (PACKETS > 1 && stop - i == RUN * WIDTH) {
            LIGHT_LOOP
            for (int k = 0; k < RUN; ++k) run = fold_vector(env, run, i + k * WIDTH);
            i = stop;
        }
        for (; i < stop; i += WIDTH) run = fold_vector(env, run, i);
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
