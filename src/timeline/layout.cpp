#include "timeline/layout.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace clcoll::detail::timeline {
namespace {

/// A viewer cannot hang an arrow on a span of no length.
constexpr std::int64_t shortest_nanoseconds = 4;

std::string row_name(const Span& span) {
    if (!span.device) return "thread " + std::to_string(span.row + 1);
    if (span.row < upload_row) return "queue " + std::to_string(span.row + 1);
    return span.row == upload_row ? "uploads" : "downloads";
}

} // namespace

std::string Layout::Bar::title() const {
    return span.kernel ? span.name + " (kernel " + std::to_string(span.kernel->number) + ")" : span.name;
}

std::int64_t Layout::number_of(const Device& device) const {
    return std::distance(devices.begin(), devices.upper_bound(device.number));
}

Layout::Layout(Snapshot recorded, std::set<std::int64_t> others)
    : snapshot(std::move(recorded)), devices(std::move(others)), origins(find_origins(snapshot)) {
    const auto end_of = [](const Span& span) { return std::max(span.end, span.start + shortest_nanoseconds); };
    const auto microseconds = [](std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; };
    std::map<std::pair<std::int64_t, int>, std::multimap<std::int64_t, std::size_t>> by_row;
    for (const auto& span : snapshot.spans) {
        if (span->device) devices.insert(span->device->number);
        by_row[{span->device ? span->device->number : 0, span->row}].emplace(span->start, bars.size());
        Bar bar{*span,
                origins[span->stack.get()],
                0,
                microseconds(span->start - snapshot.start),
                microseconds(end_of(*span) - span->start),
                {}};
        for (const std::uint64_t id : span->after) {
            const auto found =
                std::ranges::lower_bound(snapshot.spans, id, {}, [](const auto& one) { return one->id; });
            if (found != snapshot.spans.end() && (*found)->id == id)
                bar.after.push_back(static_cast<std::size_t>(found - snapshot.spans.begin()));
        }
        bars.push_back(std::move(bar));
    }
    // Several threads may transfer at once, and each then gets a lane of the row.
    for (const auto& [key, members] : by_row) {
        const std::size_t first_lane = rows.size();
        std::vector<std::int64_t> lane_ends;
        for (const auto& [start, position] : members) {
            const Span& span = bars[position].span;
            std::size_t lane = 0;
            while (lane < lane_ends.size() && lane_ends[lane] > start) ++lane;
            if (lane == lane_ends.size()) {
                lane_ends.emplace_back();
                rows.push_back({span.device.get(), row_name(span)});
                if (lane > 0) rows.back().name += " (" + std::to_string(lane + 1) + ")";
            }
            lane_ends[lane] = span.end;
            bars[position].row = first_lane + lane;
        }
    }
}

} // namespace clcoll::detail::timeline
