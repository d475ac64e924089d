// The engine's members that share a queue and buffers with other OpenCL code.

#include "runtime/devices/discovery.hpp"
#include "runtime/engine_parts.hpp"
#include "runtime/replay/recorder.hpp"

#include <clcoll/errors.hpp>

#include <string>

namespace clcoll::detail::runtime {

Device device_of(cl_command_queue queue) {
    refuse_in_forked_child();
    watch_for_fork();
    if (queue == nullptr) throw UsageError("Context::adopt: the queue is null");
    const boost::compute::command_queue handle(queue);
    if ((handle.get_properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        throw UsageError("Context::adopt: the queue must be in order, since that is what orders your commands and "
                         "clcoll's; make one without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    }
    return describe_device(handle.get_device().id());
}

cl_context Engine::native_context() const {
    parts_->require_driver();
    return parts_->context.get();
}

cl_command_queue Engine::shared_queue() {
    parts_->require_driver();
    const std::lock_guard lock(parts_->mutex);
    parts_->scheduler.set_profiling(timeline::is_on());
    return parts_->scheduler.shared_queue();
}

cl_mem Engine::share(const Buffer& buffer) {
    parts_->require_driver();
    Recorder::note_host_work();
    parts_->hand_over(buffer);
    buffer.allocation().is_shared = true;
    parts_->fence_if_shared(buffer);
    return memory_of(buffer);
}

Engine::Adopted Engine::adopt(cl_mem memory, std::int64_t count, std::int64_t element_bytes) {
    parts_->require_driver();
    if (memory == nullptr) throw UsageError("adopt: the cl_mem is null");
    const boost::compute::buffer handle(memory);
    if (handle.get_memory_type() != CL_MEM_OBJECT_BUFFER) throw UsageError("adopt: the cl_mem is not a buffer");
    if (handle.get_context() != parts_->context) {
        throw UsageError("adopt: the buffer belongs to another OpenCL context; adopt a queue of that one first, with "
                         "ScopedContext use(Context::adopt(queue))");
    }
    const cl_mem_flags flags = handle.get_memory_flags();
    if ((flags & (CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0)
        throw UsageError("adopt: the buffer's flags must let both kernels and the host read it");
    // Only the CPU's skeletons allow for any alignment.
    if (!info().is_cpu && reinterpret_cast<std::uintptr_t>(handle.get_host_ptr()) % 16 != 0)
        throw UsageError("adopt: on a GPU, the host memory under a buffer must be aligned to 16 bytes");
    const auto size = static_cast<std::int64_t>(handle.size());
    if (count < 0 || count > size / element_bytes) {
        throw UsageError("adopt: a buffer of " + std::to_string(size) + " bytes does not hold " +
                         std::to_string(count) + " elements of " + std::to_string(element_bytes) + " bytes");
    }
    auto allocation = std::make_unique<Allocation>();
    allocation->memory = handle;
    allocation->is_shared = true;
    return {{shared_from_this(), allocation.release()}, (flags & CL_MEM_READ_ONLY) == 0};
}

} // namespace clcoll::detail::runtime
