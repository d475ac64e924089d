#pragma once
// Stored data: one buffer for each primitive field, with the failures that may have gone into it.

#include "ir/small_vector.hpp"
#include "ir/types.hpp"
#include "runtime/engine.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace clcoll::detail::array {

/// What a kernel leaves in a status buffer; codegen/text/prelude.cl has its twin.
struct StatusRecord {
    std::int32_t failure = 0;
    /// Unless it is that of the status, the record is from an earlier use of the memory, which so needs no fill.
    std::int32_t tag = 0;
    std::int64_t a = 0;
    std::int64_t b = 0;
    std::int64_t c = 0;
};

/// Whether one kernel failed. A kernel that cannot fail has none.
struct Status : runtime::Engine::Signals {
    explicit Status(runtime::Engine::Signals record) : Signals(std::move(record)) {}

    /// Read once and found empty; it is then neither read nor passed on again.
    std::atomic<bool> is_clean{false};
};

using StatusPtr = std::shared_ptr<Status>;
/// Earlier failures first, since they are the cause of later ones.
using StatusList = SmallVector<StatusPtr, 1>;

StatusPtr make_status(runtime::Engine& engine);
/// Appends those that are neither there already nor known to be clean.
void inherit(StatusList& into, const StatusList& from);

/// Work that has been asked for inside `fuse`, and is not enqueued yet.
class Producer {
public:
    virtual ~Producer() = default;
    /// Fills the fibers that wait for it, or gives them another producer.
    virtual void enqueue() = 0;
    /// The stages that `enqueue` would run.
    virtual std::string explain() = 0;
};

/// The fiber of a result that is held back has no memory yet. Asking for its buffer or its statuses enqueues the work,
/// so code that uses a fiber need not know of that.
class Fiber {
public:
    Fiber(runtime::Buffer memory, Type element_type, std::int64_t room)
        : type(element_type), capacity(room), buffer_(std::move(memory)) {}
    Fiber(std::shared_ptr<Producer> producer, Type element_type, std::int64_t room)
        : type(element_type), capacity(room), is_held_(true), producer_(std::move(producer)) {}

    std::int64_t bytes() const { return capacity * ir::byte_size(type); }

    const runtime::Buffer& buffer() const { return *enqueued().buffer_; }
    const StatusList& statuses() const { return enqueued().statuses_; }
    StatusList& statuses() { return const_cast<StatusList&>(enqueued().statuses_); }
    /// For the result of a reduction: its ticket in the engine's mailbox, or 0.
    std::uint64_t ticket() const { return enqueued().ticket_; }
    void set_ticket(std::uint64_t ticket) { ticket_ = ticket; }

    /// Whether someone else can change it, or free it.
    bool is_foreign() const { return !is_held() && (buffer_->is_shared() || buffer_->host_address() != nullptr); }
    /// For the widest vector. Of an adopted buffer that is not known.
    bool is_aligned() const {
        return !buffer().is_shared() && reinterpret_cast<std::uintptr_t>(buffer().host_address()) % 128 == 0;
    }

    bool is_held() const { return is_held_.load(std::memory_order_acquire); }
    /// Null unless it is held.
    std::shared_ptr<Producer> producer() const;
    void hand_to(std::shared_ptr<Producer> producer);
    /// Ends the holding. It takes the memory of `result`, which must not be used again.
    void fill_from(Fiber& result, StatusList statuses);

    Type type;
    std::int64_t capacity;
    /// Shared memory that stands for the array: it is written in place, whoever else sees it.
    bool writes_through = false;
    /// For a length: its value once the host has waited for it, else -1.
    std::atomic<std::int64_t> known_count{-1};

private:
    const Fiber& enqueued() const {
        while (is_held()) {
            if (const std::shared_ptr<Producer> work = producer()) work->enqueue();
        }
        return *this;
    }

    std::optional<runtime::Buffer> buffer_;
    StatusList statuses_;
    std::uint64_t ticket_ = 0;
    std::atomic<bool> is_held_{false};
    mutable std::mutex producer_mutex_;
    std::shared_ptr<Producer> producer_;
};

/// What a kernel reads in one of its slots.
struct Input {
    const Fiber* fiber;
    /// In elements.
    std::int64_t offset;
};

using FiberPtr = std::shared_ptr<Fiber>;
using FiberList = SmallVector<FiberPtr, 4>;

FiberPtr make_fiber(runtime::Engine& engine, Type type, std::int64_t capacity,
                    runtime::FirstUse use = runtime::FirstUse::on_device);
FiberPtr make_zeros(runtime::Engine& engine, Type type, std::int64_t capacity);
FiberPtr copy_of(runtime::Engine& engine, const Fiber& fiber);
/// Copies `n` elements of `from`, from `first` on, to `offset` in `to`, which inherits their failures.
void copy_into(runtime::Engine& engine, Fiber& to, std::int64_t offset, const Fiber& from, std::int64_t n,
               std::int64_t first = 0);

} // namespace clcoll::detail::array
