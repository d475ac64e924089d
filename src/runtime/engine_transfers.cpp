// The engine's members that move data between host and device. Each transfer is over when it returns, so the access
// logs need no entry for it.

#include "runtime/devices/device_memory.hpp"
#include "runtime/engine_parts.hpp"
#include "runtime/replay/recorder.hpp"

#include <cstring>

namespace clcoll::detail::runtime {
namespace {

/// A larger read would hold up the kernels behind it.
constexpr std::int64_t most_bytes_behind_writer = 64 << 10;

/// Null unless the host may simply copy to and from the buffer, which spares it waking the driver's threads. The
/// timeline takes its times from commands.
std::byte* contents_at_hand(const Buffer& buffer, const ContextOptions& options) {
    return timeline::is_on() || options.portable_kernels ? nullptr : buffer.allocation().contents;
}

} // namespace

void Engine::upload(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, const void* source) {
    parts_->require_driver();
    if (bytes == 0) return;
    Recorder::note_host_work();
    parts_->wait_for_uses(buffer);
    if (std::byte* contents = contents_at_hand(buffer, options_)) {
        std::memmove(contents + offset, source, to_size(bytes));
        parts_->counters.bytes_uploaded += bytes;
        return;
    }
    // A blocking write would promise only that the source has been read.
    boost::compute::event done;
    TimedTransfer timed(parts_->timer, timeline::Kind::upload, bytes);
    cl_command_queue queue = timed.queue(parts_->scheduler.upload_queue());
    const auto write = [&] {
        return clEnqueueWriteBuffer(queue, memory_of(buffer), CL_FALSE, to_size(offset), to_size(bytes), source, 0,
                                    nullptr, &done.get());
    };
    check(retry_with_room(write, [&] { parts_->trim_pool(); }), "clEnqueueWriteBuffer");
    check(timed.wait(done.get()), "waiting for an upload");
    parts_->counters.bytes_uploaded += bytes;
}

void Engine::download(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, void* destination) {
    parts_->require_driver();
    if (bytes == 0) return;
    if (const std::byte* contents = contents_at_hand(buffer, options_)) {
        wait_until_written(buffer);
        std::memmove(destination, contents + offset, to_size(bytes));
        parts_->counters.bytes_downloaded += bytes;
        return;
    }
    Recorder::note_host_work();
    parts_->fence_if_shared(buffer);
    const EventPtr write = parts_->unfinished_write(buffer);
    std::unique_lock lock(parts_->mutex);
    TimedTransfer timed(parts_->timer, timeline::Kind::download, destination != buffer.host_address() ? bytes : 0);
    // Reading right behind the writer saves a round trip to the host.
    const bool is_small = !timed && bytes < most_bytes_behind_writer;
    const bool follows = !timed && write && (is_small || destination == buffer.host_address());
    cl_command_queue queue = follows ? parts_->scheduler.queue_ending_in(*write) : nullptr;
    lock.unlock();
    if (queue == nullptr) {
        parts_->wait(write);
        queue = timed.queue(parts_->scheduler.download_queue());
    }
    // NVIDIA's driver keeps other threads out during a blocking read, which is quicker only for a small one.
    boost::compute::event done;
    check(clEnqueueReadBuffer(queue, memory_of(buffer), is_small ? CL_TRUE : CL_FALSE, to_size(offset), to_size(bytes),
                              destination, 0, nullptr, is_small ? nullptr : &done.get()),
          "clEnqueueReadBuffer");
    if (!is_small) check(timed.wait(done.get(), write ? write->span : 0), "waiting for a download");
    if (destination != buffer.host_address()) parts_->counters.bytes_downloaded += bytes;
    if (write) {
        write->poll(); // Throws if it failed, which a read behind it need not show.
        parts_->note_finished(*write);
    }
    parts_->programs.binaries().save_launched();
}

Mapping Engine::map(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, bool is_written) {
    parts_->require_driver();
    Recorder::note_host_work();
    const EventPtr write = !is_written && timeline::is_on() ? parts_->unfinished_write(buffer) : nullptr;
    is_written ? parts_->wait_for_uses(buffer) : wait_until_written(buffer);
    cl_command_queue queue = is_written ? parts_->scheduler.upload_queue() : parts_->scheduler.download_queue();
    // The host does the copying, so the transfer lasts as long as the mapping.
    std::optional<timeline::Span> span;
    if (timeline::is_on())
        span = parts_->timer.transfer(is_written ? timeline::Kind::upload : timeline::Kind::download, bytes);
    if (span && write) span->after = {write->span};
    void* mapped = nullptr;
    const auto enqueue = [&] {
        cl_int code = CL_SUCCESS;
        mapped = clEnqueueMapBuffer(queue, memory_of(buffer), CL_TRUE,
                                    is_written ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, to_size(offset),
                                    to_size(bytes), 0, nullptr, nullptr, &code);
        return code;
    };
    check(retry_with_room(enqueue, [&] { parts_->trim_pool(); }), "clEnqueueMapBuffer");
    (is_written ? parts_->counters.bytes_uploaded : parts_->counters.bytes_downloaded) += bytes;
    return {queue, memory_of(buffer), static_cast<std::byte*>(mapped), std::move(span)};
}

void Engine::with_staging(const std::function<void(std::byte*)>& use) {
    parts_->require_driver();
    std::unique_ptr<PinnedMemory> block;
    std::unique_lock lock(parts_->mutex);
    if (!parts_->idle_staging.empty()) {
        block = std::move(parts_->idle_staging.back());
        parts_->idle_staging.pop_back();
    }
    lock.unlock();
    const auto pin = [&] {
        return std::make_unique<PinnedMemory>(parts_->context, parts_->scheduler.upload_queue(),
                                              to_size(staging_bytes));
    };
    if (!block) block = parts_->create_with_room(pin);
    use(static_cast<std::byte*>(block->data()));
    lock.lock();
    parts_->idle_staging.push_back(std::move(block));
}

Buffer Engine::wrap_host(const void* address, std::int64_t bytes, bool is_written) {
    parts_->require_driver();
    parts_->pool.require_one_buffer(bytes);
    const cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (is_written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    auto allocation = std::make_unique<Allocation>();
    allocation->host = address;
    allocation->memory = parts_->create_with_room(
        [&] { return create_buffer(parts_->context, flags, to_size(bytes), const_cast<void*>(address)); });
    return {shared_from_this(), allocation.release()};
}

} // namespace clcoll::detail::runtime
