#pragma once
// Inlines a collection graph into one expression graph. What no root needs is dropped at the end, which is why
// unused fibers are never read. fuser.cpp walks the collections, and inlining.cpp copies their functions.

#include "graph/locator.hpp"
#include "graph/stage.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/chains.hpp"

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace clcoll::detail::graph {

/// A node's element at some position.
struct FusedElement {
    ir::IdList values;
    ir::Id presence = ir::no_id;
};

class Fuser {
public:
    void start(bool checks);

    ir::Graph& graph() { return graph_; }
    Locator& locator() { return locator_; }
    /// At the stage's own position.
    FusedElement row_of(const Node& node);
    ir::Id length_of(const Node& node);
    /// `captures` are those that `take_captures` gave for the function.
    ir::IdList call(const ir::Function& function, std::span<const ir::Id> arguments, std::span<const NodePtr> captures);

    /// The arrays that the statements of the next function write. Gives the types of all their fibers.
    SmallVector<Type> set_targets(std::span<const NodePtr> targets);
    /// The stage's position along each axis of a `parallel_for`.
    ir::IdList position_within(std::span<const std::int64_t> extents);

    /// How often so far a node has been computed once more, at another position.
    std::int64_t repeats() const;
    /// The source that `value` is a plain copy of, if it is one.
    std::optional<Source> copied_source(ir::Id value) const;
    /// Completes a stage with a kernel that holds roots in this graph.
    void finish(ir::Kernel&& kernel, Stage& stage);

private:
    struct Position {
        ir::Id index;
        Walk walk;
        /// Unless scattered: the distance from the stage's position, or from zero if fixed.
        std::int64_t offset = 0;
        bool is_shifted = false;
    };

    struct Visit {
        const Node* node;
        ir::Id index;
        Walk walk;
        std::uint16_t level;
        std::int64_t offset;
        FusedElement row;
    };

    struct Slot {
        Source source;
        ir::Id index;
    };

    FusedElement visit(const Node& node, const Position& at);
    FusedElement visit_scalar(const Node& node) { return visit(node, {}); }
    FusedElement expand(const Node& node, const Stored& stored, const Position& at);
    FusedElement expand(const Node& node, const Sharded& sharded, const Position& at);
    FusedElement expand(const Node& node, const Borrowed& borrowed, const Position& at);
    FusedElement expand(const Node& node, const Constant& constant, const Position& at);
    FusedElement expand(const Node& node, const Indices& indices, const Position& at);
    FusedElement expand(const Node& node, const Coordinates& coordinates, const Position& at);
    FusedElement expand(const Node& node, const Map& map, const Position& at);
    FusedElement expand(const Node& node, const Filter& filter, const Position& at);
    FusedElement expand(const Node& node, const Window& window, const Position& at);
    FusedElement expand(const Node& node, const Strided& view, const Position& at);
    FusedElement expand(const Node& node, const Concat& concat, const Position& at);
    FusedElement expand(const Node& node, const Barrier& barrier, const Position& at);
    FusedElement expand(const Node& node, const Survivors& survivors, const Position& at);

    FusedElement read_unstored(const Node& node, const Position& at);
    ir::Id read(Source source, Type type, const Position& at);
    ir::Id look_up(const Node& table, const ir::Node& lookup);
    ir::Id copy_constant(Type type, std::uint64_t bits, const void* origin);
    ir::Id inline_operation(ir::Node node);
    ir::Id inline_access(ir::Node statement);
    ir::Id variable_for(const ir::Node& variable);

    ir::Graph graph_;
    ir::Ranges ranges_;
    Locator locator_{graph_, ranges_};
    bool checks_ = true;
    bool prefers_scalars_ = false;
    bool rounds_each_operation_ = false;
    /// What is inlined into a function has its loops at levels below that function's own.
    std::uint16_t first_free_level_ = 0;
    /// For each fiber that is written, its array.
    std::vector<const Node*> outputs_;
    std::unordered_map<ir::Id, ir::Id> variables_;
    std::vector<Visit> visits_;
    std::vector<Slot> slots_;
    std::vector<std::pair<const Node*, ir::Id>> lengths_;
    ir::ChainBreaker chains_;
    std::vector<std::pair<ir::Id, const void*>> copied_constants_;
    /// Whatever looks at the value of a constant must set this, or a plan would be used again for other values.
    bool depends_on_integers_ = false;
};

/// Whether the node's context checks indices and divisors.
bool has_checks(const Node& node);

struct FusedSize {
    std::int64_t operations;
    std::int64_t repeats;
};

FusedSize measure_fused(const Node& node);

} // namespace clcoll::detail::graph
