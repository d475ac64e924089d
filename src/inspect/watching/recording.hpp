#pragma once
// Runs the kernel that records watched values: once to count them all, and again for as many as fit.

#include "graph/recording.hpp"
#include "inspect/watching/recorder.hpp"

namespace clcoll::detail::inspect {

/// Waits. `is_table` says that the real stage reads only some of these elements, at positions that it computes.
void record(Recorder& recorder, const graph::Watching& watching, bool is_table);

} // namespace clcoll::detail::inspect
