#pragma once
// Finds a traced function that changes its own closure, or a variable that it captures by reference.
//
// C++ does not say what a closure refers to, so any word of it that could be an address is taken for one, and the
// memory there is compared before and after the call. Another thread may have made a change, though. So the call is
// rehearsed in a forked copy of the process, which has no other thread, and only a change that happens there counts.

#include "trace/vocabulary.hpp"

#include <clcoll/detail/trace.hpp>

#include <cstddef>
#include <span>

namespace clcoll::detail::tracing {

/// How closely a trace looks for side effects.
struct Scrutiny {
    /// Null for a trace that does not look.
    LambdaSite* site = nullptr;
    /// The first trace of a function can afford to compare much more memory than the later ones.
    bool is_first = false;
};

/// Runs `call`, which calls `closure`. The stack below `frame` holds the call's own variables.
bool changes_captures(std::span<const std::byte> closure, Body call, const Scrutiny& scrutiny, const void* frame);

/// Whether this is the forked copy, which cannot use a device and has no use for results.
bool is_rehearsing();

} // namespace clcoll::detail::tracing
