#pragma once
// clcoll calls all its kernels `run`, so they are named here after their file in src/skeletons.

#include <string>
#include <string_view>

namespace clcoll::explore {

/// Such as "map_gpu". Empty for a handwritten kernel, or a skeleton that differs in the program's version of clcoll.
std::string skeleton_in(std::string_view source);

} // namespace clcoll::explore
