#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

array::FiberPtr histogram(runtime::Engine& engine, const Job& job, std::int64_t bins);

} // namespace clcoll::detail::skeletons
