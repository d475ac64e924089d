// Each takes the size of its argument as n pi / 2 + r, with a whole n, of which the lowest two bits are `quadrant`'s.
// The driver takes the lanes from 2^40 on.

DEFINE_FOR_RARE_LANES(own_rare_sin, sin(a))
DEFINE_FOR_RARE_LANES(own_rare_cos, cos(a))
DEFINE_FOR_RARE_LANES(own_rare_tan, tan(a))

// Gives r. Sets `may_be_rare` to false if no lane is the driver's.
INLINE Real own_within_quadrant(Real size, Unsigned* quadrant, bool* may_be_rare) {
    const Real rounded = own_fma(size, 1 / HALF_PI, ROUNDER);
    const Real n = rounded - ROUNDER;
    Real r = own_fma(n, -HALF_PI_3, own_fma(n, -HALF_PI_2, own_fma(n, -HALF_PI, size)));
    *quadrant = AS_UNSIGNED(rounded);
    const Signed is_large = size >= EITHER(0x1p18, 0x1p40);
    *may_be_rare = own_any(is_large);
#if !IS_DOUBLE
    if (*may_be_rare) {
        // A part of pi / 2 with 13 bits has an exact product with a whole number below 2^40.
        Wide wide = CONVERTED(Wide, size);
        const Wide wide_rounded = wide * (1 / 0x1.921fb54442d18p+0) + 0x1.8p52;
        const Wide wide_n = wide_rounded - 0x1.8p52;
        const double parts[] = {0x1.921p0, 0x1.f6ap-13, 0x1.11p-26, 0x1.68cp-39, 0x1.1a62633145c07p-54};
        UNROLL
        for (int k = 0; k < 5; ++k) wide -= wide_n * parts[k];
        r = is_large ? CONVERTED(Real, wide) : r;
        *quadrant = is_large ? CONVERTED(Unsigned, PASTE(as_, WideUnsigned)(wide_rounded)) : *quadrant;
    }
#endif
    return r;
}

// These two are for r^2 <= 0.65.
INLINE Real own_sin_of_small(Real r) {
    const Real z = r * r;
#if IS_DOUBLE
    POLYNOMIAL(rest, z, 1.591059038944726e-10, -2.505102439328535e-08, 2.755731557301386e-06, -0.00019841269835709792,
               0.008333333333330237, -0.16666666666666663);
#else
    POLYNOMIAL(rest, z, -0.000195743647, 0.0083326837, -0.166666642);
#endif
    return own_fma(r * z, rest, r);
}

INLINE Real own_cos_of_small(Real r) {
    const Real z = r * r;
#if IS_DOUBLE
    POLYNOMIAL(rest, z, -1.1377916032287982e-11, 2.0876079046308e-09, -2.755731694045189e-07, 2.480158729810958e-05,
               -0.001388888888888695, 0.041666666666666664);
#else
    POLYNOMIAL(rest, z, 2.45343872e-05, -0.00138882385, 0.0416666642);
#endif
    return own_fma(own_fma(rest, z, -0.5F), z, 1);
}

INLINE Real own_sin_in(Unsigned quadrant, Real r) {
    const Real size = (quadrant & 1) != 0 ? own_cos_of_small(r) : own_sin_of_small(r);
    return own_times_sign(size, AS_REAL(quadrant << (8 * (int)sizeof(Scalar) - 2)));
}

INLINE Signed own_is_huge(Real x) { return own_magnitude(x) >= 0x1p40F; }

INLINE Real own_sin(Real x) {
    Unsigned quadrant;
    bool may_be_rare;
    const Real r = own_within_quadrant(own_magnitude(x), &quadrant, &may_be_rare);
    const Real usual = own_times_sign(own_sin_in(quadrant, r), x);
    return may_be_rare && own_any(own_is_huge(x)) ? own_rare_sin(x, x, own_is_huge(x), usual) : usual;
}

INLINE Real own_cos(Real x) {
    Unsigned quadrant;
    bool may_be_rare;
    const Real r = own_within_quadrant(own_magnitude(x), &quadrant, &may_be_rare);
    const Real usual = own_sin_in(quadrant + 1, r);
    return may_be_rare && own_any(own_is_huge(x)) ? own_rare_cos(x, x, own_is_huge(x), usual) : usual;
}

INLINE Real own_tan(Real x) {
    Unsigned quadrant;
    bool may_be_rare;
    const Real r = own_within_quadrant(own_magnitude(x), &quadrant, &may_be_rare);
    const Real sine = own_sin_of_small(r);
    const Real cosine = own_cos_of_small(r);
    const Signed is_turned = (quadrant & 1) != 0;
    const Real usual = own_times_sign((is_turned ? -cosine : sine) / (is_turned ? sine : cosine), x);
    return may_be_rare && own_any(own_is_huge(x)) ? own_rare_tan(x, x, own_is_huge(x), usual) : usual;
}
