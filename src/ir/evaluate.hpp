#pragma once
// The operations on known values, with the results a kernel gives.

#include <clcoll/detail/op.hpp>
#include <clcoll/detail/primitive.hpp>

#include <array>
#include <cstdint>

namespace clcoll::detail::ir {

std::uint64_t convert_bits(Type from, Type to, std::uint64_t bits);

/// `type` is the operands'. Throws `EvaluationError` on integer division by zero.
std::uint64_t evaluate(Op op, Type type, const std::array<std::uint64_t, 3>& operands);

} // namespace clcoll::detail::ir
