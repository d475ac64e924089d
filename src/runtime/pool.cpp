#include "runtime/pool.hpp"

#include "base/rounding.hpp"
#include "runtime/check.hpp"
#include "runtime/devices/device_memory.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

constexpr std::int64_t granule = 256;
// Reusing a busy buffer chains unrelated work. For small ones it is cheaper to keep several.
constexpr std::int64_t small_bytes = 1 << 20;
constexpr std::size_t busy_small_buffers = 16;
// The share of the device's memory that may lie idle when more is asked of the driver.
constexpr std::int64_t idle_share = 4;
// The share that commands in the backlog may keep from being reused.
constexpr std::int64_t parked_share = 16;

FirstUse kind_for(FirstUse use) { return use == FirstUse::upload ? FirstUse::on_device : use; }

} // namespace

Pool::Pool(boost::compute::context context, const DeviceInfo& device, std::int64_t memory_limit, Scheduler& scheduler,
           Counters& counters)
    : context_(std::move(context)), device_(device), scheduler_(scheduler), counters_(counters),
      limit_(memory_limit > 0 ? std::min(memory_limit, device.memory_bytes) : device.memory_bytes),
      has_user_limit_(memory_limit > 0) {}

/// Eight sizes for each power of two, unless the slack would count against a limit.
std::int64_t Pool::size_class(std::int64_t bytes) const {
    const std::int64_t tight = round_up(std::max<std::int64_t>(bytes, 1), granule);
    const auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(tight)) / 8);
    const std::int64_t loose = round_up(tight, step);
    return has_user_limit_ || loose > std::min(device_.max_allocation_bytes, limit_ - in_use_) ? tight : loose;
}

void Pool::require_one_buffer(std::int64_t bytes) const {
    if (bytes > device_.max_allocation_bytes) {
        throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes: the largest buffer on " + device_.name +
                          " is " + std::to_string(device_.max_allocation_bytes));
    }
}

std::unique_ptr<Allocation> Pool::acquire(std::int64_t bytes, FirstUse use) {
    require_one_buffer(bytes);
    const std::int64_t size = size_class(bytes);
    if (size > limit_ - in_use_) {
        throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes: " + std::to_string(in_use_) +
                          " are in use, of " + (has_user_limit_ ? "a memory_limit of " : "the device's ") +
                          std::to_string(limit_));
    }
    std::unique_ptr<Allocation> allocation = reuse(size, use);
    if (!allocation) allocation = create(size);
    allocation->kind = kind_for(use);
    allocation->holds_data = false;
    in_use_ += size;
    peak_ = std::max(peak_, in_use_);
    return allocation;
}

std::unique_ptr<Allocation> Pool::reuse(std::int64_t bytes, FirstUse use) {
    const auto found = shelves_.find({bytes, kind_for(use)});
    if (found == shelves_.end() || found->second.empty()) return nullptr;
    Shelf& shelf = found->second;
    std::unique_ptr<Allocation> allocation;
    if (scheduler_.settle(shelf.back()->log, false)) {
        allocation = std::move(shelf.back());
        shelf.pop_back();
    } else {
        const bool prefers_new = use == FirstUse::upload || (bytes <= small_bytes && shelf.size() < busy_small_buffers);
        // There is no limit to how many are made for uploads, so the older ones must come to be seen as idle.
        if (use == FirstUse::upload)
            shelf.front()->log.before_write([this](const EventPtr& event) { scheduler_.mark(*event); });
        if (prefers_new && !scheduler_.settle(shelf.front()->log, true)) return nullptr;
        allocation = std::move(shelf.front());
        shelf.pop_front();
    }
    pooled_ -= bytes;
    return allocation;
}

std::unique_ptr<Allocation> Pool::create(std::int64_t bytes) {
    while (pooled_ > 0 && pooled_ + parked_bytes_ > limit_ - in_use_ - bytes) evict_oldest(true);
    while (pooled_ > device_.memory_bytes / idle_share) evict_oldest(false);
    auto allocation = std::make_unique<Allocation>();
    allocation->bytes = bytes;
    DeviceMemory memory;
    try {
        memory = create_device_memory(context_, device_, bytes);
    } catch (const OutOfMemory&) {
        trim();
        memory = create_device_memory(context_, device_, bytes);
    }
    allocation->memory = std::move(memory.buffer);
    allocation->contents = memory.contents;
    return allocation;
}

void Pool::release(std::unique_ptr<Allocation> allocation) {
    in_use_ -= allocation->bytes;
    if (allocation->is_shared || allocation->host != nullptr) return;
    if (!allocation->is_awaited()) return shelve(std::move(allocation));
    allocation->is_parked = true;
    parked_bytes_ += allocation->bytes;
    parked_.push_back(std::move(allocation));
}

bool Pool::needs_parked_memory(std::int64_t bytes) const {
    return parked_bytes_ > 0 &&
           (parked_bytes_ > device_.memory_bytes / parked_share || bytes > (limit_ - in_use_ - parked_bytes_) / 2);
}

void Pool::take_back_parked() {
    for (std::unique_ptr<Allocation>& allocation : parked_) {
        if (allocation->is_awaited()) continue;
        allocation->is_parked = false;
        parked_bytes_ -= allocation->bytes;
        shelve(std::move(allocation));
    }
    std::erase(parked_, nullptr);
}

void Pool::shelve(std::unique_ptr<Allocation> allocation) {
    pooled_ += allocation->bytes;
    allocation->released_at = ++releases_;
    Shelf& shelf = shelves_[{allocation->bytes, allocation->kind}];
    shelf.push_back(std::move(allocation));
}

void Pool::evict_oldest(bool must_be_gone) {
    std::erase_if(shelves_, [](const auto& entry) { return entry.second.empty(); });
    const auto age = [](const auto& entry) { return entry.second.front()->released_at; };
    Shelf& shelf = std::ranges::min_element(shelves_, {}, age)->second;
    BufferLog& log = shelf.front()->log;
    // The driver frees a buffer only after its last command.
    if (must_be_gone && !scheduler_.settle(log, true)) {
        ++counters_.host_waits;
        log.before_write([](const EventPtr& event) { event->wait(); });
    }
    pooled_ -= shelf.front()->bytes;
    shelf.pop_front();
}

void Pool::trim() {
    while (pooled_ > 0) evict_oldest(true);
}

void Pool::drop_finished_events() {
    if (swept_until_ == releases_) return;
    bool are_all_idle = true;
    for (auto& [kind, shelf] : shelves_) {
        for (auto newest = shelf.rbegin(); newest != shelf.rend() && (*newest)->released_at > swept_until_; ++newest)
            are_all_idle = scheduler_.settle((*newest)->log, false) && are_all_idle;
    }
    if (are_all_idle) swept_until_ = releases_;
}

} // namespace clcoll::detail::runtime
