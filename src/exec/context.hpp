#pragma once

#include "runtime/engine.hpp"

#include <clcoll/context.hpp>

namespace clcoll::detail {

/// `Context::current()`, or null if that would have to start OpenCL.
const Context* context_in_use();
/// Whether `CLCOLL_REQUIRE_DEVICE` or the context asks for it. The context may be null.
bool requires_device(const Context* context);

// Each throws `UsageError`.
void check_options(const ContextOptions& options, std::size_t devices);
void require_one_device(const char* operation, const runtime::Engine& engine);

} // namespace clcoll::detail
