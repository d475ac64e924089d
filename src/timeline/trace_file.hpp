#pragma once
// CLCOLL_TRACE: the whole process's timeline, as a file of Chrome trace events.

namespace clcoll::detail::timeline {

/// Starts recording, once, if the variable is set. Throws `UsageError` if its file cannot be written.
void start_trace_if_asked();

/// Writes the file if it lacks anything. This is for the end of the process, so a failure is only printed.
void write_trace();

} // namespace clcoll::detail::timeline
