#pragma once
// From a kernel's graph to its built program. A hit emits no text and chooses nothing anew.

#include "algorithms/tuning.hpp"

#include <string>

namespace clcoll::detail::algorithms {

runtime::Program& program_for(runtime::Engine& engine, const ir::Kernel& kernel);
const Layout& layout_of(const runtime::Program& program);

/// The text that `program_for` would build.
std::string source_for(const runtime::Engine& engine, const ir::Kernel& kernel);

} // namespace clcoll::detail::algorithms
