#include "schedule/demands.hpp"

#include "ir/structure.hpp"

#include <algorithm>

namespace clcoll::detail::schedule {
namespace {

// A kernel past these limits runs out of registers, or takes long to build.
constexpr std::size_t most_consumers = 16;
constexpr std::size_t most_operations = 1024;
constexpr std::size_t most_streams = 12;
constexpr std::int64_t most_accumulator_bytes = 96;

/// Whether any of `roots` is computed from a node with the operation `op`.
bool involves(const ir::Kernel& kernel, const ir::IdList& roots, Op op) {
    SmallVector<char, 256> does(kernel.nodes.size());
    const auto at = [&](ir::Id id) { return does[id] != 0; };
    for (std::size_t id = 0; id < does.size(); ++id)
        does[id] = kernel.nodes[id].op == op || std::ranges::any_of(kernel.nodes[id].operands(), at) ? 1 : 0;
    return std::ranges::any_of(roots, at);
}

/// Only the last step of a reduction, which finds an empty input, can have a status to itself.
bool fails_at_elements(const Step& consumer) {
    const ir::Kernel& kernel = *consumer.pass.kernel;
    if (!consumer.results[0].status) return false;
    return !kernel.is_reduction() || involves(kernel, kernel.values(), Op::fail) ||
           involves(kernel, kernel.monoid()->combine, Op::fail);
}

} // namespace

bool reads_in_step(const Pass& pass, const array::Fiber* fiber) {
    return std::ranges::all_of(pass.kernel->nodes, [&](const ir::Node& node) {
        return !node.reads_buffer() || pass.inputs[node.slot()].fiber != fiber ||
               (node.op == Op::stream && node.tag == 0);
    });
}

Demands::Demands(const Step& consumer)
    : space{consumer.engine, consumer.pass.bound}, consumers(consumer.consumers.size()) {
    const Pass& pass = consumer.pass;
    const ir::Kernel& kernel = *pass.kernel;
    const ir::Node& length = kernel.nodes[kernel.length];
    if (length.op == Op::uniform && length.tag == 0) space.count = pass.inputs[length.slot()].fiber;
    bool may_not_end = false;
    for (const ir::Node& node : kernel.nodes) {
        if (node.op == Op::stream) add_once(streams, pass.inputs[node.slot()].fiber);
        has_loops = has_loops || node.op == Op::loop;
        may_not_end = may_not_end || (node.op == Op::loop && ir::is_unbounded(as_span(kernel.nodes), node));
    }
    const bool has_plain_length = length.op == Op::constant || space.count != nullptr;
    const bool is_tiled = !kernel.traversal.cached.empty() || kernel.traversal.read_axis != ir::last_axis;
    // A loop that may not end is stopped if any input of its kernel has failed.
    runs_alone = !has_plain_length || kernel.folds_lines() || is_tiled || may_not_end || fails_at_elements(consumer) ||
                 (has_loops && kernel.is_reduction() && involves(kernel, kernel.results(), Op::loop));
    stores = !kernel.is_reduction();
    scans = kernel.has<ir::output::Scan>();
    needs_order = kernel.is_reduction() && !kernel.laws().commutes;
    if (kernel.traversal.is_grid) grid = pass.grid;
    for (const Result& result : consumer.results) {
        if (stores) outputs.push_back(result.fiber);
    }
    operations = kernel.nodes.size();
    // An input may come with an offset, a status comes with a tag, and a field of a tally has a buffer.
    arguments = 2 * pass.inputs.size() + pass.constants.size() + consumer.results.size() + kernel.values().size() + 2;
    for (const ir::Id value : kernel.values()) {
        if (kernel.is_reduction() || kernel.folds_lines()) accumulator_bytes += ir::byte_size(kernel.nodes[value].type);
    }
}

std::size_t Demands::shared_with(const Demands& other) const {
    return static_cast<std::size_t>(std::ranges::count_if(other.streams, [&](const array::Fiber* fiber) {
        return contains(streams, fiber) || contains(outputs, fiber);
    }));
}

bool Demands::allow(const Demands& other, std::size_t most_arguments) const {
    if (runs_alone || other.runs_alone || space != other.space) return false;
    const bool suits_one_skeleton =
        (grid && other.grid ? grid == other.grid : !(grid && other.scans) && !(scans && other.grid)) &&
        !(scans && other.scans);
    return suits_one_skeleton && have_room_for(other, most_arguments);
}

bool Demands::have_room_for(const Demands& other, std::size_t most_arguments) const {
    const std::size_t new_streams = other.streams.size() - shared_with(other);
    return consumers + other.consumers <= most_consumers && operations + other.operations <= most_operations &&
           arguments + other.arguments <= most_arguments &&
           (new_streams == 0 || streams.size() + new_streams <= most_streams) &&
           (other.accumulator_bytes == 0 || accumulator_bytes + other.accumulator_bytes <= most_accumulator_bytes);
}

void Demands::add(const Demands& other) {
    stores = stores || other.stores;
    scans = scans || other.scans;
    needs_order = needs_order || other.needs_order;
    has_loops = has_loops || other.has_loops;
    if (other.grid) grid = other.grid;
    for (const array::Fiber* fiber : other.streams) {
        if (!contains(outputs, fiber)) add_once(streams, fiber);
    }
    outputs.insert(outputs.end(), other.outputs.begin(), other.outputs.end());
    consumers += other.consumers;
    operations += other.operations;
    arguments += other.arguments;
    accumulator_bytes += other.accumulator_bytes;
}

} // namespace clcoll::detail::schedule
