// Whole values between the lanes of a warp.

#define SHUFFLE_FIELD(name, type, carrier, is_aligned)                                                                 \
    {                                                                                                                  \
        IN_WORDS(type) moved = {{0}};                                                                                  \
        moved.field = value.name;                                                                                      \
        UNROLL                                                                                                         \
        for (int w = 0; w < WORDS_OF(type); ++w)                                                                       \
            moved.word[w] = is_relative ? shuffle_up(moved.word[w], lane) : shuffle_from(moved.word[w], lane);         \
        value.name = moved.field;                                                                                      \
    }

INLINE Value shuffle_value(Value value, uint lane, bool is_relative) {
    VALUES(SHUFFLE_FIELD)
    return value;
}

INLINE Value value_from(Value value, uint lane) { return shuffle_value(value, lane, false); }
INLINE Value value_from_below(Value value, uint distance) { return shuffle_value(value, distance, true); }

INLINE Value scan_warp(const Env* env, Value value, int lane) {
    UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Value below = value_from_below(value, distance);
        if (lane >= distance) value = combine(env, below, value);
    }
    return value;
}
