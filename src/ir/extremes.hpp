#pragma once
// The order behind every `min` and `max`, for a `Graph` or a `Calculator`.

#include "ir/types.hpp"

#include <span>

namespace clcoll::detail::ir {

/// NaN beats every number, which is how it propagates.
template <class Operations, class Number>
Number beats(Operations& in, Op extreme, Number x, Number y) {
    if (!is_float(in.type(x))) return in.binary(extreme == Op::min ? Op::less : Op::greater, x, y);
    const Number is_no_better = in.binary(extreme == Op::min ? Op::greater_equal : Op::less_equal, x, y);
    const Number is_better = in.unary(Op::logical_not, is_no_better);
    return in.binary(Op::bit_and, is_better, in.binary(Op::equal, y, y));
}

/// Whether `b` takes the place of `a`. The first field in which they differ decides.
template <class Operations, class Number>
Number replaces(Operations& in, Op extreme, std::span<const Number> a, std::span<const Number> b, Number in_a_tie) {
    Number wins = in_a_tie;
    for (std::size_t k = a.size(); k-- > 0;) {
        const Number wins_later = in.select(beats(in, extreme, a[k], b[k]), in.literal(false), wins);
        wins = in.select(beats(in, extreme, b[k], a[k]), in.literal(true), wins_later);
    }
    return wins;
}

} // namespace clcoll::detail::ir
