#pragma once
// Keeps freed buffers for reuse, and all buffers under the memory limit. Guarded by the engine's lock.

#include "runtime/engine.hpp"
#include "runtime/scheduler.hpp"

#include <boost/compute/buffer.hpp>

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

namespace clcoll::detail::runtime {

struct Allocation {
    Access access(bool is_write) { return {&log, is_write, is_shared}; }
    bool is_awaited() const { return waiting_reads + waiting_writes > 0; }

    boost::compute::buffer memory;
    /// As in `DeviceMemory`.
    std::byte* contents = nullptr;
    /// What it counts against the limit: nothing if the memory is someone else's.
    std::int64_t bytes = 0;
    /// The user's own memory, if the buffer lies over that.
    const void* host = nullptr;
    /// Other OpenCL code has its handle, so it is never used for anything else.
    std::atomic<bool> is_shared{false};
    /// Buffers of different kinds are kept apart. All that hold no signals are `on_device`.
    FirstUse kind = FirstUse::on_device;
    /// The last that it was given as signals, or 0.
    std::int64_t tag = 0;
    BufferLog log;
    std::atomic<int> other_owners{0};
    std::uint64_t released_at = 0;
    /// Whether anything but a fill has written it for its present owner.
    bool holds_data = false;
    /// By the commands in the backlog.
    int waiting_reads = 0;
    int waiting_writes = 0;
    /// Its owner has dropped it, and only those commands keep it from the next.
    bool is_parked = false;
};

class Pool {
public:
    Pool(boost::compute::context context, const DeviceInfo& device, std::int64_t memory_limit, Scheduler& scheduler,
         Counters& counters);

    std::unique_ptr<Allocation> acquire(std::int64_t bytes, FirstUse use);
    void release(std::unique_ptr<Allocation> allocation);
    /// Throws `OutOfMemory` if no buffer can be that large. Needs no lock.
    void require_one_buffer(std::int64_t bytes) const;
    /// Gives every idle buffer back to the driver.
    void trim();
    void drop_finished_events();
    /// Whether the backlog should be enqueued before so much more is acquired.
    bool needs_parked_memory(std::int64_t bytes) const;
    void take_back_parked();

    std::int64_t limit() const { return limit_; }
    std::int64_t bytes_in_use() const { return in_use_; }
    std::int64_t peak_bytes() const { return peak_; }

private:
    using Shelf = std::deque<std::unique_ptr<Allocation>>;

    std::int64_t size_class(std::int64_t bytes) const;
    std::unique_ptr<Allocation> reuse(std::int64_t bytes, FirstUse use);
    std::unique_ptr<Allocation> create(std::int64_t bytes);
    void shelve(std::unique_ptr<Allocation> allocation);
    void evict_oldest(bool must_be_gone);

    boost::compute::context context_;
    const DeviceInfo& device_;
    Scheduler& scheduler_;
    Counters& counters_;
    std::int64_t limit_;
    bool has_user_limit_;
    /// By size and kind.
    std::map<std::pair<std::int64_t, FirstUse>, Shelf> shelves_;
    std::vector<std::unique_ptr<Allocation>> parked_;
    std::int64_t parked_bytes_ = 0;
    std::int64_t in_use_ = 0;
    std::int64_t pooled_ = 0;
    std::int64_t peak_ = 0;
    std::uint64_t releases_ = 0;
    /// What was released up to then holds no events.
    std::uint64_t swept_until_ = 0;
};

} // namespace clcoll::detail::runtime
