// clcoll's own math functions, for a CPU whose driver has slow or wrong ones. The other files of this folder are
// emitted once for each type that a kernel calls them with, and "own_" then becomes that type's name. Defined above:
//   Scalar, IS_DOUBLE       float or double
//   Real, LANE_COUNT        one Scalar or a vector of them
//   Signed, Unsigned        as many integers of that size
//   Wide, WideUnsigned      as many doubles, and integers of their size
// Every form does the same operations, so a result does not depend on its lane, its neighbours or the vector's width.
// Each polynomial interpolates its function at the Chebyshev nodes of its interval.

#pragma OPENCL FP_CONTRACT OFF

#define EITHER(for_float, for_double) ((Scalar)(IS_DOUBLE ? (for_double) : (for_float)))
#define AS_REAL(x) PASTE(as_, Real)(x)
#define AS_UNSIGNED(x) PASTE(as_, Unsigned)(x)
#define BITS_OF(x) AS_UNSIGNED((Real)(x))

#define FRACTION_BITS (IS_DOUBLE ? 52 : 23)
#define EXPONENT_BIAS (IS_DOUBLE ? 1023 : 127)
#define SIGN_BIT BITS_OF(-0.0F)
// From here on, every number is whole.
#define FIRST_WHOLE EITHER(0x1p23, 0x1p52)
// Adding this rounds a number to a whole one, which the lowest bits of the sum then hold.
#define ROUNDER (1.5F * FIRST_WHOLE)

// The parts of a constant add up to it, with more digits than one number has.
#define HALF_PI EITHER(0x1.921fb6p+0, 0x1.921fb54442d18p+0)
#define HALF_PI_2 EITHER(-0x1.777a5cp-25, 0x1.1a62633145c07p-54)
#define HALF_PI_3 EITHER(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110)
#define LOG2_E EITHER(0x1.715476p+0, 0x1.71547652b82fep+0)
#define LOG2_E_2 EITHER(0x1.4ae0cp-26, 0x1.777d0ffda0d24p-56)
// This first part is so short that its product with an exponent is exact.
#define LN_2 EITHER(0x1.62e4p-1, 0x1.62e42fefa3p-1)
#define LN_2_2 EITHER(0x1.7f7d1cp-20, 0x1.3de6af278ece6p-42)
