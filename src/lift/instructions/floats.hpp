#pragma once
// Floats as the processor converts them, for instructions and for the functions of <cmath>.

#include "lift/terms/terms.hpp"

namespace clcoll::detail::lifting {

/// `value` as a literal of the type of `like`.
inline Term number_like(Term like, double value) { return like.like(ir::bits_as(like->type, value)); }

/// Cuts off the fraction. What does not fit gives the lowest signed or the highest unsigned integer, on which compilers
/// rely for wider conversions.
inline Term truncated(Type to, Term x, Sign sign) {
    const auto half_range = static_cast<double>(sign_bit(to));
    const Term fits = sign == Sign::yes ? less(unary(Op::fabs, x), number_like(x, half_range))
                                        : less(number_like(x, -1), x) & less(x, number_like(x, 2 * half_range));
    const Term result = convert(to, x.is_steady() ? choose(fits, x, x.like(0)) : x, sign);
    return choose(fits, result, result.like(sign == Sign::yes ? sign_bit(to) : ~0ULL));
}

} // namespace clcoll::detail::lifting
