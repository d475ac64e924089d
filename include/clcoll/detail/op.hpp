#pragma once
// The operations of the expression graph.

#include <array>
#include <cstdint>
#include <initializer_list>

// clang-format off
// Functions that <cmath> and OpenCL C spell alike, by shape.
#define CLCOLL_DETAIL_UNARY_CALLS(X) \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(exp) X(exp2) \
    X(expm1) X(log) X(log2) X(log10) X(log1p) X(logb) X(sqrt) X(cbrt) X(erf) X(erfc) X(tgamma) X(lgamma)
#define CLCOLL_DETAIL_UNARY_INSTRUCTIONS(X) X(ceil) X(floor) X(trunc) X(round) X(rint) X(fabs)
#define CLCOLL_DETAIL_BINARY_CALLS(X) X(pow) X(atan2) X(hypot) X(fmod) X(remainder)
#define CLCOLL_DETAIL_BINARY_INSTRUCTIONS(X) X(fmin) X(fmax) X(fdim) X(copysign) X(nextafter)
#define CLCOLL_DETAIL_UNARY_MATH(X) CLCOLL_DETAIL_UNARY_CALLS(X) CLCOLL_DETAIL_UNARY_INSTRUCTIONS(X)
#define CLCOLL_DETAIL_BINARY_MATH(X) CLCOLL_DETAIL_BINARY_CALLS(X) CLCOLL_DETAIL_BINARY_INSTRUCTIONS(X)
#define CLCOLL_DETAIL_MATH_TESTS(X) X(isnan) X(isinf) X(isfinite) X(isnormal) X(signbit)

namespace clcoll::detail {

#define CLCOLL_DETAIL_ENUMERATOR(name) name,

// `op_table` says what each is.
enum class Op : std::uint8_t {
    // No operand.
    literal,  // baked into the kernel's text
    constant, // passed as a kernel argument
    param,
    captured, // a fiber of a captured scalar
    index,    // the position being computed
    stream,   // a buffer's element at that position
    uniform,  // one element of a buffer, the same for all positions
    coordinate, // the position along an outer axis of a `parallel_for`
    axis,       // one of a grid stage's four coordinates, of which the last runs along a vector
    inside,     // whether the position is at least the stage's radius from every edge of its grid
    counter,    // of the loop at one level of nesting, from 0
    state,      // what that loop carries from step to step
    variable,   // what one statement gave
    nothing,    // the empty list
    // One.
    lookup, // a fiber of a captured collection, at a checked index
    load,   // a buffer's element, at an index known to be valid
    cell,   // an element in local memory; see ir/halo.hpp
    outer,    // a value from outside a loop, computed before it starts
    result,   // one part of a loop's last state
    external, // handwritten OpenCL C, on a list of arguments
    bit_cast, convert, negate, bit_not, logical_not, abs,
    popcount, leading_zeros, // of an unsigned integer of 32 or 64 bits
    CLCOLL_DETAIL_UNARY_MATH(CLCOLL_DETAIL_ENUMERATOR)
    CLCOLL_DETAIL_MATH_TESTS(CLCOLL_DETAIL_ENUMERATOR)
    // Two.
    link, // a list: its first item and the rest
    fetch, store, run, // statements; see ir/structure.hpp
    watch,             // one that no kernel has; see ir/watch.hpp
    neighbour,         // becomes a `cell`
    add, subtract, multiply, divide, modulo, shift_left, shift_right, bit_and, bit_or, bit_xor, min, max, ldexp,
    multiply_high, // the upper half of the product of two integers of 32 or 64 bits
    equal, not_equal, less, less_equal, greater, greater_equal,
    CLCOLL_DETAIL_BINARY_MATH(CLCOLL_DETAIL_ENUMERATOR)
    // Three.
    fma,
    fail,   // records a failure, with three numbers, and gives zero
    within, // its first operand, which is known to lie in [second, third)
    place,  // first * second + third: the flat position of a coordinate below an extent
    loop,
    when, atomic_add, atomic_and, atomic_or, atomic_xor, atomic_min, atomic_max, // statements
    select, // evaluates both arms
    branch, // evaluates the chosen arm only
    count_of_ops
};

enum class OpKind : std::uint8_t {
    /// Its value does not follow from its operands alone, or it is no value at all.
    structure,
    arithmetic,
    /// Arithmetic that takes only integers.
    bits,
    equality,
    ordering,
    /// A math function that is more than an instruction or two.
    library_call,
    math_instruction,
    math_test,
    atomic
};

struct OpFacts {
    std::uint8_t arity = 0;
    OpKind kind = OpKind::structure;
};

/// What it does not list is a leaf.
inline constexpr auto op_table = [] {
    using enum Op;
    std::array<OpFacts, static_cast<std::size_t>(count_of_ops)> table{};
    const auto rows = [&](std::uint8_t arity, OpKind kind, std::initializer_list<Op> ops) {
        for (const Op op : ops) table[static_cast<std::size_t>(op)] = {arity, kind};
    };
    rows(1, OpKind::structure, {lookup, load, cell, outer, result, external, bit_cast, convert});
    rows(1, OpKind::arithmetic, {negate, logical_not, abs});
    rows(1, OpKind::bits, {bit_not, popcount, leading_zeros});
    rows(1, OpKind::library_call, {CLCOLL_DETAIL_UNARY_CALLS(CLCOLL_DETAIL_ENUMERATOR)});
    rows(1, OpKind::math_instruction, {CLCOLL_DETAIL_UNARY_INSTRUCTIONS(CLCOLL_DETAIL_ENUMERATOR)});
    rows(1, OpKind::math_test, {CLCOLL_DETAIL_MATH_TESTS(CLCOLL_DETAIL_ENUMERATOR)});
    rows(2, OpKind::structure, {link, fetch, store, run, watch, neighbour});
    rows(2, OpKind::arithmetic, {add, subtract, multiply, divide, min, max, ldexp});
    rows(2, OpKind::bits, {modulo, shift_left, shift_right, bit_and, bit_or, bit_xor, multiply_high});
    rows(2, OpKind::equality, {equal, not_equal});
    rows(2, OpKind::ordering, {less, less_equal, greater, greater_equal});
    rows(2, OpKind::library_call, {CLCOLL_DETAIL_BINARY_CALLS(CLCOLL_DETAIL_ENUMERATOR)});
    rows(2, OpKind::math_instruction, {CLCOLL_DETAIL_BINARY_INSTRUCTIONS(CLCOLL_DETAIL_ENUMERATOR)});
    rows(3, OpKind::math_instruction, {fma});
    rows(3, OpKind::structure, {fail, within, place, loop, when, select, branch});
    rows(3, OpKind::atomic, {atomic_add, atomic_and, atomic_or, atomic_xor, atomic_min, atomic_max});
    return table;
}();
// clang-format on

#undef CLCOLL_DETAIL_ENUMERATOR

constexpr OpKind kind_of(Op op) { return op_table[static_cast<std::size_t>(op)].kind; }

constexpr bool is_ordering(Op op) { return kind_of(op) == OpKind::ordering; }
constexpr bool is_comparison(Op op) { return kind_of(op) == OpKind::equality || is_ordering(op); }
constexpr bool is_math_test(Op op) { return kind_of(op) == OpKind::math_test; }
constexpr bool is_atomic(Op op) { return kind_of(op) == OpKind::atomic; }
constexpr bool is_shift(Op op) { return op == Op::shift_left || op == Op::shift_right; }
constexpr bool is_library_call(Op op) { return kind_of(op) == OpKind::library_call; }
constexpr bool is_math_function(Op op) { return is_library_call(op) || kind_of(op) == OpKind::math_instruction; }
constexpr bool needs_integers(Op op) { return kind_of(op) == OpKind::bits; }

} // namespace clcoll::detail
