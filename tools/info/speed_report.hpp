#pragma once

#include <iosfwd>

namespace clcoll::info {

/// Times a few primitives in the current context, with a line for each.
void report_speed(std::ostream& out);

} // namespace clcoll::info
