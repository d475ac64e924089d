// e^(high + low). Nearly all of its error is the last rounding, so a power that a number can hold comes out exactly.
INLINE Real own_long_exp(Real high, Real low) {
    const Real x = own_within_exp_range(high);
    const Real rounded = own_fma(x, LOG2_E, ROUNDER);
    const Real n = rounded - ROUNDER;
    const Real large = own_fma(n, -LN_2, x);
    const Real small = own_fma(n, -LN_2_2, x == high ? low : (Real)0);
    const Real r = large + small;
    const Real first_terms = 1 + large;
    const Real others = own_fma(r * r, own_exp_rest(r), ((1 - first_terms) + large) + small);
    return own_scaled(first_terms + others, rounded);
}

INLINE Real own_pow(Real x, Real y) {
    const Real base = own_magnitude(x);
    Real low;
    const Real high = own_log_at_ends(base, own_long_log(base, &low));
    const Real product = y * high;
    const Real power = own_long_exp(product, own_fma(y, low, own_fma(y, high, -product)));
    if (!own_any(own_has_sign(x) | (power != power))) return power;

    const Real size = own_magnitude(y);
    const Signed is_large = size >= FIRST_WHOLE;
    const Real rounded = is_large ? size : size + FIRST_WHOLE;
    const Signed is_whole = is_large | (rounded - FIRST_WHOLE == size);
    const Signed is_odd = is_whole & (size < 2 * FIRST_WHOLE) & ((AS_UNSIGNED(rounded) & 1) != 0);
    const Real magnitude = (y == 0) | (x == 1) | ((x == -1) & is_whole) ? (Real)1 : power;
    const Real result = is_odd ? own_times_sign(magnitude, x) : magnitude;
    return (x < 0) & (x > -INFINITY) & !is_whole ? (Real)NAN : result;
}
