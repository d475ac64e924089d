// Folds the lanes of a vector into one value, in any order.

#if WIDTH > 1
#define OPPOSITE_LANE(number) each.lane[(number) ^ distance]
#define SWAP_FIELD(name, type, carrier, is_aligned)                                                                    \
    {                                                                                                                  \
        const SPREAD(type) each = {values.name};                                                                       \
        swapped.name = (LANES(type))(EACH_LANE(OPPOSITE_LANE));                                                        \
    }
#define FIRST_LANE(name, type, carrier, is_aligned) value.name = values.name.s0;

INLINE Value first_lanes(ValueLanes values) {
    Value value;
    VALUES(FIRST_LANE)
    return value;
}

INLINE Value fold_across(const Env* env, ValueLanes values) {
    UNROLL
    for (int distance = WIDTH / 2; distance > 0; distance /= 2) {
        ValueLanes swapped;
        VALUES(SWAP_FIELD)
        values = combine_lanes(env, values, swapped);
    }
    return first_lanes(values);
}
#endif
