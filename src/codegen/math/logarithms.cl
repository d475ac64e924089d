// Each takes its argument as 2^k (1 + f), with 1 + f within a factor of sqrt 2 from 1. Then ln (1 + f) = 2 atanh s,
// where s = f / (2 + f).

// Gives f, for a positive finite x.
INLINE Real own_fraction(Real x, Real* k) {
    const Signed is_subnormal = x < EITHER(0x1p-126, 0x1p-1022);
    const Unsigned least = BITS_OF((Scalar)0.70710678);
    const Unsigned bits = AS_UNSIGNED(is_subnormal ? x * FIRST_WHOLE : x) + (BITS_OF(1) - least);
    *k = AS_REAL(BITS_OF(ROUNDER) + (bits >> FRACTION_BITS)) -
         (is_subnormal ? (Real)(ROUNDER + EXPONENT_BIAS + FRACTION_BITS) : (Real)(ROUNDER + EXPONENT_BIAS));
    return AS_REAL((bits & (((Unsigned)1 << FRACTION_BITS) - 1)) + least) - 1;
}

// `usual`, if x is positive and finite.
INLINE Real own_log_at_ends(Real x, Real usual) {
    return x > 0 ? (x < INFINITY ? usual : x) : (x == 0 ? (Real)(-INFINITY) : (Real)NAN);
}

// k ln 2 + ln (1 + f) + small.
INLINE Real own_log_of_parts(Real k, Real f, Real small) {
    const Real s = f / (f + 2);
    const Real z = s * s;
#if IS_DOUBLE
    POLYNOMIAL(rest, z, 0.14616576421644387, 0.15331711346672997, 0.18182889433757515, 0.22222211130560726,
               0.28571428626001427, 0.3999999999989945, 0.666666666666667);
#else
    POLYNOMIAL(rest, z, 0.295800447, 0.39988777, 0.666666865);
#endif
    return own_fma(k, LN_2, f + own_fma(s, own_fma(z, rest, -f), own_fma(k, LN_2_2, small)));
}

INLINE Real own_log(Real x) {
    Real k;
    const Real f = own_fraction(x, &k);
    return own_log_at_ends(x, own_log_of_parts(k, f, -0.0F));
}

INLINE Real own_log1p(Real x) {
    const Real sum = 1 + x;
    Real k;
    const Real f = own_fraction(sum, &k);
    return x == 0 ? x : own_log_at_ends(sum, own_log_of_parts(k, f, (x - (sum - 1)) / sum));
}

// ln x as the sum of the result and `low`, with about ten more bits than one number has.
INLINE Real own_long_log(Real x, Real* low) {
    Real k;
    const Real f = own_fraction(x, &k);
    const Real divisor = f + 2;
    const Real inverse = 1 / divisor;
    const Real s = f * inverse;
    const Real s_low = own_fma(-s, f - (divisor - 2), own_fma(-s, divisor, f)) * inverse;
    const Real z = s * s;
    const Real cube = z * s;
    const Real cube_low = own_fma(own_fma(s, s, -z), s, own_fma(z, s, -cube));
#if IS_DOUBLE
    POLYNOMIAL(rest, z, 0.11723170160799075, 0.11706237148816372, 0.13334804663624336, 0.15384594963074136,
               0.181818183353876, 0.22222222221655907, 0.28571428571429364, 0.4);
#else
    POLYNOMIAL(rest, z, 0.230482325, 0.285622358, 0.400000155);
#endif
    // 2 atanh s = 2 s + 2/3 s^3 + s^5 rest
    const Real two_thirds = EITHER(0x1.555556p-1, 0x1.5555555555555p-1);
    const Real second = two_thirds * cube;
    Real lost = own_fma(two_thirds, cube_low, own_fma(two_thirds, cube, -second));
    lost = own_fma(own_fma(own_fma(z, z, z), 2, 2), s_low, own_fma(k, LN_2_2, lost));
    const Real both = own_fma(s, 2, second);
    const Real all = own_fma(k, LN_2, both);
    lost += (own_fma(s, 2, -both) + second) + (own_fma(k, LN_2, -all) + both);
    lost = own_fma(cube, own_fma(z, rest, EITHER(-0x1.555556p-26, 0x1.5555555555555p-55)), lost);
    const Real high = all + lost;
    *low = (all - high) + lost;
    return high;
}

// The further bits make it exact for the powers of the base.
INLINE Real own_log_times(Real x, Real factor, Real factor_low) {
    Real low;
    const Real high = own_long_log(x, &low);
    return own_log_at_ends(x, own_fma(high, factor, own_fma(high, factor_low, low * factor)));
}

INLINE Real own_log2(Real x) { return own_log_times(x, LOG2_E, LOG2_E_2); }

INLINE Real own_log10(Real x) {
    return own_log_times(x, EITHER(0x1.bcb7b2p-2, 0x1.bcb7b1526e50ep-2),
                         EITHER(-0x1.5b235ep-27, 0x1.95355baaafad3p-57));
}
