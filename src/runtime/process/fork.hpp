#pragma once
// A child of fork() inherits a driver's queues and locks, but none of the threads that serve them. So it must never
// call a driver that its parent has started.

#include <atomic>

namespace clcoll::detail::runtime {

extern constinit std::atomic<bool> has_forked;

/// Call it before the first use of any driver.
void watch_for_fork();

inline bool is_forked_child() { return has_forked.load(std::memory_order_relaxed); }

[[noreturn]] void throw_in_forked_child();

inline void refuse_in_forked_child() {
    if (is_forked_child()) throw_in_forked_child();
}

} // namespace clcoll::detail::runtime
