// Folds or scans one chunk. A vector is scanned across its lanes, which keeps the order.

// What comes before a total within the chunk. A STEADY scan starts each chunk anew, and keeps the earlier ones apart.
typedef struct {
    Value total;
    Value lost;
} Earlier;

INLINE Value after_earlier(const Env* env, Earlier earlier, Value own) {
    return STEADY ? combine(env, earlier.total, combine(env, earlier.lost, own)) : own;
}

#if WIDTH > 1
#define LANE_FROM_BELOW(number) (number >= distance ? each : below).lane[(number - distance) & (WIDTH - 1)]
#define SHIFT_FIELD(name, type, carrier, is_aligned)                                                                   \
    {                                                                                                                  \
        const SPREAD(type) each = {values.name}, below = {empty.name};                                                 \
        values.name = (LANES(type))(EACH_LANE(LANE_FROM_BELOW));                                                       \
    }

INLINE ValueLanes shift_up(ValueLanes values, int distance, ValueLanes empty) {
    VALUES(SHIFT_FIELD)
    return values;
}

#define END_OF_LOWER_HALF(number)                                                                                      \
    ((number & distance) != 0 ? each : below).lane[((number & -distance) - 1) & (WIDTH - 1)]
#define SPREAD_LOWER_HALF(name, type, carrier, is_aligned)                                                             \
    {                                                                                                                  \
        const SPREAD(type) each = {values.name}, below = {empty.name};                                                 \
        values.name = (LANES(type))(EACH_LANE(END_OF_LOWER_HALF));                                                     \
    }

// In each block of twice `distance` lanes, the upper half gets the last value of the lower half.
INLINE ValueLanes from_lower_half(ValueLanes values, int distance, ValueLanes empty) {
    VALUES(SPREAD_LOWER_HALF)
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

INLINE ValueLanes after_run(const Env* env, Earlier earlier, Value total, Value lost, ValueLanes own) {
    if (!STEADY) return combine_lanes(env, in_all_lanes(total), own);
    own = combine_lanes(env, in_all_lanes(total), combine_lanes(env, in_all_lanes(lost), own));
    return combine_lanes(env, in_all_lanes(earlier.total), combine_lanes(env, in_all_lanes(earlier.lost), own));
}

INLINE void scan_vectors(const Env* env, Chunk chunk, Earlier earlier, Value* total, Value* lost, bool writes,
                         bool bypasses_cache, long ahead) {
    // Knowing that zeros are shifted in, LLVM picks an instruction that is several times slower.
    const volatile ValueLanes hidden = identity_lanes();
    const ValueLanes empty = hidden;
    for (long i = chunk.begin; i < chunk.vector_end;) {
        ValueLanes run = identity_lanes();
        for (const long stop = i + min(chunk.vector_end - i, (long)RUN * WIDTH); i < stop; i += WIDTH) {
            const ItemLanes items = load_lanes(env, i);
            const ValueLanes own = compute_lanes(env, i, &items, ALL_LANES);
            ValueLanes inclusive = own;
            UNROLL
            for (int distance = 1; distance < WIDTH; distance *= 2) {
                const ValueLanes lower =
                    STEADY ? from_lower_half(inclusive, distance, empty) : shift_up(inclusive, distance, empty);
                inclusive = combine_lanes(env, lower, inclusive);
            }
            if (writes) {
                STREAMS(PREFETCH)
                const ValueLanes before =
                    after_run(env, earlier, *total, *lost, combine_lanes(env, run, shift_up(inclusive, 1, empty)));
                const ValueLanes after = after_run(env, earlier, *total, *lost, combine_lanes(env, run, inclusive));
                store_lanes(env, i, emit_lanes(env, i, &items, before, own, after, ALL_LANES), bypasses_cache);
            }
            run = combine_lanes(env, run, in_all_lanes(last_lane(inclusive)));
        }
        absorb(env, total, lost, last_lane(run));
    }
    FINISH_STORES();
}
#endif

// Goes on from `total` and `lost`, and leaves the chunk's fold in them if they were empty.
INLINE void scan_chunk(const Env* env, Chunk chunk, Value* total, Value* lost, bool writes, bool bypasses_cache,
                       long ahead) {
    const Earlier earlier = {*total, *lost};
    if (STEADY) *total = *lost = identity();
#if WIDTH > 1
    if (COMMUTES && !STEADY && !writes) {
        fold_vectors(env, chunk.begin, chunk.vector_end, total, lost);
    } else {
        scan_vectors(env, chunk, earlier, total, lost, writes, bypasses_cache, ahead);
    }
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(env, i);
        const Value before = after_earlier(env, earlier, *total);
        const Value own = compute(env, i, &item);
        absorb(env, total, lost, own);
        if (writes) store_value(env, i, emit(env, i, &item, before, own, after_earlier(env, earlier, *total)));
    }
}
