#pragma once
// The memory that a closure may have captured, and what it held before a call.

#include "ir/small_vector.hpp"
#include "trace/vocabulary.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace clcoll::detail::tracing {

class WatchedMemory {
public:
    /// The closure itself, and this thread's stack above `frame` where the closure points to it. With `is_wide`, also
    /// the rest of the stack near there, and the first word of anything else that it or a captured variable points to.
    WatchedMemory(std::span<const std::byte> closure, const void* frame, bool is_wide);

    /// Also the elements of each vector that the closure refers to. Gives their size in bytes.
    std::int64_t watch_vectors(std::span<const std::byte> closure);

    void remember();
    bool has_changed() const;
    /// Writes back what was remembered. Only for a process with no other thread.
    void restore() const;

private:
    /// Whole, aligned words.
    struct Stretch {
        std::uintptr_t begin;
        std::uintptr_t end;
    };

    struct Probe {
        std::uintptr_t address;
        std::uint64_t word;
    };

    struct Elements {
        std::uintptr_t address;
        std::vector<std::byte> bytes;
    };

    bool watch_if_in_moved_frame(std::uintptr_t address, bool is_wide);
    void watch_if_vector(std::uintptr_t address);
    static bool has_changed(const Elements& elements);
    void watch_elsewhere(std::uintptr_t address);
    static bool has_stepped(const Probe& probe);

    SmallVector<Stretch> stretches_;
    SmallVector<std::uint64_t, 64> words_;
    /// Off the stack, where an address may dangle and so belong to the allocator or to the tracer itself.
    SmallVector<Probe, 1> probes_;
    std::vector<Elements> vectors_;
};

} // namespace clcoll::detail::tracing
