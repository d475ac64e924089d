#pragma once
// Which peers this build has, and which of them suit a device.

#include "harness/report.hpp"
#include "libraries/library.hpp"

namespace bench {

/// The names that `--peers` takes, built or not.
std::vector<std::string> peer_names();

/// The wanted peers that can run on `device`. Says on `notes` why any other is left out.
Libraries make_peers(const std::vector<std::string>& wanted, const DeviceDescription& device, std::ostream& notes);

} // namespace bench
