// Folds whole vectors, each lane for itself, so the fold must commute.

#define RUN 16

#if WIDTH > 1
DEFINE_ABSORB(absorb_lanes, ValueLanes, combine_lanes, FLOAT_SUMS, MEASURE_STAGE_LOST)

#define SPREAD_FIELD(name, type, carrier, is_aligned) const SPREAD(type) name = {total.name};
#define TAKE_LANE(name, type, carrier, is_aligned) value.name = name.lane[lane];

INLINE void fold_vectors(const Env* env, long begin, long end, Value* result, Value* result_lost) {
    ValueLanes total = identity_lanes();
    ValueLanes lost = identity_lanes();
    // A core does not look far enough ahead by itself in a loop of many instructions.
    const long ahead = 1024;
    for (long i = begin; i < end;) {
        ValueLanes run = identity_lanes();
        for (const long stop = i + min(end - i, (long)RUN * WIDTH); i < stop; i += WIDTH) {
            STREAMS(PREFETCH)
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
