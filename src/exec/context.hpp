#pragma once

#include "runtime/engine.hpp"

namespace clcoll::detail {

// Each throws `UsageError`.
void check_options(const ContextOptions& options, std::size_t devices);
void require_one_device(const char* operation, const runtime::Engine& engine);

} // namespace clcoll::detail
