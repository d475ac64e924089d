#pragma once

#include "algorithms/launcher.hpp"

namespace clcoll::detail::algorithms {

void scan(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs);

} // namespace clcoll::detail::algorithms
