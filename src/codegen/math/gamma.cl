// The driver's, which loses the sign of a result that underflows. It is negative where the floor of x is odd.
INLINE Real own_tgamma(Real x) {
    const Real result = tgamma(x);
    return result == 0 && floor(x) != 2 * floor(x / 2) ? (Real)(-(Scalar)0) : result;
}
