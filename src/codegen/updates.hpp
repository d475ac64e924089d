#pragma once

#include "codegen/config.hpp"
#include "codegen/signature.hpp"

#include <string>

namespace clcoll::detail::codegen {

/// The functions that a stage's atomic statements call, and the list `ACCUMULATORS`.
std::string updates_text(const ir::Kernel& kernel, const Signature& signature, const Config& config);

} // namespace clcoll::detail::codegen
