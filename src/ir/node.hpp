#pragma once

#include "ir/types.hpp"

#include <clcoll/detail/op.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace clcoll::detail::ir {

/// A node's place in its graph. Operands always come before their users.
using Id = std::uint32_t;
inline constexpr Id no_id = ~Id{0};

constexpr std::size_t arity(Op op) { return op_table[static_cast<std::size_t>(op)].arity; }

/// In the tag of a traced function's lookup or access: its index needs no check.
inline constexpr std::uint16_t trusted_bit = 0x8000;

/// Where a fiber lies in a buffer of whole structs, counted in its own elements.
struct Spacing {
    std::uint16_t gap = 0;
    std::uint16_t first = 0;

    int stride() const { return gap + 1; }
    friend bool operator==(const Spacing&, const Spacing&) = default;
};

/// A load, in a grid stage, from a row as long as the grid's and at a fixed distance from the stage's column. Its
/// neighbours along the row can then share wide accesses.
struct Tap {
    std::int8_t distance = 0;
    bool is_tap = false;
    /// Near an edge it may be elsewhere.
    bool only_inside = false;
    /// Whether it is a tap or not: unless 0, it reads one element for each line along the stage's axis `line_axis - 1`.
    std::uint8_t line_axis = 0;
};

/// Sixteen bytes with no padding, so that a run of nodes is its own cache key.
struct Node {
    Op op = Op::literal;
    Type type = Type::boolean;
    /// For `fail`, the `Failure`, and in the high byte which of the kernel's statuses records it. For `stream` and
    /// `uniform`, whether the buffer comes with an offset. For a loop and what belongs to it, its level of nesting. For
    /// a statement that touches memory, which of the outputs.
    std::uint16_t tag = 0;
    /// The operands come first. A leaf or load keeps its slot in [1]; a literal or constant its bits in [1] and [2].
    std::array<Id, 3> words{};

    std::span<const Id> operands() const { return {words.data(), arity(op)}; }
    std::span<Id> operands() { return {words.data(), arity(op)}; }
    Id slot() const { return words[1]; }
    /// Of a `captured` or `lookup`.
    Id fiber() const { return words[2]; }
    /// Of a `stream`.
    Spacing spacing() const { return std::bit_cast<Spacing>(words[2]); }
    /// Of a `load`.
    Tap tap() const { return std::bit_cast<Tap>(words[2]); }
    std::uint64_t bits() const { return words[1] | std::uint64_t{words[2]} << 32U; }

    /// This node with each operand replaced by `ids[operand]`. Written without a loop or narrow stores, since it is
    /// the inner step of every launch.
    Node renamed(const Id* ids) const {
        const std::size_t n = arity(op);
        return {op,
                type,
                tag,
                {n > 0 ? ids[words[0]] : words[0], n > 1 ? ids[words[1]] : words[1], n > 2 ? ids[words[2]] : words[2]}};
    }

    /// Of a `fail`.
    Id failure() const { return tag % 256U; }
    Id status() const { return tag / 256U; }

    bool is_known() const { return op == Op::literal || op == Op::constant; }
    bool has_level() const { return op == Op::counter || op == Op::state || op == Op::outer || op == Op::loop; }
    bool touches_output() const { return op == Op::fetch || op == Op::store || is_atomic(op); }
    /// Of a statement that touches one.
    std::size_t output() const { return tag % trusted_bit; }
    bool reads_buffer() const { return op == Op::stream || op == Op::uniform || op == Op::load; }

    friend bool operator==(const Node&, const Node&) = default;
};

static_assert(sizeof(Node) == 16);

constexpr bool is_integer_division(const Node& node) {
    return (node.op == Op::divide || node.op == Op::modulo) && is_integer(node.type);
}

/// Whether its result may depend on the grouping of floats.
constexpr bool rounds(const Node& node) {
    return is_float(node.type) && (node.op == Op::add || node.op == Op::subtract || node.op == Op::multiply ||
                                   node.op == Op::divide || node.op == Op::fma || is_library_call(node.op));
}

/// Operations that are much faster when the compiler knows their second operand.
constexpr bool bakes_operand(const Node& node) { return is_integer_division(node) || is_shift(node.op); }

constexpr Node known_node(Op op, Type type, std::uint64_t bits) {
    return {op, type, 0, {0, static_cast<Id>(bits), static_cast<Id>(bits >> 32U)}};
}

} // namespace clcoll::detail::ir
