#pragma once
// Graphs to OpenCL C. Text out, no device.

#include "codegen/config.hpp"
#include "ir/kernel.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace clcoll::detail::codegen {

/// A whole program: the stage's functions, followed by the skeleton that calls them.
std::string kernel_source(const ir::Kernel& kernel, const Config& config, std::string_view skeleton);

/// The kernel's values as one function of its params, for people to read.
std::string function_source(const ir::Kernel& kernel, std::span<const Type> params,
                            std::span<const std::uint64_t> constants);

} // namespace clcoll::detail::codegen
