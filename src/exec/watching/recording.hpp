#pragma once
// Runs the kernel that records watched values: once to count them all, and again for as many as fit.

#include "graph/recording.hpp"
#include "recorder/recorder.hpp"

namespace clcoll::detail::exec {

/// Waits. `is_table` says that the real stage reads only some of these elements, at positions that it computes.
void record(report::Recorder& recorder, const graph::Watching& watching, bool is_table);

} // namespace clcoll::detail::exec
