#pragma once
// Puts what Oclgrind found in the kernel's own terms.

#include "launch.hpp"

#include <string>

namespace clcoll::explore {

/// The journal's record of `message`, which must come from the thread that met the fault.
Json describe_fault(const Launch& launch, const std::string& message);

} // namespace clcoll::explore
