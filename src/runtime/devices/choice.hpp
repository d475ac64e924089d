#pragma once

#include <clcoll/device.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace clcoll::detail::runtime {

/// The devices that match. If none does, throws UsageError, which calls the filter `subject`.
std::vector<Device> matches_of(const DeviceFilter& filter, const std::string& subject = "the filter");

/// The first of the highest rank. The list must not be empty.
Device best_of(const std::vector<Device>& devices);

/// The rule that ranks `winner` above `loser`, in words.
std::string_view why_preferred(const Device& winner, const Device& loser);

/// CLCOLL_DEVICE, or empty.
std::string wanted_device();

/// The devices that CLCOLL_DEVICE allows. Throws if there is none.
std::vector<Device> default_candidates();

Device default_device();

} // namespace clcoll::detail::runtime
