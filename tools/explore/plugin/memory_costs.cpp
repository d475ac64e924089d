#include "memory_costs.hpp"

#include <algorithm>

namespace clcoll::explore {
namespace {

constexpr std::uint64_t bank_bytes = 4, sector_bytes = 32;

/// The aligned units of `unit` bytes that the lanes touch, with repeats.
std::vector<std::uint64_t> units_touched(std::span<const Lane> lanes, std::uint64_t unit) {
    std::vector<std::uint64_t> units;
    for (const auto& [item, event] : lanes) {
        for (std::uint64_t k = event->value / unit; k * unit < event->value + event->size; ++k) units.push_back(k);
    }
    return units;
}

std::vector<std::uint64_t> distinct(std::vector<std::uint64_t> units) {
    std::sort(units.begin(), units.end());
    units.erase(std::unique(units.begin(), units.end()), units.end());
    return units;
}

} // namespace

BankCost bank_cost(std::span<const Lane> warp, const Settings& settings) {
    const Event& first = *warp.front().event;
    const std::uint64_t words_each = std::max<std::uint64_t>(1, (first.size + bank_bytes - 1) / bank_bytes);
    const std::uint64_t part_lanes = std::max<std::uint64_t>(1, settings.banks / words_each);
    // A struct that is larger than all the banks needs several turns in any case.
    const std::uint64_t least_turns = (words_each + settings.banks - 1) / settings.banks;
    const auto part_of = [&](const Lane& lane) { return lane.item % settings.warp / part_lanes; };

    BankCost cost;
    while (!warp.empty()) {
        std::size_t length = 1;
        while (length < warp.size() && part_of(warp[length]) == part_of(warp.front())) ++length;
        std::vector<std::uint64_t> words = units_touched(warp.first(length), bank_bytes);
        if (first.kind != Kind::atomic) words = distinct(std::move(words));
        std::vector<std::uint64_t> turns(settings.banks);
        for (const std::uint64_t word : words) ++turns[word % settings.banks];
        const std::uint64_t extra = std::max(*std::max_element(turns.begin(), turns.end()), least_turns) - least_turns;
        cost.ways = std::max(cost.ways, extra + 1);
        cost.conflicts += extra;
        warp = warp.subspan(length);
    }
    return cost;
}

SectorCost sector_cost(std::span<const Lane> warp) {
    return {distinct(units_touched(warp, sector_bytes)).size(),
            (distinct(units_touched(warp, 1)).size() + sector_bytes - 1) / sector_bytes};
}

} // namespace clcoll::explore
