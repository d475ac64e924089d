#pragma once
// The sections of a report's page, as the scripts in sections/ read them.

#include "inspect/report/drawing.hpp"
#include "inspect/watching/recorder.hpp"
#include "page/page.hpp"
#include "timeline/layout.hpp"

namespace clcoll::detail::inspect {

nlohmann::json watch_section(const Watched& watched, const timeline::Layout& layout);
nlohmann::json drawing_section(const Drawing& drawing);
/// The kernels that were launched, each with its plan and source.
nlohmann::json kernels_section(const timeline::Layout& layout);
nlohmann::json timeline_section(const timeline::Layout& layout);

/// As floats if that loses nothing.
nlohmann::json packed_exactly(const std::vector<double>& numbers);
/// A line of the user's program, with those around it if the file can be read.
nlohmann::json excerpt(const std::string& file, int line);

} // namespace clcoll::detail::inspect
