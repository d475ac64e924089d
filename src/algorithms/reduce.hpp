#pragma once

#include "algorithms/launcher.hpp"

namespace clcoll::detail::algorithms {

/// One launch for a short input, else two. Gives fibers of one element.
array::FiberList reduce(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::algorithms
