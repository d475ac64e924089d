#pragma once
// Collections and consumers that belong to no context, so that they can be planned without a device.

#include "support/checks.hpp"

#include "graph/build.hpp"
#include "graph/reduction.hpp"
#include "schedule/schedule.hpp"

#include <set>

namespace unit {

using namespace clcoll::detail;

/// `op` of two collections or scalars.
inline NodePtr apply(Op op, NodePtr a, NodePtr b) {
    std::array inputs{std::move(a), std::move(b)};
    return graph::map_with(
        inputs, [op](ir::Graph& graph, const ir::IdList& in) { return ir::IdList{graph.binary(op, in[0], in[1])}; });
}

inline NodePtr apply(Op op, NodePtr a) {
    return graph::map_with({&a, 1},
                           [op](ir::Graph& graph, const ir::IdList& in) { return ir::IdList{graph.unary(op, in[0])}; });
}

inline NodePtr number(float value) { return graph::constant(std::array{known(value)}); }
inline NodePtr operator+(const NodePtr& a, const NodePtr& b) { return apply(Op::add, a, b); }
inline NodePtr operator*(const NodePtr& a, const NodePtr& b) { return apply(Op::multiply, a, b); }

inline NodePtr positive_ones(NodePtr a) {
    const auto predicate = std::make_shared<ir::Function>();
    ir::Graph graph;
    predicate->results = {graph.binary(Op::greater, graph.leaf(Op::param, Type::f32), graph.literal(0.0F))};
    graph.extract(std::array{as_span(predicate->results)}, predicate->nodes);
    return graph::filter(std::move(a), predicate);
}

inline NodePtr from_second(const NodePtr& a) {
    return graph::window(a, {.start = 1}, nullptr, {a->length.bound - 1, nullptr});
}
inline NodePtr reversed(const NodePtr& a) {
    return graph::window(a, {.start = a->length.bound - 1, .step = -1}, nullptr, a->length);
}

inline const array::Fiber* fiber_of(const NodePtr& stored) { return stored->as<graph::Stored>()->fibers[0].get(); }

/// Records what `fuse` would hold back.
class Program {
public:
    NodePtr input(std::int64_t n = 1000) { return graph::stored(nullptr, {{fiber(Type::f32, n)}}, {n, nullptr}); }

    NodePtr store(const NodePtr& view) {
        return graph::stored(nullptr, {record(graph::plan_store(*view), view->length.bound)}, view->length);
    }

    NodePtr reduce(const NodePtr& view, Reduction kind = Reduction::sum) {
        return graph::stored_scalar(nullptr, record(graph::plan_reduction(*view, {}, kind, std::array{Type::f32}), 1));
    }

    /// `kept` are all that can be read afterwards.
    std::vector<schedule::Step> steps(const std::vector<NodePtr>& kept, std::size_t most_arguments = 200,
                                      decltype(schedule::schedule)* make = schedule::schedule) const {
        std::set<const array::Fiber*> fibers;
        for (const NodePtr& node : kept) fibers.insert(fiber_of(node));
        return make(consumers_, [&](const array::Fiber* one) { return fibers.contains(one); }, most_arguments);
    }

private:
    struct Never final : array::Producer {
        void enqueue() override { throw std::logic_error("planning must not need a buffer"); }
        std::string explain() override { return {}; }
    };

    array::FiberPtr fiber(Type type, std::int64_t n) {
        return fibers_.emplace_back(std::make_shared<array::Fiber>(std::make_shared<Never>(), type, n));
    }

    array::FiberList record(const graph::Stage& stage, std::int64_t n) {
        schedule::Pass pass{stage.kernel, {}, stage.constants, stage.bound, stage.grid};
        for (const graph::Source& source : stage.sources) pass.inputs.push_back({source.fiber->get(), source.offset});
        array::FiberList outputs{fiber(stage.kernel->output_type(0), n)};
        consumers_.push_back(schedule::consumer(nullptr, std::move(pass), outputs));
        return outputs;
    }

    std::vector<array::FiberPtr> fibers_;
    std::vector<schedule::Step> consumers_;
};

inline std::ptrdiff_t count_of(Op op, const ir::Kernel& kernel) {
    return std::ranges::count(kernel.nodes, op, &ir::Node::op);
}

} // namespace unit
