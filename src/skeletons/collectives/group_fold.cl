// Whole values between the lanes of a warp, and their fold over a group.

#define WORDS_OF(type) (sizeof(type) == 8 ? 2 : 1)
#define IN_WORDS(type)                                                                                                 \
    union {                                                                                                            \
        uint word[WORDS_OF(type)];                                                                                     \
        type field;                                                                                                    \
    }

#if HAS_SHUFFLES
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
#endif

#define FOLDED_AT_ONCE 16
#define FIRST_SPAN (HAS_SHUFFLES ? WARP : 1)
#define FOLD_SCRATCH (GROUP / FIRST_SPAN)

// In the members' order. Valid in member 0.
INLINE Value fold_group(const Env* env, local Value* scratch, Value mine) {
    const int me = member_number();
#if HAS_SHUFFLES
    mine = value_from(scan_warp(env, mine, lane_number()), WARP - 1);
#endif
    for (int span = FIRST_SPAN; span < GROUP; span *= FOLDED_AT_ONCE) {
        if (me % span == 0) scratch[me / FIRST_SPAN] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        const int end = me % (span * FOLDED_AT_ONCE) == 0 ? min(me + span * FOLDED_AT_ONCE, GROUP) : 0;
        for (int other = me + span; other < end; other += span) mine = combine(env, mine, scratch[other / FIRST_SPAN]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return mine;
}
