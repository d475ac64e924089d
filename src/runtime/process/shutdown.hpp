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

} // namespace clcoll::detail::runtime
