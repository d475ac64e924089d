// Adds a short run to a long total. For sums of floats, `lost` carries each rounding error into the next addition
// (Kahan), so the error does not grow with the length. An infinite total has no error to carry.
//
// A STEADY scan never falls after a positive term, and stays as it is after a zero. It is made of levels: lanes, tiles
// and so on. Each result takes the levels' carries one by one, from the innermost out, and a level's next carry is the
// last result within it. Neighbouring results then differ by one addition, and rounding keeps their order. For that,
// `lost` must not change the total by itself, and joins a run before the total does: total + (lost + run).

#define RESTORE_LOST(name, type) run.name += lost->name;
#if STEADY
#define MEASURE_LOST(name, type)                                                                                       \
    lost->name = run.name - (next.name - total->name);                                                                 \
    lost->name = next.name + lost->name == next.name && lost->name != 0 ? lost->name : (type)(-0.0F);
#else
#define MEASURE_LOST(name, type) lost->name = next.name - next.name == 0 ? run.name - (next.name - total->name) : 0;
#endif

#define DEFINE_ABSORB(absorb, Type, combine)                                                                           \
    INLINE void absorb(const Env* env, Type* total, Type* lost, Type run) {                                            \
        FLOAT_SUMS(RESTORE_LOST)                                                                                       \
        const Type next = combine(env, *total, run);                                                                   \
        FLOAT_SUMS(MEASURE_LOST)                                                                                       \
        *total = next;                                                                                                 \
    }

#if RESTARTS
DEFINE_ABSORB(absorb_within_segment, Value, combine)

INLINE void absorb(const Env* env, Value* total, Value* lost, Value run) {
    if (run.out0 == 0) {
        absorb_within_segment(env, total, lost, run);
    } else {
        *total = combine(env, *total, run);
        *lost = identity();
    }
}
#else
DEFINE_ABSORB(absorb, Value, combine)
#endif
