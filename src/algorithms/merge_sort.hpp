#pragma once

#include "algorithms/launcher.hpp"

namespace clcoll::detail::algorithms {

array::FiberList merge_sort(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::algorithms
