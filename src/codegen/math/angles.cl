// The inverses of the trigonometric functions.

// So many right angles, plus `angle`.
INLINE Real own_after_right_angles(Real count, Real angle) {
    return own_fma(count, HALF_PI, own_fma(count, HALF_PI_2, angle));
}

// asin |x|, or where x `is_steep`, half of acos |x|.
INLINE Real own_small_angle(Real x, Signed is_steep) {
    const Real size = own_magnitude(x);
    const Real z = is_steep ? own_fma(size, -0.5F, 0.5F) : size * size;
    const Real sine = is_steep ? sqrt(z) : size;
#if IS_DOUBLE
    POLYNOMIAL(rest, z, 0.028757851367421566, -0.014851887071247204, 0.01740087944269402, 0.005457506718640358,
               0.01032281435018578, 0.011479177415184906, 0.013971212973552933, 0.017352392720869973,
               0.02237217294214989, 0.030381944138531247, 0.04464285714635543, 0.07499999999998433,
               0.16666666666666669);
#else
    POLYNOMIAL(rest, z, 0.0380850248, 0.0265545417, 0.0450013801, 0.0749885514, 0.166666731);
#endif
    return own_fma(sine * z, rest, sine);
}

INLINE Real own_asin(Real x) {
    const Signed is_steep = own_magnitude(x) > 0.5F;
    const Real angle = own_small_angle(x, is_steep);
    return own_times_sign(is_steep ? own_after_right_angles(1, -2 * angle) : angle, x);
}

INLINE Real own_acos(Real x) {
    const Signed is_steep = own_magnitude(x) > 0.5F;
    const Real angle = own_times_sign(own_small_angle(x, is_steep), x);
    return own_after_right_angles(is_steep ? (x < 0 ? (Real)2 : (Real)0) : (Real)1, is_steep ? 2 * angle : -angle);
}

INLINE Real own_atan2(Real y, Real x) {
    const Signed is_steep = own_magnitude(y) > own_magnitude(x);
    Real shorter = own_magnitude(is_steep ? x : y);
    Real longer = own_magnitude(is_steep ? y : x);
    const Signed are_infinite = (shorter == INFINITY) & (longer == INFINITY);
    // Their sum must not overflow, nor their comparison meet subnormal numbers.
    const Real scale = longer > 0x1p60F ? (Real)0.25F : (Real)0x1p30F;
    shorter = are_infinite ? (Real)1 : shorter * scale;
    longer = are_infinite | (longer == 0) ? (Real)1 : longer * scale;
    // Beyond tan (pi / 8), the angle is measured from the diagonal.
    const Signed is_diagonal = shorter > (Scalar)0.41421356 * longer;
    const Real tangent = (is_diagonal ? shorter - longer : shorter) / (is_diagonal ? shorter + longer : longer);
    const Real z = tangent * tangent;
#if IS_DOUBLE
    POLYNOMIAL(rest, z, -0.019174543572021332, 0.03922974453661223, -0.05085383488842831, 0.058581362519061465,
               -0.06664509989818045, 0.07692183087342026, -0.0909090457366906, 0.11111111015146714, -0.1428571428466518,
               0.19999999999995513, -0.3333333333333333);
#else
    POLYNOMIAL(rest, z, -0.0645159706, 0.107436314, -0.142639458, 0.199995399, -0.333333313);
#endif
    const Real angle = own_fma(tangent * z, rest, tangent);
    Real right_angles = is_diagonal ? (Real)0.5F : is_steep ? (Real)1 : (Real)0;
    right_angles = own_has_sign(x) ? 2 - right_angles : right_angles;
    return own_times_sign(own_after_right_angles(right_angles, is_steep ^ own_has_sign(x) ? -angle : angle), y);
}

INLINE Real own_atan(Real x) { return own_atan2(x, 1); }
