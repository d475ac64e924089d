#pragma once
// The compiled side of the algorithms over host memory.

#include <clcoll/detail/algorithms_core.hpp>

#include <cstdint>
#include <functional>
#include <span>

namespace clcoll::detail {

/// Runs `work`, unless there is no platform, the process is a child of fork(), or it needs a kernel that
/// `start_on_host` leaves to the background. It has then changed no output.
bool try_on_device(const std::function<void()>& work);

/// An inclusive scan of an unfiltered input. `init` may be null.
void scan_to_host(const NodePtr& input, const Operator& op, const NodePtr& init, const HostOutput& output);

/// The most elements that the current context can sort at once.
std::int64_t longest_sort(std::span<const Type> types);

[[noreturn]] void throw_output_too_short(const char* operation, std::int64_t n, std::int64_t room);

} // namespace clcoll::detail
