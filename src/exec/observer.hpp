#pragma once
// A pass over the work that is about to run, which changes none of it. src/inspect records watched values with one.

#include "exec/statements.hpp"

#include <atomic>

namespace clcoll::detail::exec {

class Observer {
public:
    /// It is called only while the timeline is on.
    virtual void see(const graph::Stage& stage) const = 0;
    /// A body that stores, before it has. `like` is null, or has the length that it stops at.
    virtual void see(const Statements& body, std::span<const std::int64_t> extents, const graph::Node* like) const = 0;

protected:
    ~Observer() = default;
};

/// Null unless a report is open.
inline constinit std::atomic<const Observer*> observer{nullptr};

template <class... Work>
void show_observer(const Work&... work) {
    if (const Observer* current = observer.load()) current->see(work...);
}

} // namespace clcoll::detail::exec
