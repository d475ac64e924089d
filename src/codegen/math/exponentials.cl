// Each takes its argument as n ln 2 + r, with a whole n. `rounded` is n + ROUNDER.

// (e^r - 1 - r) / r^2, for |r| <= 0.347.
INLINE Real own_exp_rest(Real r) {
#if IS_DOUBLE
    POLYNOMIAL(rest, r, 2.5100494788905042e-08, 2.76202305675069e-07, 2.7557268229963227e-06, 2.4801520996825697e-05,
               0.00019841269863201828, 0.0013888888917406447, 0.008333333333330032, 0.04166666666662374,
               0.16666666666666669, 0.5000000000000001);
#else
    POLYNOMIAL(rest, r, 0.00139262679, 0.00836324692, 0.0416665524, 0.166665763, 0.5);
#endif
    return rest;
}

INLINE Real own_exp_of_small(Real r) { return own_fma(own_fma(own_exp_rest(r), r, 1), r, 1); }

// x 2^n. With two factors, the result can be subnormal or infinite.
INLINE Real own_scaled(Real x, Real rounded) {
    const Unsigned both = AS_UNSIGNED(rounded) - BITS_OF(ROUNDER) + 2 * EXPONENT_BIAS;
    const Unsigned first = both >> 1;
    return x * AS_REAL(first << FRACTION_BITS) * AS_REAL((both - first) << FRACTION_BITS);
}

INLINE Real own_within_exp_range(Real x) { return own_clamp(x, EITHER(-104, -746), EITHER(89, 710)); }

INLINE Real own_less_ln_2s(Real x, Real n) { return own_fma(n, -LN_2_2, own_fma(n, -LN_2, x)); }

INLINE Real own_exp(Real x) {
    x = own_within_exp_range(x);
    const Real rounded = own_fma(x, LOG2_E, ROUNDER);
    return own_scaled(own_exp_of_small(own_less_ln_2s(x, rounded - ROUNDER)), rounded);
}

INLINE Real own_exp2(Real x) {
    x = own_clamp(x, EITHER(-151, -1076), EITHER(129, 1025));
    const Real rounded = x + ROUNDER;
    return own_scaled(own_exp_of_small((x - (rounded - ROUNDER)) * (LN_2 + LN_2_2)), rounded);
}

INLINE Real own_expm1(Real x) {
    const Real bounded = own_clamp(x, -40, EITHER(89, 710));
    const Real rounded = own_fma(bounded, LOG2_E, ROUNDER);
    const Real r = own_less_ln_2s(bounded, rounded - ROUNDER);
    // 2^n may overflow where the result does not.
    const Real half_power = AS_REAL((AS_UNSIGNED(rounded) + (EXPONENT_BIAS - 1)) << FRACTION_BITS);
    const Real result = 2 * own_fma(half_power, own_fma(r * r, own_exp_rest(r), r), half_power - 0.5F);
    return own_magnitude(x) < 0x1p-60F ? x : result;
}

INLINE Real own_tanh(Real x) {
    const Real e = own_expm1(own_clamp(2 * own_magnitude(x), 0, 40));
    return own_times_sign(e / (e + 2), x);
}
