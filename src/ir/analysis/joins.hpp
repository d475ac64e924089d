#pragma once
// Recognises an operator of the form `g(total, h(x))`, where `g` is a sum, a product, an extreme or a bit operator.
// Such an operator can run in any grouping, and `h(x)` is simply what it makes of `g`'s identity and `x`.

#include "ir/extremes.hpp"
#include "ir/graph.hpp"

#include <functional>
#include <optional>
#include <span>

namespace clcoll::detail::ir {

/// The `g` of one field.
struct Join {
    /// `add`, `multiply`, `min`, `max`, `fmin`, `fmax`, `bit_and`, `bit_or` or `bit_xor`.
    Op op = Op::add;
    // An extreme of floats may differ from `std::max(total, x)` in what it keeps.
    /// Whether the later of two equal values wins, which tells 0 from -0.
    bool takes_ties = false;
    /// Whether the later value wins if either is NaN, so that the fold starts anew after each NaN.
    bool takes_nan = false;

    friend bool operator==(const Join&, const Join&) = default;
};

struct Recognised {
    Join join;
    /// The node for `h(x)`, or `no_id` if there is no single one.
    Id term = no_id;
};

/// `uses_totals` marks the nodes that depend on any field of the total, and `is_total` tells this field's own leaves.
std::optional<Recognised> recognise_join(std::span<const Node> nodes, Id result, std::span<const char> uses_totals,
                                         const std::function<bool(const Node&)>& is_total);

std::uint64_t identity_bits(Op join, Type type);

/// A float extreme must keep its order, since that decides between 0 and -0.
constexpr bool commutes(Op join, Type type) { return !is_float(type) || (join != Op::min && join != Op::max); }

/// `g(a, b)`, for a `Graph` or a `Calculator`. A NaN wins an extreme: `h` gives none, so it was the first total.
template <class Operations, class Number>
Number joined_by(Operations& in, Op join, Number a, Number b) {
    const Type type = in.type(a);
    if (!commutes(join, type)) return in.select(beats(in, join, b, a), b, a);
    if (!is_integer(type) || byte_size(type) >= 4 || join == Op::min || join == Op::max) return in.binary(join, a, b);
    return in.convert(type, in.binary(join, in.convert(Type::i32, a), in.convert(Type::i32, b)));
}

} // namespace clcoll::detail::ir
