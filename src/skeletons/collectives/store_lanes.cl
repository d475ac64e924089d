// An output that the cache cannot hold is written past it, which saves reading the old contents first.
#if defined(USES_CLANG) && defined(__x86_64__)
#define STORE_FIELD_LANES(name, type, carrier, is_aligned)                                                             \
    if (bypasses_cache && env->out_is_aligned && sizeof(values.name) >= 16) {                                          \
        __builtin_nontemporal_store(values.name, (global LANES(type)*)(env->name + i));                                \
    } else                                                                                                             \
        STORE_LANES(type, values.name, env->name + i)
#define FINISH_STORES() __builtin_ia32_sfence()
#else
#define STORE_FIELD_LANES(name, type, carrier, is_aligned) STORE_LANES(type, values.name, env->name + i)
#define FINISH_STORES()
#endif

#if WIDTH > 1
#define STORE_STRIDED_LANES(name, type, carrier, is_aligned)                                                           \
    if (STRIDE(name) > 1) {                                                                                            \
        const SPREAD(type) each = {values.name};                                                                       \
        UNROLL                                                                                                         \
        for (int lane = 0; lane < WIDTH; ++lane) env->name[(i + lane) * STRIDE(name)] = each.lane[lane];               \
    } else                                                                                                             \
        STORE_FIELD_LANES(name, type, carrier, is_aligned)

INLINE void store_lanes(const Env* env, long i, OutputLanes values, bool bypasses_cache) {
    OUTPUTS(STORE_STRIDED_LANES)
    tally_lanes(env, values);
}
#endif
