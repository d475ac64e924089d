#pragma once
// OpenCL C has no namespaces, and one program may hold the texts of several kernels.

#include <string>
#include <string_view>

namespace clcoll::detail::runtime {

/// Gives every function, type and table of `text` the suffix, and ends all its macros with it. Their declarations must
/// start a line, and a macro that declares one must be named `DEFINE_...` and take the name first.
std::string scoped_text(std::string_view text, std::string_view suffix);

} // namespace clcoll::detail::runtime
