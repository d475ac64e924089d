#pragma once
// A hash-consed expression graph: equal nodes are one node.

#include "ir/failure.hpp"
#include "ir/node.hpp"
#include "ir/small_vector.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace clcoll::detail::ir {

using NodeList = SmallVector<Node, 32>;
using IdList = SmallVector<Id, 8>;

class Graph {
public:
    /// Keeps the memory, for the next use.
    void clear();

    std::size_t size() const { return nodes_.size(); }
    std::span<const Node> nodes() const { return nodes_; }
    const Node& operator[](Id id) const { return nodes_[id]; }
    Type type(Id id) const { return nodes_[id].type; }

    /// Folds only what holds for every value, NaN included, and never looks at a constant's bits.
    Id add(Node node);

    /// Always a new node: were equal constants shared, a captured value could change the graph's shape.
    Id constant(Type type, std::uint64_t bits);
    Id literal(Type type, std::uint64_t bits) { return intern(known_node(Op::literal, type, bits)); }

    template <Primitive T>
    Id constant(T value) {
        return constant(type_of<T>, to_bits(value));
    }
    template <Primitive T>
    Id literal(T value) {
        return literal(type_of<T>, to_bits(value));
    }

    /// Always a new node, and named by its id.
    Id variable(Type type);
    /// Makes `b`, and all that were joined to it, other nodes for the variable `a`.
    void join_variables(Id a, Id b);
    Id name_of(Id variable) const;

    Id nothing() { return leaf(Op::nothing, Type::none); }
    Id list(std::span<const Id> items);

    Id leaf(Op op, Type type, Id slot = 0) { return intern({op, type, 0, {0, slot, 0}}); }
    Id convert(Type to, Id a) { return type(a) == to ? a : intern({Op::convert, to, 0, {a, 0, 0}}); }
    Id unary(Op op, Id a) { return add({op, result_type(op, a), 0, {a, 0, 0}}); }
    Id binary(Op op, Id a, Id b) { return add({op, result_type(op, a), 0, {a, b, 0}}); }
    Id select(Id condition, Id a, Id b) { return add({Op::select, type(a), 0, {condition, a, b}}); }
    Id branch(Id condition, Id a, Id b) { return add({Op::branch, type(a), 0, {condition, a, b}}); }
    Id failure(Type type, Failure kind, Id a, Id b, Id c = no_id);
    Id is_in_range(Id index, Id size);
    /// `value` where `ok` holds; elsewhere zero, and a recorded failure.
    Id checked(Id ok, Id value, Failure kind, Id a, Id b, Id c = no_id);
    Id checked_index(Id index, Id size, Id value);

    /// Puts each variable's name into its slot, where it survives `extract`.
    void settle_variables();
    /// Copies the nodes that `roots` need, in order, and renumbers the roots to match.
    void extract(std::span<const std::span<Id>> roots, NodeList& out);
    /// Where the last `extract` put the node, or `no_id`.
    Id extracted_as(Id id) const { return renumbered_[id]; }

private:
    struct Bucket {
        std::uint32_t generation = 0;
        Id id = 0;
    };

    Type result_type(Op op, Id a) const { return is_comparison(op) || is_math_test(op) ? Type::boolean : type(a); }
    bool is_literal(Id id, std::uint64_t bits) const {
        return nodes_[id].op == Op::literal && nodes_[id].bits() == bits;
    }
    /// Short floats are only stored, chosen and converted.
    Id in_floats(Node node);
    /// As its namesake in clcoll/short_floats.hpp.
    Id rounded_to_odd(Id integer);
    Id intern(Node node);
    Bucket& find(Node node);
    void grow();

    std::vector<Node> nodes_;
    std::vector<Bucket> buckets_ = std::vector<Bucket>(256);
    std::uint32_t generation_ = 1; // Buckets of another generation are empty, which makes `clear` O(1).
    std::vector<Id> renumbered_;
};

} // namespace clcoll::detail::ir
