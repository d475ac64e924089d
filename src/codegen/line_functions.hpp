#pragma once
// The functions of a row kernel. skeletons/lines/lines.cl says how they are called.

#include "codegen/config.hpp"
#include "ir/kernel.hpp"

#include <string>

namespace clcoll::detail::codegen {

/// The costly values that one phase computes and a later one needs again. If the config has a table, they are kept for
/// each position.
ir::IdList kept_between_phases(const ir::Kernel& kernel);

std::string line_functions_text(const ir::Kernel& kernel, const Config& config, int lanes);

} // namespace clcoll::detail::codegen
