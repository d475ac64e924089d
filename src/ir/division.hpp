#pragma once
// Integer division that cannot trap, and a remainder test that needs no division.

#include "ir/graph.hpp"

namespace clcoll::detail::ir {

/// The number that gives 1 when multiplied by `odd`, in wrapping arithmetic.
std::uint64_t inverse_of_odd(std::uint64_t odd);

/// `a / b` or `a % b`. The lowest value over -1 wraps. A zero divisor is a failure if `checks`, and else acts as 1.
Id safe_division(Graph& graph, Op op, Id a, Id b, bool checks);

/// `x % d == r` for a baked `d` and a constant `r`, by one multiplication; or `no_id` if the operands are not those.
/// A compiler does this only where it knows `r`, which is a kernel argument here.
Id remainder_test(Graph& graph, Id remainder, Id expected);

/// `x / divisor` for 64-bit `x` in [0, bound), by multiplying with kernel arguments: a new divisor builds nothing.
Id divide_by_multiplying(Graph& graph, Id x, std::int64_t divisor, std::int64_t bound);

} // namespace clcoll::detail::ir
