#pragma once
// A script's arrays as sections of the page, thinned to what a picture can show.

#include "array.hpp"
#include "journal.hpp"

#include <string>
#include <vector>

namespace clcoll::explore {

struct Plot {
    struct Series {
        std::string name;
        const Array* values;
    };
    std::string title, x_label, y_label;
    std::vector<Series> series;
    /// Where each element of a line lies, if not at its position.
    const Array* x = nullptr;
};

/// Lines if every array has one row, and otherwise pictures side by side.
Json plot_section(const Plot& plot);

} // namespace clcoll::explore
