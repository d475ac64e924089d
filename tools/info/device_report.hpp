#pragma once

#include <iosfwd>

namespace clcoll::info {

void report_devices(std::ostream& out);

/// Names the default device and says why it is that, or says what to mend and returns false.
bool report_choice(std::ostream& out);
/// Tests and times each device that `CLCOLL_DEVICE` allows. Says whether all passed.
bool check_devices(std::ostream& out);

} // namespace clcoll::info
