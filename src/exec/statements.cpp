#include "exec/statements.hpp"

#include "exec/bound_stage.hpp"
#include "exec/captures.hpp"
#include "exec/observer.hpp"
#include "exec/overwrite.hpp"
#include "graph/build.hpp"
#include "skeletons/each/each.hpp"

#include <clcoll/detail/core/shapes.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <unordered_set>
#include <vector>

namespace clcoll::detail::exec {
namespace {

/// Only a non-const array gives elements that can be stored into.
NodePtr& handle_of(const tracing::Target& target) { return *static_cast<NodePtr*>(const_cast<void*>(target.array)); }

/// Whether the body captures a target, or a view of one.
bool captures_a_target(const ir::Function& body, const tracing::StoreLog& log) {
    std::vector<const graph::Node*> open;
    for (const auto& capture : body.captures) open.push_back(static_cast<const graph::Node*>(capture.get()));
    std::unordered_set<const graph::Node*> seen;
    while (!open.empty()) {
        const graph::Node* node = open.back();
        open.pop_back();
        if (!seen.insert(node).second) continue;
        for (const NodePtr& input : node->inputs) open.push_back(input.get());
    }
    return std::ranges::any_of(log.targets,
                               [&](const tracing::Target& target) { return seen.contains(handle_of(target).get()); });
}

/// A read may come before the store that shows its array to be a target. So a body that reads what it writes is
/// traced once more, with the targets known.
FunctionPtr trace_body(LambdaSite* site, std::span<const Type> params, Body body, tracing::StoreLog& log) {
    const auto trace = [&] { return trace_at(site, params, 0, body, &log); };
    FunctionPtr function = trace();
    if (!captures_a_target(*function, log)) return function;
    for (tracing::Target& target : log.targets) {
        // A node of its own tells copies made inside the body from those made before, which are plain snapshots.
        NodePtr& array = handle_of(target);
        array = make_pick(array, 0, array->types.size());
        target.is_watched = true;
    }
    function = trace();
    if (captures_a_target(*function, log)) {
        throw_trace_error("parallel_for: the body reads a copy or view that it made of an array it stores into; read "
                          "a[i] through the reference itself, or make the copy before for the old contents");
    }
    return function;
}

void run_over(Statements& statements, std::span<const std::int64_t> extents, const graph::Node* like) {
    const std::int64_t items = count_elements("parallel_for", extents);
    if (statements.function().watches) show_observer(statements, extents, like);
    if (statements.stores_nothing()) return;
    const graph::Closure body = statements.close(items);
    if (items == 0) return;
    run_body(*body.function, body.captures, statements.own_targets(), extents, like);
}

} // namespace

Statements::Statements(LambdaSite* site, std::span<const Type> params, Body body, Purpose purpose) : body_(body) {
    log_->records_watches = purpose == Purpose::watching;
    function_ = trace_body(site, params, body, *log_);
}

std::vector<NodePtr*> Statements::handles() const {
    std::vector<NodePtr*> arrays;
    arrays.reserve(log_->targets.size());
    for (const tracing::Target& target : log_->targets) arrays.push_back(&handle_of(target));
    return arrays;
}

graph::EnginePtr Statements::engine() const {
    graph::EnginePtr engine;
    for (const tracing::Target& target : log_->targets) graph::join_context(engine, *handle_of(target));
    return engine;
}

graph::Closure Statements::close(std::int64_t positions) {
    return {function_, bind_captures(*function_, positions, engine())};
}

Statements::Targets Statements::own_targets() {
    Targets targets;
    for (const tracing::Target& target : log_->targets) {
        const array::FiberList& fibers = own_fibers(handle_of(target));
        targets.fibers.insert(targets.fibers.end(), fibers.begin(), fibers.end());
        targets.arrays.push_back(handle_of(target));
    }
    return targets;
}

void run_body(const ir::Function& body, const graph::NodeList& captures, const Statements::Targets& targets,
              std::span<const std::int64_t> extents, const graph::Node* like, ItemOrder order) {
    const graph::Stage stage = graph::plan_statements(body, extents, as_span(captures), as_span(targets.arrays), like,
                                                      order == ItemOrder::serial);
    const BoundStage bound(*targets.arrays[0], stage);
    skeletons::run_each(*bound.engine(), bound.job(), extents, as_span(targets.fibers));
}

void each_position(LambdaSite* site, const NodePtr& like, const std::function<void(Value)>& body, Lanes lanes) {
    const auto run = [&](const Value* position, Value* /*results*/) { body(*position); };
    Statements statements(site, std::array{Type::i64}, Body(run));
    statements.function().prefers_scalars = lanes == Lanes::one;
    run_over(statements, {&like->length.bound, 1}, like.get());
}

void each_cell(LambdaSite* site, std::span<const std::int64_t> extents,
               const std::function<void(std::span<const Value>)>& body) {
    const auto run = [&](const Value* position, Value* /*results*/) { body({position, extents.size()}); };
    const graph::TypeList params(extents.size(), Type::i64);
    Statements statements(site, as_span(params), Body(run));
    run_over(statements, extents, nullptr);
}

} // namespace clcoll::detail::exec
