#pragma once
// A process that exits while a driver thread still compiles or runs a kernel may crash, so queues are drained first.
// An engine whose driver must no longer be called is abandoned instead.

#include <memory>

namespace clcoll::detail::runtime {

class Engine;
struct DeviceInfo;

/// Throws `UsageError` if the process is too far into its exit to start a context or build a kernel on `device`.
void refuse_too_late(const DeviceInfo& device);
void drain_at_exit(const std::shared_ptr<Engine>& engine);
/// From then on, nothing would wait for a build in another thread.
bool has_exit_begun();
/// For a thread that leaves builds to another, and may itself call `exit`.
void await_builds_when_thread_ends();

} // namespace clcoll::detail::runtime
