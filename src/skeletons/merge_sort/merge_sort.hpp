#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

array::FiberList merge_sort(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::skeletons
