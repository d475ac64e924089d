#pragma once
// The functions of a stage, which its skeleton calls.

#include "codegen/config.hpp"
#include "codegen/signature.hpp"

#include <string>

namespace clcoll::detail::codegen {

/// The scalar form if `lanes` is 1.
std::string functions_text(const ir::Kernel& kernel, const Signature& signature, const Config& config, int lanes);

/// How a stage's functions spell a leaf.
std::string stage_leaf(const ir::Node& node);

} // namespace clcoll::detail::codegen
