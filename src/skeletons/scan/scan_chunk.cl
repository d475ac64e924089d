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

#if defined(USES_CLANG)
// From single lanes, LLVM would make many shuffles in place of one. This builtin takes only constants.
#define END_OF_LOWER_HALF(number) ((number & span) != 0 ? (number & -span) - 1 : WIDTH + number)
#define SPREAD_IF_HALF_IS(size, name)                                                                                  \
    if (distance == size) {                                                                                            \
        enum { span = size };                                                                                          \
        values.name = __builtin_shufflevector(values.name, empty.name, EACH_LANE(END_OF_LOWER_HALF));                  \
    }
#define SPREAD_LOWER_HALF(name, type, carrier, is_aligned)                                                             \
    SPREAD_IF_HALF_IS(1, name) SPREAD_IF_HALF_IS(2, name) SPREAD_IF_HALF_IS(4, name) SPREAD_IF_HALF_IS(8, name)
#else
#define END_OF_LOWER_HALF(number)                                                                                      \
    ((number & distance) != 0 ? each : below).lane[((number & -distance) - 1) & (WIDTH - 1)]
#define SPREAD_LOWER_HALF(name, type, carrier, is_aligned)                                                             \
    {                                                                                                                  \
        const SPREAD(type) each = {values.name}, below = {empty.name};                                                 \
        values.name = (LANES(type))(EACH_LANE(END_OF_LOWER_HALF));                                                     \
    }
#endif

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

#define LANE_OF_FIELD(name, type, carrier, is_aligned)                                                                 \
    const SPREAD(type) name = {values.name};                                                                           \
    value.name = name.lane[number];
INLINE Value value_in_lane(ValueLanes values, int number) {
    Value value;
    VALUES(LANE_OF_FIELD)
    return value;
}

INLINE Value last_lane(ValueLanes values) { return value_in_lane(values, WIDTH - 1); }

// With loops, products may fuse into the sums, and would do so differently here than in the scan.
#if STEADY && defined(USES_CLANG) && !HAS_LOOPS
#define FOLDS_SQUARES
#define EVEN_LANE(number) (2 * number)
#define ODD_LANE(number) (2 * number + 1)
#define DEAL_FIELD(name, type, carrier, is_aligned)                                                                    \
    even.name = __builtin_shufflevector(a.name, b.name, EACH_LANE(EVEN_LANE));                                         \
    odd.name = __builtin_shufflevector(a.name, b.name, EACH_LANE(ODD_LANE));

INLINE ValueLanes combine_neighbours(const Env* env, ValueLanes a, ValueLanes b) {
    ValueLanes even, odd;
    VALUES(DEAL_FIELD)
    return combine_lanes(env, even, odd);
}

INLINE ValueLanes fold_two(const Env* env, long i) {
    const ItemLanes a = load_lanes(env, i), b = load_lanes(env, i + WIDTH);
    return combine_neighbours(env, compute_lanes(env, i, &a, ALL_LANES), compute_lanes(env, i + WIDTH, &b, ALL_LANES));
}

// Adds WIDTH vectors to `run`. It groups their lanes as a scan does, with fewer shuffles.
INLINE Value after_square(const Env* env, Value run, long first) {
    ValueLanes fours[WIDTH / 4];
    for (int k = 0; k < WIDTH / 4; ++k) {
        const long i = first + 4 * k * WIDTH;
        fours[k] = combine_neighbours(env, fold_two(env, i), fold_two(env, i + 2 * WIDTH));
    }
    ValueLanes totals = fours[0];
#if WIDTH >= 8
    totals = combine_neighbours(env, totals, fours[1]);
#endif
#if WIDTH == 16
    totals = combine_neighbours(env, totals, combine_neighbours(env, fours[2], fours[3]));
#endif
    UNROLL
    for (int k = 0; k < WIDTH; ++k) run = combine(env, run, value_in_lane(totals, k));
    return run;
}
#endif

INLINE ValueLanes after_run(const Env* env, Earlier earlier, Value total, ValueLanes own) {
    own = combine_lanes(env, in_all_lanes(total), own);
    if (!STEADY) return own;
    return combine_lanes(env, in_all_lanes(earlier.total), combine_lanes(env, in_all_lanes(earlier.lost), own));
}

INLINE void scan_vectors(const Env* env, Chunk chunk, Earlier earlier, Value* total, Value* lost, bool writes,
                         bool bypasses_cache, long ahead) {
    // Knowing that zeros are shifted in, LLVM picks an instruction that is several times slower.
    const volatile ValueLanes hidden = identity_lanes();
    const ValueLanes empty = hidden;
    for (long i = chunk.begin; i < chunk.vector_end;) {
        const long stop = i + min(chunk.vector_end - i, (long)RUN * WIDTH);
        Value start = STEADY ? *lost : identity();
        if (STEADY) *lost = identity();
#ifdef FOLDS_SQUARES
        for (; !writes && i + WIDTH * WIDTH <= stop; i += WIDTH * WIDTH) start = after_square(env, start, i);
#endif
        ValueLanes run = in_all_lanes(start);
        for (; i < stop; i += WIDTH) {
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
                    after_run(env, earlier, *total, combine_lanes(env, run, shift_up(inclusive, 1, empty)));
                const ValueLanes after = after_run(env, earlier, *total, combine_lanes(env, run, inclusive));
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
