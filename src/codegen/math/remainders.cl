// These are exact. The driver takes the lanes whose quotient has too many digits, or is no number.

DEFINE_FOR_RARE_LANES(own_rare_fmod, fmod(a, b))
DEFINE_FOR_RARE_LANES(own_rare_remainder, remainder(a, b))

// What a whole multiple of `divisor` leaves of |x|, which is less than `divisor` in size.
INLINE Real own_left_over(Real x, Real divisor, Signed* is_rare) {
    const Real ratio = own_magnitude(x) / divisor;
    *is_rare = !((ratio < FIRST_WHOLE / 4) & (divisor < INFINITY));
    return own_fma(ROUNDER - (ratio + ROUNDER), divisor, own_magnitude(x));
}

INLINE Real own_fmod(Real x, Real y) {
    const Real divisor = own_magnitude(y);
    Signed is_rare;
    const Real r = own_left_over(x, divisor, &is_rare);
    const Real usual = own_times_sign(r < 0 ? r + divisor : r, x);
    return own_any(is_rare) ? own_rare_fmod(x, y, is_rare, usual) : usual;
}

INLINE Real own_remainder(Real x, Real y) {
    const Real divisor = own_magnitude(y);
    Signed is_rare;
    const Real r = own_left_over(x, divisor, &is_rare);
    const Real usual = own_times_sign(2 * own_magnitude(r) > divisor ? r - own_times_sign(divisor, r) : r, x);
    return own_any(is_rare) ? own_rare_remainder(x, y, is_rare, usual) : usual;
}
