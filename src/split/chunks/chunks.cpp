#include "split/chunks/chunks.hpp"

#include "array/host_memory.hpp"
#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/host_memory/borrowed.hpp"
#include "graph/build.hpp"
#include "runtime/process/workers.hpp"
#include "runtime/programs/background_builds.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace clcoll::detail::split {
namespace {

// Measured on the H100. When threads compete for the driver, each chunk costs it about 75 microseconds.
constexpr std::int64_t gpu_chunk_bytes = 256 << 20;
constexpr std::int64_t cpu_chunk_bytes = 8 << 20;
constexpr std::int64_t least_chunk_bytes = 1 << 20;
/// A short collection is cut into about this many, to keep all threads busy.
constexpr std::int64_t wanted_chunks = 12;

/// One chunk takes at most this share of the memory limit, and all in flight this share of what is free.
constexpr std::int64_t limit_share = 8;
constexpr std::int64_t free_share = 2;
/// Allocations are rounded up anyway, so shorter chunks would save nothing.
constexpr std::int64_t shortest_chunk = 256;

/// A power of two, so that chunks find each other's buffers in the pool.
std::int64_t elements_in(std::int64_t bytes, std::int64_t element_bytes) {
    const std::int64_t elements = std::max(bytes / std::max<std::int64_t>(element_bytes, 1), shortest_chunk);
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(elements)));
}

std::int64_t uploaded_bytes(const graph::Node& node) {
    return node.estimate.uploads ? node.estimate.streamed_bytes : 0;
}

std::int64_t room_for_chunk(const runtime::Engine& engine, std::int64_t free_bytes) {
    return std::min({engine.memory_limit() / limit_share, free_bytes / free_share, engine.info().max_allocation_bytes});
}

} // namespace

void Turns::wait_for(std::int64_t number) {
    std::unique_lock lock(mutex_);
    moved_.wait(lock, [&] { return next_ >= number; });
}

void Turns::pass(std::int64_t number) {
    const std::lock_guard lock(mutex_);
    if (number >= next_) passed_early_.insert(number);
    while (passed_early_.erase(next_) > 0) ++next_;
    moved_.notify_all();
}

void Chunk::in_turn(const std::function<void()>& step) const {
    turns.wait_for(number);
    step();
    turns.pass(number);
}

Chunks::Chunks(const graph::Node& node)
    : node_(NodePtr(), &node), length_(node.length.count ? exec::read_number(node.length.count) : node.length.bound) {}

Chunks Chunks::in_place(const graph::Node& node, std::int64_t result_bytes) {
    Chunks chunks(node);
    const auto margins = static_cast<std::int64_t>(2 * (array::lending_unit(*node.engine) - 1));
    chunks.size_ = elements_in(node.engine->info().max_allocation_bytes - margins,
                               std::max(node.estimate.streamed_bytes, result_bytes));
    return chunks;
}

Chunks Chunks::to_device(const graph::Node& node, std::int64_t result_bytes, std::int64_t scratch_bytes) {
    const runtime::Engine& engine = *node.engine;
    Chunks chunks = in_place(node, 0);
    const std::int64_t free_bytes = engine.free_bytes();
    const bool result_fits = result_bytes == 0 || chunks.length_ <= free_bytes / result_bytes;
    // A filtered result is likely to be much smaller than its bound.
    if (uploaded_bytes(node) == 0 && chunks.count() == 1 && (result_fits || !node.is_filtered())) return chunks;
    const std::int64_t room = room_for_chunk(
        engine, result_fits && !node.is_filtered() ? free_bytes - chunks.length_ * result_bytes : free_bytes);
    const std::int64_t most = array::is_host_cpu(engine) ? cpu_chunk_bytes : gpu_chunk_bytes;
    const std::int64_t bytes = uploaded_bytes(node) + scratch_bytes;
    if (bytes > 0) chunks.size_ = std::min(chunks.size_, elements_in(std::min(room, most), bytes));
    return chunks;
}

Chunks Chunks::to_store(const graph::Node& node, std::int64_t scratch_bytes) {
    Chunks chunks = in_place(node, 0);
    const std::int64_t room = room_for_chunk(*node.engine, node.engine->free_bytes());
    chunks.size_ = std::min(chunks.size_, elements_in(room, uploaded_bytes(node) + scratch_bytes));
    return chunks;
}

Chunks Chunks::to_host(const graph::Node& node, std::int64_t scratch_bytes) {
    const runtime::Engine& engine = *node.engine;
    Chunks chunks(node);
    const std::int64_t moved = std::max(node.estimate.streamed_bytes, graph::element_bytes(node));
    const std::int64_t held = uploaded_bytes(node) + scratch_bytes;
    const std::int64_t free_bytes = engine.free_bytes();
    chunks.size_ =
        std::min(std::clamp(elements_in(chunks.length_, wanted_chunks), elements_in(least_chunk_bytes, moved),
                            elements_in(runtime::staging_bytes, moved)),
                 elements_in(room_for_chunk(engine, free_bytes), held));
    chunks.threads_ =
        std::clamp<std::int64_t>(free_bytes / free_share / (chunks.size_ * held), 1, array::copying_threads(engine));
    return chunks;
}

void Chunks::run(std::int64_t number, Turns& turns, const std::function<void(const Chunk&)>& work) const {
    struct Pass {
        ~Pass() { turns.pass(number); }
        Turns& turns;
        std::int64_t number;
    } const at_the_latest{turns, number};
    const ScopedContext use{Context(node_->engine)};
    const std::int64_t first = number * size_;
    work({graph::window(node_, {.start = first}, nullptr, {std::min(size_, length_ - first), nullptr}), number, first,
          turns});
}

void Chunks::for_each(const std::function<void(const Chunk&)>& work) const {
    const exec::LaunchAtOnce on_all_threads_alike;
    Turns turns;
    if (count() == 1) return run(0, turns, work);
    std::vector<std::shared_ptr<graph::FetchedTable>> tables;
    for (const graph::Source& source : graph::plan_store(*node_).sources) {
        if (source.borrowed() != nullptr && source.walk == graph::Walk::scattered)
            tables.push_back(exec::keep_fetched(*source.borrowed()));
    }
    // The first chunk alone finds out whether the kernels are built, while nothing has been written yet.
    const std::int64_t alone = runtime::BackgroundBuilds::is_on() ? 1 : 0;
    if (alone > 0) run(0, turns, work);
    runtime::in_parallel(count() - alone, threads_, [&](std::int64_t number) { run(number + alone, turns, work); });
}

} // namespace clcoll::detail::split
