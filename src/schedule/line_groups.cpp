#include "schedule/line_groups.hpp"

#include "schedule/demands.hpp"
#include "schedule/line_merge.hpp"

#include <algorithm>
#include <iterator>

namespace clcoll::detail::schedule {
namespace {

/// The consumers of a schedule, as they stand to the row kernel around one fold.
class LineGroup {
public:
    /// It takes what follows from the fold, and if it can the consumers that give the `wanted` fibers.
    LineGroup(std::vector<Step>& consumers, const Step& fold, const FiberSet& wanted, std::size_t most_arguments)
        : fold_(fold), space_(fold.pass.kernel->line_space(fold.pass.grid)), most_arguments_(most_arguments) {
        for (Step& consumer : consumers) {
            const bool is_input = std::ranges::any_of(
                consumer.results, [&](const Result& result) { return contains(wanted, result.fiber); });
            place(consumer, is_input || &consumer == &fold);
        }
    }

    /// Zero if the fold itself is left out.
    std::size_t size() const {
        return std::ranges::count(members_, &fold_, &LineMember::step) > 0 ? members_.size() : 0;
    }

    FiberSet sources() const {
        FiberSet all;
        for (const LineMember& member : members_) {
            for (const array::Fiber* source : member.step->sources()) add_once(all, source);
        }
        return all;
    }

    /// Takes the consumers.
    std::vector<Step> joined(const FiberTest& is_kept) {
        const FiberTest is_stored = [&](const array::Fiber* fiber) {
            return is_kept(fiber) ||
                   std::ranges::any_of(after_, [&](const Step* step) { return contains(step->sources(), fiber); });
        };
        Step kernel = merge_lines(as_span(members_), space_, is_stored);
        std::vector<Step> steps;
        for (Step* step : before_) steps.push_back(std::move(*step));
        steps.push_back(std::move(kernel));
        for (Step* step : after_) steps.push_back(std::move(*step));
        return steps;
    }

private:
    const LineMember* producer_of(const array::Fiber* fiber) const {
        const auto found = std::ranges::find_if(members_, [&](const LineMember& member) {
            return std::ranges::count(member.step->results, fiber, &Result::fiber) > 0;
        });
        return found != members_.end() ? &*found : nullptr;
    }

    bool can_join(const LineMember& member, const FiberSet& sources) const {
        return std::ranges::all_of(sources, [&](const array::Fiber* source) {
            const LineMember* const producer = producer_of(source);
            if (producer == nullptr) return !contains(later_results_, source);
            // A result has only one status of its own.
            return !producer->step->results[0].status &&
                   member.can_take(source, producer->role != LineMember::Role::map_of_positions);
        });
    }

    void place(Step& consumer, bool is_wanted) {
        const FiberSet sources = consumer.sources();
        const bool follows = std::ranges::any_of(sources, [this](const array::Fiber* source) {
            return producer_of(source) != nullptr || contains(later_results_, source);
        });
        const std::optional<LineMember> member = LineMember::of(consumer, space_);
        if (member && consumer.engine == fold_.engine && can_join(*member, sources)) {
            const Demands own(consumer);
            const bool shares_reads =
                member->role == LineMember::Role::fold && demands_ && demands_->shared_with(own) > 0;
            if ((is_wanted || follows || shares_reads) &&
                (!demands_ || demands_->have_room_for(own, most_arguments_))) {
                demands_ ? demands_->add(own) : void(demands_.emplace(own));
                return members_.push_back(*member);
            }
        }
        (follows ? after_ : before_).push_back(&consumer);
        for (const Result& result : consumer.results) {
            if (follows) later_results_.push_back(result.fiber);
        }
    }

    const Step& fold_;
    ir::LineSpace space_;
    std::size_t most_arguments_;
    SmallVector<LineMember> members_;
    std::optional<Demands> demands_;
    SmallVector<Step*> before_;
    /// Those that need a result of the kernel, and their own results.
    SmallVector<Step*> after_;
    FiberSet later_results_;
};

/// Whether it has changed the consumers.
bool join_around(std::vector<Step>& consumers, const Step& fold, const FiberTest& is_kept, std::size_t most_arguments) {
    std::optional<LineGroup> best(std::in_place, consumers, fold, FiberSet{}, most_arguments);
    for (;;) {
        LineGroup wider(consumers, fold, best->sources(), most_arguments);
        if (wider.size() <= best->size()) break;
        best.emplace(std::move(wider));
    }
    if (best->size() < 2) return false;
    consumers = best->joined(is_kept);
    return true;
}

} // namespace

void join_lines(std::vector<Step>& consumers, const FiberTest& is_kept, std::size_t most_arguments) {
    for (std::size_t k = 0; k < consumers.size();) {
        const bool is_fold = consumers[k].pass.kernel->has<ir::output::AxisReduction>();
        k = is_fold && join_around(consumers, consumers[k], is_kept, most_arguments) ? 0 : k + 1;
    }
}

} // namespace clcoll::detail::schedule
