#include "document.hpp"

#include "explore/viewer.hpp"

#include <algorithm>
#include <numeric>

namespace clcoll::explore {
namespace {

constexpr std::size_t max_document_bytes = 9'500'000, max_plot_bytes = 4'000'000, max_table_rows = 200;

/// In the page, where each `<` takes six.
std::size_t bytes_of(const Json& json) {
    const std::string text = detail::json_text(json);
    return text.size() + 5 * static_cast<std::size_t>(std::ranges::count(text, '<')) + 1;
}

/// Puts the groups in the order in which to keep them: those chosen, then those of the races that are named, then the
/// rest.
void rank_groups(Json& launch, const Settings& settings) {
    const auto rank = [&](const Json& group) {
        const auto index = group.at("index").get<std::uint64_t>();
        const auto chosen = std::ranges::find(settings.chosen_groups, index);
        const bool races =
            std::ranges::any_of(launch.at("races"), [&](const Json& race) { return race.at("group") == index; });
        return std::tuple(chosen - settings.chosen_groups.begin(), !races, index);
    };
    auto& groups = launch.at("groups").get_ref<Json::array_t&>();
    launch["recordedGroups"] = groups.size();
    std::sort(groups.begin(), groups.end(), [&](const Json& a, const Json& b) { return rank(a) < rank(b); });
}

/// Drops what is needed least from a launch of `bytes`, and returns its new size: the same if nothing more can go.
std::size_t shrink(Json& launch, std::size_t bytes) {
    Json& groups = launch.at("groups");
    if (groups.size() > 1) {
        bytes -= bytes_of(groups.back());
        groups.erase(groups.size() - 1);
        return bytes;
    }
    auto& steps = groups.front().at("steps").get_ref<Json::array_t&>();
    if (bytes_of(launch.at("overviews")) > bytes_of(groups)) {
        launch["overviews"] = Json::array();
        launch["lostOverviews"] = true;
    } else if (steps.size() > 1 && bytes_of(groups) > 20'000) {
        steps.resize(steps.size() / 2);
        std::erase_if(groups.front().at("snapshots").get_ref<Json::array_t&>(),
                      [&](const Json& snapshot) { return snapshot.at("step") >= steps.size(); });
    }
    return bytes_of(launch);
}

/// Shrinks the largest launch again and again, and drops the last ones only when none can shrink.
void fit(std::vector<Json>& launches, std::size_t room) {
    std::vector<std::size_t> sizes(launches.size());
    std::ranges::transform(launches, sizes.begin(), bytes_of);
    std::vector<std::size_t> shrinkable = sizes;
    while (std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}) > room) {
        const auto largest = static_cast<std::size_t>(std::ranges::max_element(shrinkable) - shrinkable.begin());
        if (shrinkable[largest] == 0) {
            launches.pop_back();
            sizes.pop_back();
            shrinkable.pop_back();
        } else {
            const std::size_t smaller = shrink(launches[largest], sizes[largest]);
            shrinkable[largest] = smaller < sizes[largest] ? smaller : 0;
            sizes[largest] = smaller;
        }
    }
}

Json launch_table(Findings& findings) {
    Json table{{"kind", "table"}, {"title", "Launches"}, {"rows", Json::array()}, {"notes", Json::array()}};
    table["columns"] = {"kernel", "global size", "local size", "launches", "recorded"};
    if (!findings.device.empty()) {
        table["columns"].push_back("milliseconds");
        table["notes"].push_back("Times are medians on " + findings.device + ", optimised and without annotations.");
    }
    if (findings.tallies.size() > max_table_rows) {
        table["notes"].push_back("These are the first " + std::to_string(max_table_rows) + " of " +
                                 std::to_string(findings.tallies.size()) + " kernels and sizes.");
        findings.tallies.resize(max_table_rows);
    }
    for (Tally& tally : findings.tallies) {
        Json& row = table["rows"].emplace_back(
            Json::array({tally.kernel, tally.global, tally.local, tally.launches, tally.recorded}));
        std::ranges::sort(tally.milliseconds);
        if (!tally.milliseconds.empty()) row.push_back(tally.milliseconds[tally.milliseconds.size() / 2]);
    }
    return table;
}

} // namespace

std::string page_of(const Options& options, Findings findings) {
    Json notes = Json::array(), sections = Json::array();
    const auto note_cut = [&](std::size_t kept, std::size_t count, const std::string& things) {
        if (kept == count) return;
        notes.push_back("To stay under 10 MB, this page has only the first " + std::to_string(kept) + " of " +
                        std::to_string(count) + " " + things + ".");
    };
    if (!findings.failure.empty())
        notes.push_back("The run failed after what is shown: " + findings.failure.substr(0, 2000));

    std::size_t plot_bytes = 0;
    for (Json& section : findings.sections) {
        plot_bytes += bytes_of(section);
        if (plot_bytes <= max_plot_bytes) sections.push_back(std::move(section));
    }
    note_cut(sections.size(), findings.sections.size(), "plots");
    if (!findings.tallies.empty()) sections.push_back(launch_table(findings));

    const std::size_t recorded = findings.launches.size();
    for (Json& launch : findings.launches) rank_groups(launch, options.settings);
    fit(findings.launches,
        max_document_bytes - std::min(bytes_of(sections) + bytes_of(findings.fault), max_document_bytes));
    note_cut(findings.launches.size(), recorded, "recorded launches");
    if (!findings.launches.empty()) {
        sections.insert(sections.begin(), Json{{"kind", "kernels"},
                                               {"title", "Inside the kernels"},
                                               {"warp", options.settings.warp},
                                               {"banks", options.settings.banks},
                                               {"launches", std::move(findings.launches)}});
    }
    if (!findings.fault.is_null()) sections.insert(sections.begin(), std::move(findings.fault));

    const Json document{{"title", fs::path(options.command.front()).filename().string()},
                        {"notes", std::move(notes)},
                        {"sections", std::move(sections)}};
    return detail::html_page(
        document, {{viewer::steps_js, viewer::addresses_js, viewer::local_js, viewer::global_js, viewer::branches_js,
                    viewer::watches_js, viewer::findings_js, viewer::kernels_js, viewer::pictures_js},
                   {viewer::explore_css}});
}

} // namespace clcoll::explore
