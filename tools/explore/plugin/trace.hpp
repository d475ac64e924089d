#pragma once
// What the work-items of one group did, each on its own.

#include "code.hpp"

#include <compare>
#include <cstdint>
#include <vector>

namespace clcoll::explore {

/// Events of one instruction happen in this order. A copy is a write of `async_work_group_copy`.
enum class Kind : std::uint8_t { read, write, atomic, decide, repeat, copy, barrier, watch, call, leave };

inline bool is_access(Kind kind) { return kind <= Kind::atomic; }

struct Buffer {
    bool is_local = false;
    std::uint32_t number = 0;

    auto operator<=>(const Buffer&) const = default;
};

struct Event {
    const Operation* operation = nullptr;
    Kind kind = Kind::read;
    Buffer buffer{};
    /// The byte in the buffer, the arm of a decision, or the fences of a barrier.
    std::uint64_t value = 0;
    std::uint32_t size = 0;
    /// Where `GroupTrace::bytes` has what was written or watched. It grows in the order of simulation.
    std::size_t data = 0;
};

/// It ends with leaving the kernel, unless it was cut for lack of room.
using ItemTrace = std::vector<Event>;

struct GroupTrace {
    std::uint64_t index = 0;
    /// By local id, in which x varies fastest.
    std::vector<ItemTrace> items;
    std::vector<unsigned char> bytes;
};

/// One work-item's share of a step.
struct Lane {
    std::size_t item;
    const Event* event;
};

} // namespace clcoll::explore
