#pragma once

#include "codegen/config.hpp"
#include "codegen/signature.hpp"

#include <string>

namespace clcoll::detail::codegen {

/// The struct `Env` of everything a stage is given, and the holes `KERNEL_PARAMS` and `KERNEL_ENV` that fill it.
std::string environment_text(const ir::Kernel& kernel, const Signature& signature, const Config& config);

} // namespace clcoll::detail::codegen
