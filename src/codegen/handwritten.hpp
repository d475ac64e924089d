#pragma once
// The users' own OpenCL C, inside a generated program.

#include "ir/node.hpp"

#include <span>
#include <string>
#include <vector>

namespace clcoll::detail::codegen {

/// The function that an `external` node calls.
std::string handwritten_name(std::span<const ir::Node> nodes, const ir::Node& call);

/// Their definitions, each with its body's first line on its own first line.
std::vector<std::string> handwritten_functions(std::span<const ir::Node> nodes);

} // namespace clcoll::detail::codegen
