#include "schedule/schedule.hpp"

#include "ir/cost.hpp"
#include "schedule/demands.hpp"
#include "schedule/line_groups.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace clcoll::detail::schedule {
namespace {

/// A consumer is offered only to this many steps, which keeps the time to schedule in step with their number.
constexpr std::size_t most_candidates = 8;
constexpr std::size_t most_recomputations = 4;
constexpr std::size_t most_recomputed_operations = 32;

bool is_costly(const ir::Node& node) { return ir::cost_of(node.op).size > 1; }

class Scheduler {
public:
    Scheduler(std::vector<Step> consumers, const FiberTest& is_kept, std::size_t most_arguments)
        : consumers_(std::move(consumers)), is_kept_(is_kept), most_arguments_(most_arguments) {}

    std::vector<Step> run() {
        std::vector<Step> steps = has_nothing_to_fuse() ? as_it_is() : fused();
        choose_overwrites(steps);
        return steps;
    }

private:
    using Numbers = SmallVector<std::size_t, 4>;

    struct Use {
        std::optional<std::size_t> producer;
        Numbers readers;
    };

    struct Group {
        Demands demands;
        Numbers members;
    };

    /// As in most steps of an `iterate`.
    bool has_nothing_to_fuse() const {
        return consumers_.size() == 1 && !consumers_[0].results.empty() &&
               std::ranges::all_of(consumers_[0].results, is_kept_, &Result::fiber);
    }

    std::vector<Step> as_it_is() {
        consumers_[0].consumers = {0};
        return std::move(consumers_);
    }

    std::vector<Step> fused() {
        drop_unread();
        join_lines(consumers_, is_kept_, most_arguments_);
        find_uses();
        for (std::size_t k = 0; k < consumers_.size(); ++k) {
            if (is_live(k) && is_better_recomputed(k)) copy_into_readers(k);
        }
        place_all();
        std::vector<Step> steps;
        steps.reserve(groups_.size());
        for (std::size_t group = 0; group < groups_.size(); ++group) steps.push_back(step_of(group));
        return steps;
    }

    bool is_live(std::size_t k) const { return demands_[k].has_value(); }

    void drop_unread() {
        std::unordered_set<const array::Fiber*> read;
        for (std::size_t k = consumers_.size(); k-- > 0;) {
            Step& consumer = consumers_[k];
            const auto is_needed = [&](const Result& result) {
                return read.contains(result.fiber) || is_kept_(result.fiber);
            };
            consumer.consumers.clear();
            if (std::ranges::none_of(consumer.results, is_needed)) continue;
            consumer.consumers = {k};
            for (const array::Fiber* source : consumer.sources()) read.insert(source);
        }
        std::erase_if(consumers_, [](const Step& consumer) { return consumer.consumers.empty(); });
    }

    void find_uses() {
        for (std::size_t k = 0; k < consumers_.size(); ++k) {
            demands_.emplace_back(consumers_[k]);
            for (const Result& result : consumers_[k].results) uses_[result.fiber].producer = k;
            for (const array::Fiber* source : consumers_[k].sources()) uses_[source].readers.push_back(k);
        }
    }

    Numbers readers_of(std::size_t k) {
        Numbers readers;
        for (const Result& result : consumers_[k].results) {
            for (const std::size_t reader : uses_[result.fiber].readers) {
                if (is_live(reader)) readers.push_back(reader);
            }
        }
        std::ranges::sort(readers);
        readers.erase(std::ranges::unique(readers).begin(), readers.end());
        return readers;
    }

    /// For a map whose result nothing keeps: whether its readers should compute it themselves, as if it were a view.
    bool is_better_recomputed(std::size_t k) {
        const Step& map = consumers_[k];
        const Demands& demands = *demands_[k];
        if (!map.pass.kernel->has<ir::output::Arrays>() || demands.grid || demands.has_loops ||
            std::ranges::any_of(demands.outputs, is_kept_))
            return false;
        const Numbers readers = readers_of(k);
        const bool is_cheap = readers.size() <= most_recomputations &&
                              demands.operations <= most_recomputed_operations &&
                              demands.streams.size() <= 2 * demands.outputs.size() &&
                              std::ranges::none_of(map.pass.kernel->nodes, is_costly);
        const auto can_compute_it = [&](std::size_t reader) {
            const auto in_step = [&](const array::Fiber* output) {
                return reads_in_step(consumers_[reader].pass, output);
            };
            return demands.allow(*demands_[reader], most_arguments_) && std::ranges::all_of(demands.outputs, in_step);
        };
        return (readers.size() == 1 || is_cheap) && std::ranges::all_of(readers, can_compute_it);
    }

    void copy_into_readers(std::size_t k) {
        const FiberSet& outputs = demands_[k]->outputs;
        const FiberTest is_readers_own = [&](const array::Fiber* fiber) { return !contains(outputs, fiber); };
        for (const std::size_t reader : readers_of(k)) {
            consumers_[reader] = merge(std::array<const Step*, 2>{&consumers_[k], &consumers_[reader]}, is_readers_own);
            demands_[reader].emplace(consumers_[reader]);
            for (const array::Fiber* source : consumers_[k].sources()) uses_[source].readers.push_back(reader);
        }
        demands_[k].reset();
    }

    /// The first group that consumer `k` could join, given where its sources are computed.
    std::size_t earliest_group(std::size_t k) {
        std::size_t earliest = 0;
        for (const array::Fiber* source : consumers_[k].sources()) {
            const std::optional<std::size_t> producer = uses_[source].producer;
            if (!producer) continue;
            const std::size_t group = group_of_[*producer];
            // A loop cannot take the result of another loop from registers, since both would name their counters alike.
            const bool takes_registers = demands_[*producer]->stores && reads_in_step(consumers_[k].pass, source) &&
                                         !(demands_[k]->has_loops && groups_[group].demands.has_loops);
            earliest = std::max(earliest, takes_registers ? group : group + 1);
        }
        return earliest;
    }

    bool suits(const Demands& group, const Demands& joining) const {
        // Work that shares nothing saves only a launch, which is not worth a slower skeleton.
        const bool is_alike = !group.scans && group.grid == joining.grid && group.has_loops == joining.has_loops;
        return !joining.scans && (group.shared_with(joining) > 0 || is_alike) &&
               !(group.needs_order && joining.stores) && !(group.stores && joining.needs_order) &&
               group.allow(joining, most_arguments_);
    }

    /// Joins the group with which it shares the most reads, or starts one.
    void place(std::size_t k) {
        const Demands& demands = *demands_[k];
        const std::size_t earliest = earliest_group(k);
        const std::size_t first_recent = groups_.size() - std::min(groups_.size(), most_candidates);
        std::optional<std::size_t> best;
        for (std::size_t group = earliest; group < groups_.size(); group = std::max(group + 1, first_recent)) {
            const Demands& other = groups_[group].demands;
            if (suits(other, demands) &&
                (!best || other.shared_with(demands) > groups_[*best].demands.shared_with(demands)))
                best = group;
        }
        group_of_[k] = best.value_or(groups_.size());
        best ? groups_[*best].demands.add(demands) : groups_.push_back({demands, {}});
        groups_[group_of_[k]].members.push_back(k);
    }

    /// A consumer that no other reads can run at any later time, so it chooses when all the steps are known.
    void place_all() {
        group_of_.resize(consumers_.size());
        std::vector<std::size_t> unread;
        for (std::size_t k = 0; k < consumers_.size(); ++k) {
            if (is_live(k)) readers_of(k).empty() ? unread.push_back(k) : place(k);
        }
        // Those that are likeliest to start a step go first.
        std::ranges::stable_sort(unread, std::greater(),
                                 [&](std::size_t k) { return std::pair(earliest_group(k), demands_[k]->scans); });
        for (const std::size_t k : unread) place(k);
    }

    Step step_of(std::size_t group) {
        const FiberTest is_stored = [&](const array::Fiber* fiber) {
            const auto runs_elsewhere = [&](std::size_t reader) {
                return is_live(reader) && group_of_[reader] != group;
            };
            return is_kept_(fiber) || std::ranges::any_of(uses_[fiber].readers, runs_elsewhere);
        };
        auto& [demands, members] = groups_[group];
        if (members.size() == 1 && (demands.runs_alone || std::ranges::all_of(demands.outputs, is_stored)))
            return std::move(consumers_[members[0]]);
        std::ranges::sort(members);
        SmallVector<const Step*> steps;
        for (const std::size_t member : members) steps.push_back(&consumers_[member]);
        return merge(as_span(steps), is_stored);
    }

    /// A scan is left out: on a CPU, one thread may read another's block again.
    static bool may_overwrite(const Step& step, const array::Fiber& input) {
        return step.pass.kernel->has<ir::output::Arrays>() && input.capacity == step.pass.bound && input.capacity > 1 &&
               reads_in_step(step.pass, &input) &&
               (!step.closing || std::ranges::count(step.closing->inputs, &input, &array::Input::fiber) == 0);
    }

    void choose_overwrites(std::vector<Step>& steps) {
        uses_.clear();
        for (Step& step : steps | std::views::reverse) {
            const std::span<Result> outputs = as_span(step.results).first(step.pass.kernel->output_count());
            for (const array::Fiber* source : step.sources()) {
                const bool is_last_use = uses_.try_emplace(source).second && !is_kept_(source);
                if (!is_last_use || !may_overwrite(step, *source)) continue;
                const auto taker = std::ranges::find_if(outputs, [&](const Result& result) {
                    return result.overwrites == nullptr && result.fiber->type == source->type;
                });
                if (taker != outputs.end()) taker->overwrites = source;
            }
        }
    }

    std::vector<Step> consumers_;
    const FiberTest& is_kept_;
    std::size_t most_arguments_;
    /// By consumer. Empty once it is dropped.
    std::vector<std::optional<Demands>> demands_;
    std::vector<std::size_t> group_of_;
    std::unordered_map<const array::Fiber*, Use> uses_;
    std::vector<Group> groups_;
};

} // namespace

std::vector<Step> schedule(std::vector<Step> consumers, const FiberTest& is_kept, std::size_t most_arguments) {
    return Scheduler(std::move(consumers), is_kept, most_arguments).run();
}

} // namespace clcoll::detail::schedule
