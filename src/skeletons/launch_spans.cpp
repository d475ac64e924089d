// What the timeline says of a stage's launch.

#include "skeletons/signals.hpp"
#include "skeletons/skeleton.hpp"
#include "skeletons/stage_launcher.hpp"

#include <algorithm>
#include <string>

namespace clcoll::detail::skeletons {
namespace {

/// An element for each position, and as much again of an output that is also read.
std::int64_t updated_bytes(const ir::Kernel& kernel, std::int64_t positions, std::span<const array::FiberPtr> outputs) {
    std::int64_t bytes = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        const auto reads = [k](const ir::Node& node) {
            return node.touches_output() && node.op != Op::store && node.tag == k;
        };
        bytes += std::min(positions, outputs[k]->capacity) * ir::byte_size(outputs[k]->type) *
                 (std::ranges::any_of(kernel.nodes, reads) ? 2 : 1);
    }
    return bytes;
}

} // namespace

/// The bytes count each input once, and the outputs that are written at every position. So the rate is one that the
/// memory could reach, however often a stencil or a loop reads the same element.
void StageLauncher::describe(timeline::Span& launch) const {
    const ir::Kernel& kernel = *job_.kernel;
    launch.name = skeleton_of(kernel).name;
    if (passes_ > 1) launch.name += ", pass " + std::to_string(passes_);
    launch.plan = job_.plan;
    const bool reads_partials = kernel.is_reduction() && passes_ > 1;
    // Only the device knows how much these write, and a rate without that would be too low.
    const bool writes_some =
        kernel.has<ir::output::Survivors>() || (kernel.has<ir::output::Scan>() && !kernel.targets().empty());
    if (!kernel.nodes[kernel.length].is_known() || reads_partials || writes_some || stops_early(kernel) ||
        kernel.has<ir::output::Sorted>())
        return;

    for (std::size_t k = 0; k < job_.inputs.size(); ++k) {
        const ir::Node& read = signature().inputs[k];
        const std::int64_t bytes = (read.op == Op::uniform ? 1 : job_.bound) * ir::byte_size(read.type);
        const bool is_repeat = std::ranges::count(job_.inputs.first(k), job_.inputs[k].fiber, &Input::fiber) > 0;
        // The fields of a borrowed struct share one buffer.
        if (!is_repeat || (read.op == Op::stream && read.spacing().stride() > 1))
            launch.bytes += std::min(bytes, job_.inputs[k].fiber->bytes());
    }
    const bool has_two_passes =
        config().strategy == codegen::Strategy::cpu || config().strategy == codegen::Strategy::gpu;
    const bool only_folds = kernel.has<ir::output::Scan>() && has_two_passes && groups() > 1 && passes_ == 1;
    const bool stores = kernel.has<ir::output::Arrays>() || kernel.has<ir::output::Lines>() ||
                        (kernel.has<ir::output::Scan>() && !only_folds);
    if (kernel.has<ir::output::Updates>()) launch.bytes += updated_bytes(kernel, job_.bound, outputs_);
    for (std::size_t k = 0; stores && k < kernel.output_count(); ++k)
        launch.bytes += kernel.output_length(k, job_.bound, job_.grid) * ir::byte_size(kernel.output_type(k));
}

} // namespace clcoll::detail::skeletons
