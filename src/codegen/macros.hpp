#pragma once

#include "codegen/form.hpp"
#include "codegen/signature.hpp"

#include <string>

namespace clcoll::detail::codegen {

/// The settings, and the lists that skeletons loop over; kernels/prelude.cl describes them.
std::string macros_text(const ir::Kernel& kernel, const Signature& signature, const Form& form);

} // namespace clcoll::detail::codegen
