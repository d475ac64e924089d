// Adds a short run to a long total. For sums of floats, `lost` carries each rounding error into the next addition
// (Kahan), so the error does not grow with the length. An infinite total has no error to carry.

#define RESTORE_LOST(name, type) run.name += lost->name;
#define MEASURE_LOST(name, type) lost->name = next.name - next.name == 0 ? run.name - (next.name - total->name) : 0;

#define DEFINE_ABSORB(absorb, Type, combine, SUMS, MEASURE)                                                            \
    INLINE void absorb(const Env* env, Type* total, Type* lost, Type run) {                                            \
        SUMS(RESTORE_LOST)                                                                                             \
        const Type next = combine(env, *total, run);                                                                   \
        SUMS(MEASURE)                                                                                                  \
        *total = next;                                                                                                 \
    }
