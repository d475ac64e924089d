#include "inspect/report/sections.hpp"
#include "report/scripts.hpp"

#include <clcoll/errors.hpp>
#include <clcoll/report.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace clcoll {
namespace detail::inspect {
namespace {

constexpr std::size_t most_page_bytes = 9'900'000;
/// Samples and blocks on one page. Most take 5 to 11 bytes there.
constexpr std::int64_t most_numbers_shown = 800'000;
constexpr std::size_t most_fields_each = 16;
constexpr std::size_t most_fields_drawn = 256;

void require_option(const char* name, std::int64_t value, std::int64_t most) {
    if (value >= 1 && value <= most) return;
    throw UsageError(std::string("Report: ") + name + " must be from 1 to " + std::to_string(most) + ", but is " +
                     std::to_string(value));
}

std::set<std::int64_t> devices_of(const std::vector<Watched>& watched) {
    std::set<std::int64_t> numbers;
    for (const Watched& one : watched) {
        for (const Samples& run : one.runs) numbers.insert(run.device->number);
    }
    return numbers;
}

/// Halves whatever is largest until all fits, so that small pictures stay whole.
void fit(std::vector<Watched>& watched, std::vector<Drawing>& drawings, std::int64_t most) {
    for (;;) {
        std::int64_t total = 0;
        Samples* run = largest_run(watched, total);
        Drawing* drawing = nullptr;
        for (Drawing& one : drawings) {
            total += one.size();
            const bool can_shrink = one.block_rows() * one.block_columns() > 1;
            if (can_shrink && (drawing == nullptr || one.size() > drawing->size())) drawing = &one;
        }
        const std::int64_t run_size = run != nullptr ? run->size() : 0;
        if (total <= most || (drawing == nullptr && run_size == 0)) return;
        drawing != nullptr && drawing->size() > run_size ? drawing->coarsen() : run->thin(run_size / 2);
    }
}

} // namespace
} // namespace detail::inspect

struct Report::State {
    std::string title;
    std::shared_ptr<detail::inspect::Recorder> recorder;
    detail::timeline::Recording timeline;
    std::vector<detail::inspect::Drawing> drawings = {};
    std::size_t fields_drawn = 0;
    std::int64_t drawings_left_out = 0;
};

Report::Report(std::string title, const ReportOptions& options) {
    using namespace detail::inspect;
    require_option("max_samples", options.max_samples, 1 << 24);
    require_option("max_events", options.max_events, 20'000);
    state_.reset(new State{std::move(title), std::make_shared<Recorder>(options.max_samples),
                           detail::timeline::Recording(options.max_events)});
    detail::inspect::open(state_->recorder);
}

Report::~Report() { close(); }

void Report::close() {
    detail::inspect::close(*state_->recorder);
    state_->timeline.stop();
}

void Report::draw(detail::NodePtr values, std::int64_t columns, const detail::Label& name) {
    using namespace detail::inspect;
    if (detail::current_tracer() != nullptr)
        detail::throw_trace_error("a Report cannot plot inside a function; write watch(\"name\", value) there");
    if (state_->fields_drawn == most_fields_drawn) {
        ++state_->drawings_left_out;
        return;
    }
    // Computing a view is the program's own work, and is listed as such.
    values = detail::store(std::move(values));
    const detail::timeline::ReportWork work("read " + field_name(name, 0, 1));
    Drawing drawing(values, columns, std::min(most_fields_each, most_fields_drawn - state_->fields_drawn));
    drawing.name = field_name(name, 0, 1);
    drawing.file = name.file;
    drawing.line = name.line;
    state_->fields_drawn += drawing.fields.size();
    state_->drawings.push_back(std::move(drawing));
    std::vector<Watched> none;
    fit(none, state_->drawings, most_numbers_shown);
}

void Report::save(const std::string& path) const {
    using namespace detail::inspect;
    std::vector<Watched> watched = state_->recorder->watched();
    const detail::timeline::Layout layout(state_->timeline.snapshot(), devices_of(watched));
    const nlohmann::json work = nlohmann::json::array({kernels_section(layout), timeline_section(layout)});
    std::vector<Drawing> drawings = state_->drawings;

    nlohmann::json document;
    document["title"] = shortened(state_->title);
    nlohmann::json& notes = document["notes"] = nlohmann::json::array();
    if (std::ranges::any_of(watched, [](const Watched& one) { return one.run_count > 0; })) {
        notes.push_back("Watched values come from evaluating each function once more. Their last bits may differ from "
                        "those that were used, the old values of atomics come in another order, and an operator's or "
                        "comparator's calls are those of a serial loop.");
    }
    if (state_->recorder->has_left_names_out())
        notes.push_back("Only the first " + std::to_string(Recorder::most_names) + " watched names are shown.");
    if (state_->drawings_left_out > 0) {
        notes.push_back("The last " + std::to_string(state_->drawings_left_out) +
                        " plots and images are left out, since a page shows at most " +
                        std::to_string(most_fields_drawn) + " fields.");
    }
    namespace scripts = detail::report_scripts;
    const detail::PageExtras extras{{scripts::common_js, scripts::collection_js, scripts::run_js,
                                     scripts::run_pictures_js, scripts::watch_js, scripts::kernels_js,
                                     scripts::timeline_js},
                                    {scripts::report_css}};
    std::string page;
    for (std::int64_t most = most_numbers_shown; most > 0 && (page.empty() || page.size() > most_page_bytes);
         most /= 2) {
        fit(watched, drawings, most);
        nlohmann::json& sections = document["sections"] = nlohmann::json::array();
        for (const Drawing& drawing : drawings) sections.push_back(drawing_section(drawing));
        for (const Watched& one : watched) sections.push_back(watch_section(one, layout));
        for (const nlohmann::json& section : work) sections.push_back(section);
        page = detail::html_page(document, extras);
    }

    std::ofstream out(path, std::ios::binary);
    if (out) (out << page).flush();
    if (!out) throw UsageError("Report::save: cannot write '" + path + "': " + std::strerror(errno));
}

} // namespace clcoll
