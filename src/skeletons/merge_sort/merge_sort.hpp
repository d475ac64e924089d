#pragma once

#include "skeletons/launcher.hpp"

namespace clcoll::detail::skeletons {

array::FiberList merge_sort(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::skeletons
