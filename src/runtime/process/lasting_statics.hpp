#pragma once

namespace clcoll::detail::runtime {

/// Whether the drivers' statics will outlive the program's. They do not if clcoll was loaded with `dlopen`, or if the
/// program links LLVM.
bool have_drivers_lasting_statics();

} // namespace clcoll::detail::runtime
