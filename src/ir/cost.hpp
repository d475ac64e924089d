#pragma once
// The one model of what an operation costs. It decides what is stored and what is computed again, how far kernels are
// unrolled, and whether a drop-in is worth a device.

#include "ir/node.hpp"

#include <cstdint>

namespace clcoll::detail::ir {

/// Both are in additions.
struct Cost {
    std::int64_t time;
    /// The length of its code.
    std::int64_t size;
};

/// What a loop is taken to multiply the time of its body by, where its length is not known.
inline constexpr std::int64_t guessed_steps = 32;
/// About the time that it takes to write an element and read it back.
inline constexpr std::int64_t storing_time = 48;

constexpr Cost cost_of(Op op) {
    constexpr std::int64_t long_code = 16;
    if (op == Op::sqrt) return {8, long_code};
    if (is_library_call(op)) return {40, long_code};
    if (op == Op::divide || op == Op::modulo) return {8, 1};
    if (op == Op::load || op == Op::external || op == Op::fetch || op == Op::store || is_atomic(op))
        return {1, long_code};
    return {arity(op) == 0 ? 0 : 1, 1};
}

/// The reads of a stencil merge with those of its neighbours.
inline Cost cost_of(const Node& node) {
    return node.op == Op::load && node.tap().is_tap ? Cost{1, 1} : cost_of(node.op);
}

} // namespace clcoll::detail::ir
