#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// One launch with PTX or for a short input, else two. Gives fibers of one element.
array::FiberList reduce(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::skeletons
