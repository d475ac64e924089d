// Turns views into arrays, in fresh memory or in the destination's own.

#include "exec/store.hpp"

#include "exec/bound_stage.hpp"
#include "exec/execute.hpp"
#include "exec/sharing.hpp"
#include "exec/splitter.hpp"
#include "graph/build.hpp"
#include "graph/estimate.hpp"
#include "graph/ownership.hpp"
#include "skeletons/compact/compact.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <utility>

namespace clcoll::detail {
namespace exec {
namespace {

/// The fibers of `destination` that a stage may overwrite while it reads them.
SmallVector<const array::FiberPtr*> reusable_fibers(const NodePtr& destination, const NodePtr& source,
                                                    const graph::Stage& stage, const BoundStage& bound) {
    SmallVector<const array::FiberPtr*> reusable;
    const graph::FiberSet dying = graph::fibers_owned_only_by({&destination, &source});
    const auto is_read_elsewhere = [&](const array::FiberPtr& fiber) {
        const auto out_of_step = [&](const ir::Node& node) {
            return node.reads_buffer() && may_alias(*bound.source(node.slot()), *fiber) &&
                   (node.op != Op::stream || node.tag != 0);
        };
        for (std::size_t k = stage.buffer_count; k < stage.sources.size(); ++k) {
            if (bound.source(k) == fiber) return true;
        }
        return std::ranges::any_of(stage.kernel->nodes, out_of_step);
    };
    for (const array::FiberPtr& fiber : destination->as<graph::Stored>()->fibers) {
        const bool is_listed =
            std::ranges::any_of(reusable, [&](const array::FiberPtr* other) { return *other == fiber; });
        // Shared fibers are not interchangeable, and stay as they are if the array's length changes.
        const bool is_free = fiber->is_foreign()
                                 ? fiber->writes_through && destination->types.size() == 1 && !source->length.count &&
                                       destination->length.bound == bound.bound() && !destination->length.count
                                 : std::ranges::count(dying, fiber.get()) > 0;
        if (!is_listed && fiber->capacity == bound.bound() && is_free && !is_read_elsewhere(fiber)) {
            reusable.push_back(&fiber);
        }
    }
    return reusable;
}

/// Writes every position. With a `source` handle, may reuse the memory of `destination`.
StoredFibers map_fibers(const graph::Node& node, graph::Wanted wanted, const NodePtr* source = nullptr,
                        const NodePtr* destination = nullptr) {
    const graph::Stage stage = graph::plan_store(node, wanted);
    BoundStage bound(node, stage);
    if (stage.kernel->values().empty()) return {bound.passed_through(), nullptr, bound.bound()};
    bound.tighten_bound(node);
    // Nothing may fail once the destination is overwritten.
    StoredFibers stored{bound.passed_through(), nullptr, bound.bound()};
    SmallVector<const array::FiberPtr*> reusable;
    const auto reuse = [&](std::size_t output) -> array::FiberPtr {
        if (output == 0 && destination != nullptr && *destination && (*destination)->engine == bound.engine())
            reusable = reusable_fibers(*destination, *source, stage, bound);
        const auto found = std::ranges::find(reusable, stage.kernel->output_type(output),
                                             [](const array::FiberPtr* fiber) { return (*fiber)->type; });
        if (found == reusable.end()) return nullptr;
        const array::FiberPtr& fiber = **found;
        reusable.erase(found);
        return fiber;
    };
    bound.put_outputs(execute(bound, std::cref(reuse)), stored.fibers);
    return stored;
}

StoredFibers compact_fibers(const graph::Node& node, graph::Wanted wanted,
                            std::optional<std::int64_t> most = std::nullopt) {
    const graph::Stage stage = graph::plan_compaction(node, wanted, most.has_value());
    BoundStage bound(node, stage);
    if (!most) bound.tighten_bound(node);
    skeletons::Compacted compacted = skeletons::compact(*bound.engine(), bound.job(), most.value_or(0));
    StoredFibers stored{bound.passed_through(), std::move(compacted.count), compacted.bound};
    bound.put_outputs(compacted.values, stored.fibers);
    return stored;
}

} // namespace

NodePtr stored_like(const graph::Node& node, StoredFibers data, const char* cut_reason) {
    if (node.is_scalar) return graph::stored_scalar(engine_of(node), std::move(data.fibers));
    graph::Stored stored{std::move(data.fibers), nullptr, cut_reason};
    if (stored.fibers.size() > node.types.size()) stored.take_last_fiber_as_presence();
    graph::Length length{data.bound, nullptr};
    if (data.count) {
        length.count = graph::stored_scalar(node.engine, {std::move(data.count)});
    } else if (node.length.count) {
        length.count = store(node.length.count);
    }
    return graph::stored(node.engine, std::move(stored), std::move(length));
}

StoredFibers store_at_once(const graph::Node& node, graph::Wanted wanted) {
    return node.is_filtered() ? compact_fibers(node, wanted) : map_fibers(node, wanted);
}

StoredFibers store_with_mask(const graph::Node& node) { return map_fibers(node, {}); }

StoredFibers store_fibers(const graph::Node& node, graph::Wanted wanted) {
    return node.estimate.streamed_bytes > 0 ? splitter_of(node)->store_fibers(node, wanted)
                                            : store_at_once(node, wanted);
}

std::optional<std::int64_t> limit_of(const graph::Node& barrier) {
    const graph::Node& input = *barrier.inputs[0];
    const std::optional<std::int64_t> most = barrier.as<graph::Barrier>()->most;
    const std::int64_t bytes = graph::element_bytes(input);
    const bool can_limit = most && input.estimate.streamed_bytes == 0 &&
                           skeletons::fits_unsized(*input.engine, std::min(*most, input.length.bound), bytes, bytes);
    return can_limit ? most : std::nullopt;
}

StoredFibers store_input_of(const graph::Node& barrier, graph::Wanted wanted) {
    const std::optional<std::int64_t> most = limit_of(barrier);
    return most ? compact_fibers(*barrier.inputs[0], wanted, most) : store_fibers(*barrier.inputs[0], wanted);
}

NodePtr settled(NodePtr node) {
    const bool would_outlive_call = node->estimate.borrows && current_tracer() == nullptr;
    return node->is_scalar && (would_outlive_call || node->estimate.has_loops) ? store(std::move(node)) : node;
}

NodePtr within_limits(NodePtr input, graph::Use use) {
    if (const NodePtr* twin = input->twin.get()) return *twin;
    const char* reason = graph::reason_to_cut(input, use);
    if (reason == nullptr) return input;
    if (const Splitter* parts = splitter_of(*input))
        return input->twin.get_or([&] { return parts->store_masked(input, reason); });
    return input->twin.get_or([&] { return stored_like(*input, store_with_mask(*input), reason); });
}

} // namespace exec

NodePtr store(NodePtr input) {
    if (exec::is_private_array(*input) && !input->is_filtered()) return input;
    if (const exec::Splitter* parts = exec::splitter_of(*input)) return parts->store(input);
    return exec::stored_like(*input, exec::store_at_once(*input));
}

NodePtr store_masked(NodePtr input) {
    if (exec::is_private_array(*input)) return input;
    if (const exec::Splitter* parts = exec::splitter_of(*input)) return parts->store_masked(input, nullptr);
    return exec::stored_like(*input, exec::store_with_mask(*input));
}

void assign(NodePtr& destination, NodePtr source) {
    if (current_tracer() != nullptr) {
        throw_trace_error(
            "a whole array cannot be assigned inside a function, which runs once for each path and not for "
            "each element; store elements with a[i] = v, in a parallel_for");
    }
    // Computing a length could fail after the destination is overwritten.
    const bool has_length = !source->length.count || exec::is_private_array(*source->length.count);
    const bool is_one_map = source->as<graph::Stored>() == nullptr && !source->is_filtered() && has_length &&
                            exec::splitter_of(*source) == nullptr;
    NodePtr result = is_one_map ? exec::stored_like(*source, exec::map_fibers(*source, {}, &source, &destination))
                                : store(std::move(source));
    if (!destination || !exec::write_through(*destination, result)) destination = std::move(result);
}

} // namespace clcoll::detail
