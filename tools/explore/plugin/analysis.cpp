#include "analysis.hpp"

#include "local_contents.hpp"
#include "lockstep.hpp"
#include "memory_costs.hpp"
#include "oclgrind.hpp"
#include "packing.hpp"
#include "races.hpp"

#include <utility>

namespace clcoll::explore {
namespace {

/// The text of one group's steps, beyond which the rest are left out.
constexpr std::size_t max_group_bytes = 2'000'000;

/// One example for each pair of sites that race.
using RaceExamples = std::map<std::pair<int, int>, Json>;

class GroupAnalysis {
public:
    GroupAnalysis(const GroupTrace& trace, const Buffers& buffers, const Settings& settings, Sites& sites,
                  RaceExamples& examples)
        : trace_(trace), settings_(settings), sites_(sites), examples_(examples), contents_(trace, buffers) {}

    Json run() {
        const bool is_whole =
            replay_in_lockstep(trace_, sites_, [this](int site, std::span<const Lane> lanes) { visit(site, lanes); });
        mark_races(local_accesses_);
        mark_races(global_accesses_);
        return {{"index", trace_.index},
                {"isWhole", is_whole},
                {"stepCount", step_count_},
                {"steps", std::move(steps_)},
                {"snapshots", std::move(snapshots_)}};
    }

private:
    void visit(int site, std::span<const Lane> lanes) {
        const Event& event = *lanes.front().event;
        if (event.buffer.is_local && event.kind != Kind::read && event.kind != Kind::watch) contents_.write(lanes);
        if (event.kind == Kind::copy) return;

        Json step{{"site", site}};
        if (is_access(event.kind)) access(site, lanes, step);
        if (event.kind == Kind::decide) decide(sites_[site].totals, lanes);
        if (event.kind == Kind::barrier) barrier(event.value);
        if (event.kind == Kind::watch) watch(lanes, step);
        if (bytes_ < max_group_bytes) {
            step["runs"] = packed_runs(lanes);
            if (is_outside_watch(event)) step["unwatched"] = true;
            bytes_ += step.dump().size();
            steps_.push_back(std::move(step));
            for (const Event* array : std::exchange(to_snapshot_, {})) snapshot(*array);
        }
        to_snapshot_.clear();
        ++step_count_;
    }

    template <class Use>
    void for_each_warp(std::span<const Lane> lanes, const Use& use) const {
        while (!lanes.empty()) {
            const std::size_t warp = lanes.front().item / settings_.warp;
            std::size_t length = 1;
            while (length < lanes.size() && lanes[length].item / settings_.warp == warp) ++length;
            use(lanes.first(length));
            lanes = lanes.subspan(length);
        }
    }

    /// The lists of costs have an entry for each warp that takes part.
    void access(int site, std::span<const Lane> lanes, Json& step) {
        Totals& totals = sites_[site].totals;
        const bool is_local = lanes.front().event->buffer.is_local;
        for_each_warp(lanes, [&](std::span<const Lane> warp) {
            ++totals.warps;
            if (is_local) {
                const BankCost cost = bank_cost(warp, settings_);
                totals.slow_warps += cost.conflicts > 0 ? 1 : 0;
                totals.conflicts += cost.conflicts;
                totals.worst_ways = std::max(totals.worst_ways, cost.ways);
                step["ways"].push_back(cost.ways);
            } else {
                const SectorCost cost = sector_cost(warp);
                totals.slow_warps += cost.sectors > cost.needed ? 1 : 0;
                totals.sectors += cost.sectors;
                totals.needed_sectors += cost.needed;
                step["sectors"].push_back(cost.sectors);
                step["needed"].push_back(cost.needed);
            }
        });
        for (const Lane& lane : lanes)
            (is_local ? local_accesses_ : global_accesses_).push_back({lane, site, step_count_});
    }

    void decide(Totals& totals, std::span<const Lane> lanes) const {
        for_each_warp(lanes, [&](std::span<const Lane> warp) {
            bool diverges = false;
            for (const Lane& lane : warp) {
                ++totals.taken[lane.event->value];
                diverges = diverges || lane.event->value != warp.front().event->value;
            }
            ++totals.warps;
            totals.slow_warps += diverges ? 1 : 0;
        });
    }

    /// A barrier orders only the memory that it fences.
    void barrier(std::uint64_t fences) {
        if ((fences & CLK_LOCAL_MEM_FENCE) != 0) mark_races(local_accesses_);
        if ((fences & CLK_GLOBAL_MEM_FENCE) != 0) mark_races(global_accesses_);
        for (const auto& [buffer, array] : followed_) {
            if (array != nullptr) to_snapshot_.push_back(array);
        }
    }

    void watch(std::span<const Lane> lanes, Json& step) {
        const Event& event = *lanes.front().event;
        const Watch& watch = event.operation->watch;
        if (watch.is_array) {
            to_snapshot_.push_back(&event);
            if (watch.mode == WatchMode::start) followed_[event.buffer] = &event;
            if (watch.mode == WatchMode::end) followed_[event.buffer] = nullptr;
            return;
        }
        std::vector<double> values;
        for (const Lane& lane : lanes) {
            for (std::size_t k = 0; k < watch.components; ++k)
                values.push_back(watch.decode(&trace_.bytes[lane.event->data + k * watch.number_bytes]));
        }
        step["values"] = packed_values(values);
    }

    /// Whether an access is to an array that `@watch[start]` names, but does not cover here.
    bool is_outside_watch(const Event& event) const {
        const auto found = followed_.find(event.buffer);
        return is_access(event.kind) && found != followed_.end() && found->second == nullptr;
    }

    void snapshot(const Event& array) {
        Json& json = snapshots_.emplace_back(contents_.snapshot(array));
        json["step"] = step_count_;
        bytes_ += json.dump().size();
    }

    void mark_races(std::vector<Access>& accesses) {
        for (const auto& [access, rival] : find_races(accesses, trace_)) {
            ++sites_[access->site].totals.racing;
            if (access->step < steps_.size()) steps_[access->step]["racing"].push_back(access->lane.item);
            Json& example = examples_[std::minmax(access->site, rival->site)];
            if (!example.is_null()) continue;
            example = {{"group", trace_.index},
                       {"steps", {access->step, rival->step}},
                       {"byte", std::max(access->lane.event->value, rival->lane.event->value)},
                       {"sites", {access->site, rival->site}},
                       {"items", {access->lane.item, rival->lane.item}}};
        }
        accesses.clear();
    }

    /// Every array that the trace starts to watch, none of them yet followed.
    static std::map<Buffer, const Event*> arrays_started(const GroupTrace& trace) {
        std::map<Buffer, const Event*> arrays;
        for (const ItemTrace& item : trace.items) {
            for (const Event& event : item) {
                if (event.kind == Kind::watch && event.buffer.is_local &&
                    event.operation->watch.mode == WatchMode::start)
                    arrays[event.buffer] = nullptr;
            }
        }
        return arrays;
    }

    const GroupTrace& trace_;
    const Settings& settings_;
    Sites& sites_;
    RaceExamples& examples_;
    LocalContents contents_;
    /// Since the last barrier that fenced them.
    std::vector<Access> local_accesses_, global_accesses_;
    /// The `@watch[start]` that each array is under, or null.
    std::map<Buffer, const Event*> followed_ = arrays_started(trace_);
    std::vector<const Event*> to_snapshot_;
    Json steps_ = Json::array(), snapshots_ = Json::array();
    std::size_t step_count_ = 0, bytes_ = 0;
};

} // namespace

Json analyse(const std::vector<GroupTrace>& traces, const Code& code, const Buffers& buffers,
             const Settings& settings) {
    Sites sites(code);
    RaceExamples examples;
    Json groups = Json::array(), races = Json::array();
    for (const GroupTrace& trace : traces)
        groups.push_back(GroupAnalysis(trace, buffers, settings, sites, examples).run());
    for (auto& [pair, example] : examples) races.push_back(std::move(example));
    return {{"sites", sites.to_json(buffers)}, {"groups", std::move(groups)}, {"races", std::move(races)}};
}

} // namespace clcoll::explore
