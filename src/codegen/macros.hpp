#pragma once

#include "codegen/config.hpp"
#include "codegen/signature.hpp"

#include <string>

namespace clcoll::detail::codegen {

/// The settings, and the lists that skeletons loop over; codegen/text/prelude.cl describes them.
std::string macros_text(const ir::Kernel& kernel, const Signature& signature, const Config& config);

} // namespace clcoll::detail::codegen
