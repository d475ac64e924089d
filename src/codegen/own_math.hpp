#pragma once
// The functions of the folder `math`, which stand in for those of a driver.

#include "codegen/config.hpp"
#include "ir/node.hpp"

#include <span>
#include <string>

namespace clcoll::detail::codegen {

/// Whether a call of `op` goes to `TYPE_NAME`, such as `float16_exp`.
bool calls_own_math(const Config& config, Op op);

/// Defines what `nodes` call, for scalars and for the config's vectors.
std::string own_math_text(std::span<const ir::Node> nodes, const Config& config);

} // namespace clcoll::detail::codegen
