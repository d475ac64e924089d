#pragma once
// From a kernel's graph to its built program. A hit emits no text and chooses nothing anew.

#include "ir/shared_kernel.hpp"
#include "skeletons/tuning.hpp"

#include <string>

namespace clcoll::detail::skeletons {

runtime::Program& program_for(runtime::Engine& engine, const ir::SharedKernel& shared, bool is_guarded = false);
const Specialization& specialization_of(const runtime::Program& program);

/// The text that `program_for` would build.
std::string source_for(const runtime::Engine& engine, const ir::Kernel& kernel);

} // namespace clcoll::detail::skeletons
