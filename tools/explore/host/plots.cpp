#include "plots.hpp"

#include "pictures.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clcoll::explore {
namespace {

constexpr std::size_t max_points = 4096, max_side = 384;

std::size_t parts(std::size_t size, std::size_t part) { return (size + part - 1) / part; }

std::string channel_name(const Plot::Series& series, std::size_t channel) {
    return series.name + (series.values->type().channels > 1 ? ".s" + std::to_string(channel) : "");
}

/// A long line shows the mean and the range of each stretch, so that no spike or NaN is lost.
Json line_of(const Plot& plot, const Plot::Series& series, std::size_t channel) {
    const Array& array = *series.values;
    const std::size_t stretch = parts(array.width(), max_points);
    std::vector<double> x, y, low, high, marks;
    for (std::size_t first = 0; first < array.width(); first += stretch) {
        double sum = 0, count = 0, least = std::numeric_limits<double>::quiet_NaN(), greatest = least;
        const std::size_t end = std::min(first + stretch, array.width());
        for (std::size_t k = first; k < end; ++k) {
            const double value = as_double(array.get(k * array.type().channels + channel));
            if (!std::isfinite(value)) continue;
            sum += value;
            ++count;
            least = std::fmin(least, value);
            greatest = std::fmax(greatest, value);
        }
        x.push_back(plot.x != nullptr ? as_double(plot.x->get(first)) : static_cast<double>(first));
        y.push_back(count > 0 ? sum / count : least);
        low.push_back(least);
        high.push_back(greatest);
        if (count < static_cast<double>(end - first)) marks.push_back(x.back());
    }
    Json line{{"name", channel_name(series, channel)},
              {"x", detail::packed_numbers(x)},
              {"y", detail::packed_numbers(y)},
              {"marks", detail::packed_numbers(marks)}};
    if (stretch > 1) {
        line["low"] = detail::packed_numbers(low);
        line["high"] = detail::packed_numbers(high);
        line["bandName"] = "least to greatest of each " + std::to_string(stretch) + " elements";
    }
    return line;
}

/// With `in_colour`, each value is 0xRRGGBB, which a float holds exactly.
Json picture_of(const Plot::Series& series, std::size_t channel, bool in_colour) {
    const Array& array = *series.values;
    const std::size_t x_step = parts(array.width(), max_side), y_step = parts(array.height(), max_side);
    std::vector<float> values;
    for (std::size_t y = 0; y < array.height(); y += y_step) {
        for (std::size_t x = 0; x < array.width(); x += x_step) {
            const std::size_t at = (y * array.width() + x) * array.type().channels + channel;
            values.push_back(in_colour
                                 ? static_cast<float>(pixel_level(array, at) << 16 | pixel_level(array, at + 1) << 8 |
                                                      pixel_level(array, at + 2))
                                 : static_cast<float>(as_double(array.get(at))));
        }
    }
    return {{"caption", in_colour ? series.name : channel_name(series, channel)},
            {"inColour", in_colour},
            {"columns", parts(array.width(), x_step)},
            {"rows", parts(array.height(), y_step)},
            {"xStep", x_step},
            {"yStep", y_step},
            {"values", detail::packed_numbers(values)}};
}

/// Whether it has integers that a mantissa of so many bits may round.
bool exceeds(const Array& array, int bits) {
    for (std::size_t k = 0; !array.type().is_float && k < array.size(); ++k) {
        if (std::abs(as_double(array.get(k))) >= std::ldexp(1.0, bits)) return true;
    }
    return false;
}

} // namespace

Json plot_section(const Plot& plot) {
    const bool is_lines =
        std::ranges::all_of(plot.series, [](const Plot::Series& s) { return s.values->height() == 1; });
    Json section{{"kind", is_lines ? "plot" : "pictures"}, {"title", plot.title}};
    section["xLabel"] = !plot.x_label.empty() ? plot.x_label : is_lines && plot.x == nullptr ? "index" : "x";
    section["yLabel"] = !plot.y_label.empty() ? plot.y_label : is_lines ? "value" : "y";
    for (const Plot::Series& series : plot.series) {
        const Array& array = *series.values;
        if (plot.x != nullptr && (!is_lines || plot.x->size() != array.width())) {
            throw std::runtime_error("x has " + std::to_string(plot.x->size()) + " numbers, but '" + series.name +
                                     "' is not one row of as many");
        }
        const int bits = is_lines ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
        if (exceeds(array, bits))
            section["notes"].push_back("Integers of '" + series.name + "' beyond 2^" + std::to_string(bits) +
                                       " are rounded.");
        const bool in_colour = !is_lines && is_pixel(array.type()) && array.type().channels == 4;
        for (std::size_t channel = 0; channel < (in_colour ? 1 : array.type().channels); ++channel) {
            if (is_lines)
                section["series"].push_back(line_of(plot, series, channel));
            else
                section["pictures"].push_back(picture_of(series, channel, in_colour));
        }
    }
    return section;
}

} // namespace clcoll::explore
