#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// Whether the device stays busy if no line is cut, and a row kernel can take them.
bool suit_line_kernel(const runtime::Engine& engine, const ir::LineSpace& space);

array::FiberList run_lines(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::skeletons
