#pragma once
// The users' own OpenCL C, inside a generated program.

#include "ir/node.hpp"

#include <span>
#include <string>

namespace clcoll::detail::codegen {

/// The function that an `external` node calls.
std::string handwritten_name(std::span<const ir::Node> nodes, const ir::Node& call);

/// Their definitions. They go first, where none of the generator's macros can reach them.
std::string handwritten_text(std::span<const ir::Node> nodes);

} // namespace clcoll::detail::codegen
