// The engine's members that enqueue launches, copies and fills.

#include "runtime/devices/quirks.hpp"
#include "runtime/engine_parts.hpp"
#include "runtime/process/shutdown.hpp"
#include "runtime/replay/recorder.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

/// Of a copy or fill.
constexpr std::int64_t most_brief_bytes = 1 << 20;

using Accesses = boost::container::small_vector<Access, 16>;

/// A kernel's own limits may be below the device's. They are asked only after a refusal, as drivers understate them.
void blame_limits(const Program& program, const DeviceInfo& device, const NdRange& grid) {
    std::size_t group_size = 1;
    for (std::size_t axis = 0; axis < grid.rank; ++axis) group_size *= grid.local[axis];
    std::size_t largest = group_size;
    cl_ulong local_bytes = 0;
    clGetKernelWorkGroupInfo(program.kernel, device.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, nullptr);
    clGetKernelWorkGroupInfo(program.kernel, device.id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes,
                             nullptr);
    if (group_size > largest) {
        throw DeviceError(fmt::format(
            "{} runs this kernel in groups of at most {}, not {}; make the Context with max_group_size = {}",
            device.name, largest, group_size, largest));
    }
    if (std::cmp_greater(local_bytes, device.local_memory_bytes)) {
        throw DeviceError(fmt::format("this kernel needs {} bytes of local memory, and {} has {}; make the Context "
                                      "with a max_group_size under {}",
                                      local_bytes, device.name, device.local_memory_bytes, group_size));
    }
}

} // namespace

/// A team agrees on its errors after each operation, and the timeline shows each build where it was asked for.
bool Engine::may_put_off_commands() const {
    return !team_ && !is_member_ && !needs_one_thread(info()) && !timeline::is_on() && !has_exit_begun();
}

template <class Enqueue>
void Engine::submit(Program* program, std::span<const Argument> arguments, const Describer* describer,
                    const Enqueue& enqueue) {
    std::unique_lock lock(parts_->mutex);
    Backlog& backlog = parts_->backlog;
    if (backlog.holds_up(program, arguments)) [[unlikely]] {
        if (may_put_off_commands() && backlog.can_take(arguments))
            return backlog.add(program, arguments,
                               [enqueue](std::span<const Argument> kept) { enqueue(kept, nullptr); });
        backlog.clear_way(lock, program, arguments);
    }
    enqueue(arguments, describer);
}

void Engine::launch(Program& program, std::span<const Argument> arguments, std::int64_t groups, std::int64_t group_size,
                    const Describer* describer) {
    const std::size_t size = to_size(group_size);
    const std::int64_t most = info().max_groups;
    launch(program, arguments, {1, {to_size(std::min(groups, most)) * size}, {size}}, describer);
    // A piece's number is its offset along a second axis, since one along the first would itself pass 32 bits.
    for (std::int64_t piece = 1; piece * most < groups; ++piece) {
        const std::size_t work_items = to_size(std::min(groups - piece * most, most)) * size;
        launch(program, arguments, {2, {work_items, 1}, {size, 1}, {0, to_size(piece)}}, describer);
    }
}

void Engine::launch(Program& program, std::span<const Argument> arguments, const NdRange& grid,
                    const Describer* describer) {
    parts_->require_driver();
    if (Recorder* recorder = Recorder::current()) recorder->note_launch(*this, program, arguments, grid, describer);
    submit(&program, arguments, describer,
           [parts = parts_.get(), &program, grid](std::span<const Argument> bound, const Describer* known) {
               parts->launch(program, bound, grid, known);
           });
}

void Engine::Parts::launch(Program& program, std::span<const Argument> arguments, const NdRange& grid,
                           const Describer* describer) {
    Accesses accesses;
    if (program.launches) accesses.push_back({&*program.launches, true});
    cl_uint position = 0;
    for (const Argument& argument : arguments) {
        if (argument.buffer == nullptr) {
            const cl_int code = clSetKernelArg(program.kernel, position++, argument.size,
                                               argument.is_indirect ? argument.address : &argument.bits);
            if (code == CL_INVALID_ARG_SIZE) {
                throw UsageError("Kernel " + program.kernel.name() + ": parameter " + std::to_string(position) +
                                 " does not take a value of " + std::to_string(argument.size) + " bytes");
            }
            check(code, "clSetKernelArg");
            continue;
        }
        Allocation& allocation = argument.buffer->allocation();
        accesses.push_back(allocation.access(argument.is_written));
        allocation.holds_data = allocation.holds_data || argument.is_written;
        const void* memory = static_cast<const void*>(&allocation.memory.get());
        check(clSetKernelArg(program.kernel, position++, sizeof(cl_mem), memory), "clSetKernelArg");
    }
    const auto enqueue = [&](const Placement& at, cl_event* done) {
        const cl_int code =
            clEnqueueNDRangeKernel(at.queue, program.kernel, static_cast<cl_uint>(grid.rank),
                                   grid.offset[1] != 0 ? grid.offset.data() : nullptr, grid.global.data(),
                                   grid.local.data(), at.wait_count(), at.wait_list(), done);
        if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES) blame_limits(program, device, grid);
        return code;
    };
    // The first launch of a new program is polled, to save its binary.
    const bool is_brief = describer != nullptr && describer->is_brief() && !program.unsaved;
    EventPtr event = submit({accesses.data(), accesses.size()}, "clEnqueueNDRangeKernel", enqueue, is_brief, [&] {
        timeline::Span span{.kind = timeline::Kind::launch, .name = program.listing->name, .kernel = program.listing};
        if (describer != nullptr) describer->describe(span);
        return span;
    });
    ++launches;
    if (program.unsaved) programs.binaries().note_first_launch(program, std::move(event));
}

void Engine::copy(const Buffer& from, std::int64_t from_offset, const Buffer& to, std::int64_t to_offset,
                  std::int64_t bytes) {
    parts_->require_driver();
    if (bytes == 0) return;
    const std::array both{reads(from), writes(to)};
    if (Recorder* recorder = Recorder::current())
        recorder->note(this, Command::Copy{from_offset, to_offset, bytes}, both);
    submit(nullptr, both, nullptr, [=, parts = parts_.get()](std::span<const Argument> bound, const Describer*) {
        const Buffer& source = *bound[0].buffer;
        const Buffer& destination = *bound[1].buffer;
        const auto enqueue = [&](const Placement& at, cl_event* done) {
            return clEnqueueCopyBuffer(at.queue, memory_of(source), memory_of(destination), to_size(from_offset),
                                       to_size(to_offset), to_size(bytes), at.wait_count(), at.wait_list(), done);
        };
        destination.allocation().holds_data = true;
        parts->submit(std::array{source.allocation().access(false), destination.allocation().access(true)},
                      "clEnqueueCopyBuffer", enqueue, bytes <= most_brief_bytes,
                      [&] { return timeline::Span{timeline::Kind::copy, "copy", bytes}; });
    });
}

void Engine::fill_with_zeros(const Buffer& buffer, std::int64_t bytes) {
    parts_->require_driver();
    const std::array written{writes(buffer)};
    if (Recorder* recorder = Recorder::current()) recorder->note(this, Command::Fill{bytes}, written);
    submit(nullptr, written, nullptr, [=, parts = parts_.get()](std::span<const Argument> bound, const Describer*) {
        const auto enqueue = [&](const Placement& at, cl_event* done) {
            const cl_uint zero = 0;
            return clEnqueueFillBuffer(at.queue, memory_of(*bound[0].buffer), &zero, sizeof zero, 0, to_size(bytes),
                                       at.wait_count(), at.wait_list(), done);
        };
        parts->submit(std::array{bound[0].buffer->allocation().access(true)}, "clEnqueueFillBuffer", enqueue,
                      bytes <= most_brief_bytes,
                      [&] { return timeline::Span{timeline::Kind::fill, "fill with zeros", bytes}; });
    });
}

void Engine::enqueue_foreign(const char* name, std::span<const Argument> buffers,
                             const std::function<void(cl_command_queue, std::span<const cl_mem>)>& enqueue) {
    parts_->require_driver();
    Recorder::note_host_work();
    submit(nullptr, buffers, nullptr, [=, parts = parts_.get()](std::span<const Argument> bound, const Describer*) {
        Accesses accesses;
        std::vector<cl_mem> memory;
        for (const Argument& argument : bound) {
            accesses.push_back(argument.buffer->allocation().access(argument.is_written));
            memory.push_back(memory_of(*argument.buffer));
        }
        const auto between_events = [&](const Placement& at, cl_event* done) {
            if (at.wait_count() > 0)
                check(clEnqueueBarrierWithWaitList(at.queue, at.wait_count(), at.wait_list(), nullptr),
                      "clEnqueueBarrierWithWaitList");
            enqueue(at.queue, memory);
            return done != nullptr ? clEnqueueMarkerWithWaitList(at.queue, 0, nullptr, done) : CL_SUCCESS;
        };
        parts->submit({accesses.data(), accesses.size()}, "clEnqueueMarkerWithWaitList", between_events, false,
                      [&] { return timeline::Span{timeline::Kind::copy, name}; });
    });
}

} // namespace clcoll::detail::runtime
