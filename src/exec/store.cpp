// Turns views into arrays, in fresh memory or in the destination's own.

#include "exec/store.hpp"

#include "algorithms/compact.hpp"
#include "algorithms/map.hpp"
#include "exec/bound_stage.hpp"
#include "plan/build.hpp"
#include "plan/footprint.hpp"
#include "plan/ownership.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <utility>

namespace clcoll::detail {
namespace exec {
namespace {

/// The fibers of `destination` that a stage may overwrite while it reads them.
SmallVector<const array::FiberPtr*> reusable_fibers(const NodePtr& destination, const NodePtr& source,
                                                    const plan::Stage& stage, const BoundStage& bound) {
    SmallVector<const array::FiberPtr*> reusable;
    const plan::FiberSet dying = plan::fibers_owned_only_by({&destination, &source});
    const auto is_read_elsewhere = [&](const array::FiberPtr& fiber) {
        const auto out_of_step = [&](const ir::Node& node) {
            return node.reads_buffer() && bound.source(node.slot()) == fiber &&
                   (node.op != Op::stream || node.tag != 0);
        };
        for (std::size_t k = stage.buffer_count; k < stage.sources.size(); ++k) {
            if (bound.source(k) == fiber) return true;
        }
        return std::ranges::any_of(stage.kernel.nodes, out_of_step);
    };
    for (const array::FiberPtr& fiber : destination->as<plan::Stored>()->fibers) {
        const bool is_listed =
            std::ranges::any_of(reusable, [&](const array::FiberPtr* other) { return *other == fiber; });
        if (!is_listed && fiber->capacity == bound.bound() && std::ranges::count(dying, fiber.get()) > 0 &&
            !is_read_elsewhere(fiber)) {
            reusable.push_back(&fiber);
        }
    }
    return reusable;
}

/// Writes every position. With a `source` handle, may reuse the memory of `destination`.
StoredFibers map_fibers(const plan::Node& node, plan::Wanted wanted, const NodePtr* source = nullptr,
                        const NodePtr* destination = nullptr) {
    const plan::Stage stage = plan::plan_store(node, wanted);
    BoundStage bound(node, stage);
    if (stage.kernel.values.empty()) return {bound.results({}), nullptr, bound.bound()};
    bound.tighten_bound(node);
    SmallVector<const array::FiberPtr*> reusable;
    if (destination != nullptr && *destination && (*destination)->engine == bound.engine()) {
        reusable = reusable_fibers(*destination, *source, stage, bound);
    }
    array::FiberList outputs;
    for (const ir::Id value : stage.kernel.values) {
        const Type type = stage.kernel.nodes[value].type;
        const auto found =
            std::ranges::find(reusable, type, [](const array::FiberPtr* fiber) { return (*fiber)->type; });
        outputs.push_back(found != reusable.end() ? **found : array::make_fiber(*bound.engine(), type, bound.bound()));
        if (found != reusable.end()) reusable.erase(found);
    }
    algorithms::map(*bound.engine(), bound.job(), as_span(outputs));
    return {bound.results(outputs), nullptr, bound.bound()};
}

/// The stored twin of `node`, which holds nothing of the graph behind it.
NodePtr stored_like(const plan::Node& node, StoredFibers data, const char* cut_reason = nullptr) {
    if (node.is_scalar) return plan::stored_scalar(engine_of(node), std::move(data.fibers));
    plan::Stored stored{std::move(data.fibers), nullptr, cut_reason};
    if (stored.fibers.size() > node.types.size()) {
        stored.presence = std::move(stored.fibers.back());
        stored.fibers.pop_back();
    }
    plan::Length length{data.bound, nullptr};
    if (data.count) {
        length.count = plan::stored_scalar(node.engine, {std::move(data.count)});
    } else if (node.length.count) {
        length.count = store(node.length.count);
    }
    return plan::stored(node.engine, std::move(stored), std::move(length));
}

} // namespace

StoredFibers store_fibers(const plan::Node& node, plan::Wanted wanted) {
    if (!node.is_filtered()) return map_fibers(node, wanted);
    const plan::Stage stage = plan::plan_compaction(node, wanted);
    BoundStage bound(node, stage);
    bound.tighten_bound(node);
    algorithms::Compacted compacted = algorithms::compact(*bound.engine(), bound.job());
    return {bound.results(compacted.values), std::move(compacted.count), compacted.bound};
}

NodePtr within_limits(NodePtr input, plan::Use use) {
    if (const NodePtr* twin = input->twin.get()) return *twin;
    const char* reason = plan::reason_to_cut(input, use);
    if (reason == nullptr) return input;
    return input->twin.get_or([&] { return stored_like(*input, map_fibers(*input, {}), reason); });
}

} // namespace exec

NodePtr store(NodePtr input) {
    if (input->as<plan::Stored>() != nullptr && !input->is_filtered()) return input;
    return exec::stored_like(*input, exec::store_fibers(*input));
}

NodePtr store_masked(NodePtr input) {
    if (input->as<plan::Stored>() != nullptr) return input;
    return exec::stored_like(*input, exec::map_fibers(*input, {}));
}

void assign(NodePtr& destination, NodePtr source) {
    if (current_tracer() != nullptr) {
        throw TraceError(
            "a whole array cannot be assigned inside a function, which runs once for each path and not for "
            "each element; store elements with a[i] = v, in a parallel_for");
    }
    if (source->as<plan::Stored>() != nullptr || source->is_filtered()) {
        destination = store(std::move(source));
    } else {
        destination = exec::stored_like(*source, exec::map_fibers(*source, {}, &source, &destination));
    }
}

} // namespace clcoll::detail
