// The sections that show work: the kernels, and the timeline.

#include "inspect/report/sections.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace clcoll::detail::inspect {
namespace {

using nlohmann::json;
using Bar = timeline::Layout::Bar;

constexpr std::size_t most_kernels_listed = 200;
constexpr std::size_t most_source_bytes = 1'500'000;

/// Gives each distinct text one place in a list.
class TextTable {
public:
    double place_of(const std::string& text) {
        const auto [found, is_new] = places_.try_emplace(shortened(text), texts.size());
        if (is_new) texts.push_back(found->first);
        return static_cast<double>(found->second);
    }

    std::vector<std::string> texts;

private:
    std::map<std::string, std::size_t> places_;
};

/// The launches of one kernel from one line, under one name. A kernel may take several steps of a sort or a reduction.
struct KernelUse {
    const Bar* first = nullptr;
    std::int64_t launches = 0;
    double microseconds = 0;
    double bytes = 0;
    /// Of the launches whose bytes are known.
    double moving_microseconds = 0;
};

std::vector<KernelUse> kernel_uses(const timeline::Layout& layout) {
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    std::vector<KernelUse> uses;
    for (const Bar& bar : layout.bars) {
        if (bar.span.kind != timeline::Kind::launch) continue;
        const auto [found, is_new] = places.try_emplace({bar.title(), bar.origin.text()}, uses.size());
        KernelUse& use = is_new ? uses.emplace_back(KernelUse{&bar}) : uses[found->second];
        ++use.launches;
        use.microseconds += bar.duration;
        use.bytes += static_cast<double>(bar.span.bytes);
        if (bar.span.bytes > 0) use.moving_microseconds += bar.duration;
    }
    std::ranges::stable_sort(uses, std::greater<>(), &KernelUse::microseconds);
    return uses;
}

} // namespace

json kernels_section(const timeline::Layout& layout) {
    json out;
    out["kind"] = "kernels";
    out["title"] = "Kernels";
    std::vector<KernelUse> uses = kernel_uses(layout);
    out["count"] = uses.size();
    uses.resize(std::min(uses.size(), most_kernels_listed));
    out["uses"] = json::array();
    json& sources = out["sources"] = json::object();
    std::size_t source_bytes = 0;
    for (const KernelUse& use : uses) {
        const Bar& bar = *use.first;
        const std::string number = std::to_string(bar.span.kernel->number);
        json one;
        one["title"] = shortened(bar.title());
        one["kernel"] = number;
        one["plan"] = bar.span.plan;
        one["launches"] = use.launches;
        one["microseconds"] = use.microseconds;
        if (use.bytes > 0) one["rate"] = use.bytes / use.moving_microseconds / 1000;
        one["origin"] = shortened(bar.origin.text());
        if (!bar.origin.file.empty()) one["excerpt"] = excerpt(bar.origin.file, bar.origin.line);
        out["uses"].push_back(std::move(one));

        // As the page will have it, where one character can become six.
        const std::string text = json_text(bar.span.kernel->source);
        const std::size_t bytes = text.size() + 5 * static_cast<std::size_t>(std::ranges::count(text, '<'));
        if (sources.contains(number) || source_bytes + bytes > most_source_bytes) continue;
        sources[number] = bar.span.kernel->source;
        source_bytes += bytes;
    }
    return out;
}

json timeline_section(const timeline::Layout& layout) {
    json out;
    out["kind"] = "timeline";
    out["title"] = "Timeline";
    out["dropped"] = layout.snapshot.dropped;
    std::vector<std::string> rows;
    std::map<std::string, std::string> devices;
    for (const timeline::Layout::Track& row : layout.rows) {
        const std::string owner =
            row.device != nullptr ? "device " + std::to_string(layout.number_of(*row.device)) : "host";
        rows.push_back(owner + ", " + row.name);
        if (row.device != nullptr) devices[owner] = shortened(row.device->name);
    }
    out["rows"] = rows;
    out["devices"] = devices;

    // By column, which takes a third of the room.
    TextTable table;
    const auto column = [&](const char* name, const std::function<double(const Bar&)>& number_of) {
        std::vector<double> numbers(layout.bars.size());
        std::ranges::transform(layout.bars, numbers.begin(), number_of);
        out["events"][name] = packed_exactly(numbers);
    };
    column("title", [&](const Bar& bar) { return table.place_of(bar.title()); });
    column("kind", [&](const Bar& bar) { return table.place_of(std::string(name_of(bar.span.kind))); });
    column("origin", [&](const Bar& bar) { return table.place_of(bar.origin.text()); });
    column("row", [](const Bar& bar) { return static_cast<double>(bar.row); });
    column("start", [](const Bar& bar) { return bar.start; });
    column("duration", [](const Bar& bar) { return bar.duration; });
    column("bytes", [](const Bar& bar) { return static_cast<double>(bar.span.bytes); });
    column("kernel", [](const Bar& bar) { return bar.span.kernel ? static_cast<double>(bar.span.kernel->number) : 0; });
    column("isEstimated", [](const Bar& bar) { return bar.span.is_estimated; });
    out["texts"] = table.texts;
    out["lacksLines"] = std::ranges::all_of(layout.bars, [](const Bar& bar) { return bar.origin.file.empty(); });

    std::vector<double> arrows;
    for (std::size_t to = 0; to < layout.bars.size(); ++to) {
        for (const std::size_t from : layout.bars[to].after)
            arrows.insert(arrows.end(), {static_cast<double>(from), static_cast<double>(to)});
    }
    out["arrows"] = packed_exactly(arrows);
    return out;
}

} // namespace clcoll::detail::inspect
