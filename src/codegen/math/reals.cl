// What the functions share; see real_macros.cl.

// A driver's `fma` may be a call for each lane, so it is used only where the processor has no such instruction.
INLINE Real own_fma(Real a, Real b, Real c) {
#pragma OPENCL FP_CONTRACT ON
#if defined(__FMA__) || defined(__aarch64__)
    return a * b + c;
#else
    return fma(a, b, c);
#endif
}

// The highest coefficient comes first.
INLINE Real own_polynomial(Real x, const Scalar* coefficients, int count) {
#pragma OPENCL FP_CONTRACT ON
    Real sum = coefficients[0];
    UNROLL
    for (int k = 1; k < count; ++k) sum = sum * x + coefficients[k];
    return sum;
}
#undef POLYNOMIAL
#define POLYNOMIAL(name, x, ...)                                                                                       \
    const Scalar name##_terms[] = {__VA_ARGS__};                                                                       \
    const Real name = own_polynomial(x, name##_terms, sizeof name##_terms / sizeof(Scalar))

INLINE Real own_magnitude(Real x) { return AS_REAL(AS_UNSIGNED(x) & ~SIGN_BIT); }
INLINE Real own_times_sign(Real x, Real of) { return AS_REAL(AS_UNSIGNED(x) ^ (AS_UNSIGNED(of) & SIGN_BIT)); }
INLINE Signed own_has_sign(Real x) { return PASTE(as_, Signed)(x) < 0; }

// A NaN stays.
INLINE Real own_clamp(Real x, Real least, Real most) {
    x = x < least ? least : x;
    return x > most ? most : x;
}

#undef CONVERTED
#if LANE_COUNT > 1
#define CONVERTED(Type, x) CONVERT(Type, x)
#else
#define CONVERTED(Type, x) ((Type)(x))
#endif

INLINE bool own_any(Signed holds) {
#if LANE_COUNT > 1
    return any_lane(CONVERT(LANES(int), holds));
#else
    return holds != 0;
#endif
}

// Makes `name(x, y, is_rare, usual)`, which gives the driver's `call` on the scalars `a` and `b` in the rare lanes.
#undef DEFINE_FOR_RARE_LANES
#define DEFINE_FOR_RARE_LANES(name, call)                                                                              \
    OUTLINED Real name(Real x, Real y, Signed is_rare, Real usual) {                                                   \
        union {                                                                                                        \
            Real all;                                                                                                  \
            Scalar lane[LANE_COUNT];                                                                                   \
        } xs = {x}, ys = {y}, results = {usual}, rare = {is_rare ? (Real)1 : (Real)0};                                 \
        NO_UNROLL                                                                                                      \
        for (int lane = 0; lane < LANE_COUNT; ++lane) {                                                                \
            const Scalar a = xs.lane[lane];                                                                            \
            const Scalar b = ys.lane[lane];                                                                            \
            if (rare.lane[lane] != 0) results.lane[lane] = call;                                                       \
        }                                                                                                              \
        return results.all;                                                                                            \
    }
