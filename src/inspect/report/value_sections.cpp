// The sections that show values: those that were watched, and those of plots and images.

#include "codegen/spelling.hpp"
#include "inspect/report/sections.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>

namespace clcoll::detail::inspect {
namespace {

using nlohmann::json;

constexpr int lines_around = 3;

json tally_json(const Tally& tally) {
    json out;
    out["reached"] = tally.reached;
    out["nans"] = tally.nans;
    out["infinities"] = tally.infinities;
    out["firstNotFinite"] = tally.first_not_finite;
    return out;
}

/// Puts the values in order of element and step. A step is named by its position in a table, which has an axis for
/// each loop, and one more if an element reached the watch several times in one step. Where every element has every
/// step, the values are simply a matrix.
void write_samples(const Samples& run, json& out) {
    const auto place_of = [&](std::size_t k) { return std::span(run.places).subspan(k * run.width(), run.width()); };
    std::vector<std::size_t> order(run.values.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        const std::int64_t* first = run.places.data() + a * run.width();
        const std::int64_t* second = run.places.data() + b * run.width();
        return std::lexicographical_compare(first, first + run.width(), second, second + run.width());
    });

    std::map<std::vector<std::int64_t>, double> steps;
    std::vector<const double*> step_numbers;
    std::vector<double> elements;
    std::vector<double> starts;
    std::vector<double> values;
    std::vector<std::int64_t> step(run.width());
    bool has_repeats = false;
    for (std::size_t k = 0; k < order.size(); ++k) {
        const std::span<const std::int64_t> place = place_of(order[k]);
        const bool is_new_element = k == 0 || place[0] != place_of(order[k - 1])[0];
        const bool is_repeat = !is_new_element && std::equal(place.begin() + 1, place.end(), step.begin());
        has_repeats = has_repeats || is_repeat;
        std::copy(place.begin() + 1, place.end(), step.begin());
        step.back() = is_repeat ? step.back() + 1 : 0;
        if (is_new_element) {
            elements.push_back(static_cast<double>(place[0]));
            starts.push_back(static_cast<double>(k));
        }
        step_numbers.push_back(&steps[step]);
        values.push_back(run.values[order[k]]);
    }
    std::vector<std::vector<double>> axes(run.depth + (has_repeats ? 1 : 0));
    double next_number = 0;
    for (auto& [coordinates, number] : steps) {
        number = next_number++;
        for (std::size_t axis = 0; axis < axes.size(); ++axis)
            axes[axis].push_back(static_cast<double>(coordinates[axis]));
    }

    out["elements"] = packed_exactly(elements);
    out["values"] = packed_exactly(values);
    out["steps"] = json::array();
    for (const std::vector<double>& axis : axes) out["steps"].push_back(packed_exactly(axis));
    if (values.size() == elements.size() * steps.size()) return;
    std::vector<double> step_of(values.size());
    std::ranges::transform(step_numbers, step_of.begin(), [](const double* number) { return *number; });
    out["starts"] = packed_exactly(starts);
    out["stepOf"] = packed_exactly(step_of);
}

json run_json(const Samples& run, const timeline::Layout& layout) {
    json out = tally_json(run.tally);
    out["run"] = run.run;
    out["device"] = run.device ? layout.number_of(*run.device) : 0;
    out["type"] = codegen::scalar_name(run.type);
    out["loops"] = run.depth;
    out["first"] = run.first;
    out["count"] = run.count;
    out["columns"] = run.columns;
    out["whole"] = run.whole;
    out["isOfRank"] = run.is_of_rank;
    out["isTable"] = run.is_table;
    out["hasFailed"] = run.has_failed;
    out["isCutShort"] = run.is_cut_short;
    out["stride"] = run.sampling.stride;
    out["stepStride"] = run.sampling.step_stride;
    write_samples(run, out);
    return out;
}

json field_json(const Drawing& drawing, const DrawnField& field) {
    json out = tally_json(field.tally);
    out["type"] = codegen::scalar_name(field.type);
    out["min"] = field.whole.low;
    out["max"] = field.whole.high;
    out["mean"] = field.whole.mean();
    out["histogram"]["min"] = field.histogram.min;
    out["histogram"]["max"] = field.histogram.max;
    out["histogram"]["integer"] = field.histogram.is_integer;
    out["histogram"]["counts"] = field.histogram.counts;
    const auto each_block = [&](const auto& number_of) {
        std::vector<double> numbers(field.blocks.size());
        std::ranges::transform(field.blocks, numbers.begin(), number_of);
        return packed_exactly(numbers);
    };
    // A mean needs no more digits than the values had.
    const bool is_narrow = field.type == Type::f32 || ir::byte_size(field.type) <= 2;
    out["values"] = each_block([&](const Block& block) {
        const double value = drawing.is_image && block.worst != 0 ? block.worst : block.mean();
        return is_narrow ? static_cast<float>(value) : value;
    });
    if (drawing.is_image || drawing.step == 1) return out;
    out["low"] = each_block([](const Block& block) { return block.low; });
    out["high"] = each_block([](const Block& block) { return block.high; });
    out["worst"] = each_block([](const Block& block) { return block.worst; });
    return out;
}

} // namespace

json packed_exactly(const std::vector<double>& numbers) {
    const std::vector<float> narrow(numbers.begin(), numbers.end());
    const bool is_exact =
        std::ranges::equal(narrow, numbers, [](float a, double b) { return a == b || std::isnan(b); });
    return is_exact ? packed_numbers(narrow) : packed_numbers(numbers);
}

json excerpt(const std::string& file, int line) {
    json out;
    out["file"] = shortened(file);
    out["line"] = line;
    out["firstLine"] = std::max(line - lines_around, 1);
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(file, unreadable)) return out;
    std::ifstream in(file);
    std::string lines;
    std::string text;
    for (int number = 1; number <= line + lines_around && std::getline(in, text); ++number) {
        if (number >= line - lines_around) lines += shortened(text) + '\n';
    }
    out["text"] = lines;
    return out;
}

json watch_section(const Watched& watched, const timeline::Layout& layout) {
    json out = tally_json(watched.total);
    out["kind"] = "watch";
    out["title"] = watched.site.name;
    out["excerpt"] = excerpt(watched.site.file, watched.site.line);
    out["remarks"] = watched.remarks;
    out["runCount"] = watched.run_count;
    out["runStride"] = watched.run_stride;
    out["firstBadRun"] = watched.first_bad_run;
    out["runs"] = json::array();
    for (const Samples& run : watched.runs) out["runs"].push_back(run_json(run, layout));
    if (watched.plain) out["runs"].push_back(run_json(*watched.plain, layout));
    return out;
}

json drawing_section(const Drawing& drawing) {
    json out;
    out["kind"] = "collection";
    out["title"] = drawing.name;
    out["excerpt"] = excerpt(drawing.file, drawing.line);
    out["isImage"] = drawing.is_image;
    out["hasColour"] = drawing.has_colour;
    out["rows"] = drawing.rows;
    out["columns"] = drawing.columns;
    out["step"] = drawing.step;
    out["fieldCount"] = drawing.field_count;
    out["fields"] = json::array();
    for (const DrawnField& field : drawing.fields) out["fields"].push_back(field_json(drawing, field));
    return out;
}

} // namespace clcoll::detail::inspect
