#pragma once
// Stored data: one buffer for each primitive field, with the failures that may have gone into it.

#include "ir/small_vector.hpp"
#include "ir/types.hpp"
#include "runtime/engine.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

namespace clcoll::detail::array {

/// What a kernel leaves in a status buffer; kernels/prelude.cl has its twin.
struct StatusRecord {
    std::int64_t failure = 0;
    std::int64_t a = 0;
    std::int64_t b = 0;
    std::int64_t c = 0;
};

/// Whether one kernel failed. A kernel that cannot fail has none.
struct Status {
    explicit Status(runtime::Buffer record) : buffer(std::move(record)) {}

    runtime::Buffer buffer;
    /// Read once and found empty; it is then neither read nor passed on again.
    std::atomic<bool> is_clean{false};
};

using StatusPtr = std::shared_ptr<Status>;
/// Earlier failures first, since they are the cause of later ones.
using StatusList = SmallVector<StatusPtr, 1>;

StatusPtr make_status(runtime::Engine& engine);
/// Appends those that are neither there already nor known to be clean.
void inherit(StatusList& into, const StatusList& from);

struct Fiber {
    Fiber(runtime::Buffer memory, Type element_type, std::int64_t room)
        : buffer(std::move(memory)), type(element_type), capacity(room) {}

    std::int64_t bytes() const { return capacity * ir::byte_size(type); }

    /// Whether someone else can change it, or free it.
    bool is_foreign() const { return buffer.is_shared() || buffer.host_address() != nullptr; }
    /// For the widest vector. Of an adopted buffer that is not known.
    bool is_aligned() const {
        return !buffer.is_shared() && reinterpret_cast<std::uintptr_t>(buffer.host_address()) % 128 == 0;
    }

    runtime::Buffer buffer;
    Type type;
    std::int64_t capacity;
    StatusList statuses;
    /// Shared memory that stands for the array: it is written in place, whoever else sees it.
    bool writes_through = false;
    /// For the result of a reduction: its ticket in the engine's mailbox, or 0.
    std::uint64_t ticket = 0;
    /// For a length: its value once the host has waited for it, else -1.
    std::atomic<std::int64_t> known_count{-1};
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
