#pragma once
// Cuts a collection into chunks, so that host memory passes through the device without having to fit it.

#include "base/rounding.hpp"
#include "graph/stage.hpp"

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

namespace clcoll::detail::split {

/// Lets chunks that run side by side do one step each in their order.
class Turns {
public:
    void wait_for(std::int64_t number);
    void pass(std::int64_t number);

private:
    std::mutex mutex_;
    std::condition_variable moved_;
    std::int64_t next_ = 0;
    std::set<std::int64_t> passed_early_;
};

struct Chunk {
    /// Runs `step` once every earlier chunk has run its own, or ended.
    void in_turn(const std::function<void()>& step) const;

    /// These positions of the collection, under its filter.
    NodePtr node;
    std::int64_t number;
    std::int64_t first;
    Turns& turns;
};

/// Their size follows from the types, the length, the device and the memory limit, so that results repeat. Only if
/// memory is short are they smaller.
class Chunks {
public:
    /// For a result that stays on the device and takes `result_bytes` for each position; `scratch_bytes` more are
    /// needed for each position of a chunk. The chunks are large, and run one after another.
    static Chunks to_device(const graph::Node& node, std::int64_t result_bytes, std::int64_t scratch_bytes);
    /// For work that stores each chunk, and needs `scratch_bytes` for each position even if it is read in place.
    static Chunks to_store(const graph::Node& node, std::int64_t scratch_bytes);
    /// Small chunks on many threads, each of which takes one up, through its kernels and down again.
    static Chunks to_host(const graph::Node& node, std::int64_t scratch_bytes);
    /// For kernels that work on the host's memory alone: as long as a buffer can be.
    static Chunks in_place(const graph::Node& node, std::int64_t result_bytes);

    std::int64_t length() const { return length_; }
    std::int64_t count() const { return length_ <= size_ ? 1 : ceil_div(length_, size_); }

    void for_each(const std::function<void(const Chunk&)>& work) const;

private:
    explicit Chunks(const graph::Node& node);
    void run(std::int64_t number, Turns& turns, const std::function<void(const Chunk&)>& work) const;

    /// Does not own the node, which the caller keeps.
    NodePtr node_;
    std::int64_t length_;
    std::int64_t size_ = 1;
    std::int64_t threads_ = 1;
};

} // namespace clcoll::detail::split
