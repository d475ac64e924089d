#pragma once
// How much of each array a device gets.

#include <clcoll/device.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace clcoll::detail::split {

/// Alike for devices that are.
std::string kind_of(const Device& device);
/// In bytes a second. Measured once, and kept in the disk cache.
double bandwidth_of(const Device& device);

/// They add up to 1. Without `weights` they are equal for devices of one kind, and else go by `bandwidths()`.
std::vector<double> choose_shares(std::vector<double> weights, std::span<const std::string> kinds,
                                  const std::function<std::vector<double>()>& bandwidths);

} // namespace clcoll::detail::split
