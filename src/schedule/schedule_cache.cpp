#include "schedule/schedule_cache.hpp"

#include "ir/memo.hpp"
#include "ir/scratch.hpp"

#include <algorithm>

namespace clcoll::detail::schedule {
namespace {

class ScheduleCache {
public:
    std::vector<Step> steps_for(std::vector<Step> consumers, const FiberTest& is_kept, std::size_t most_arguments) {
        outline(consumers, is_kept, most_arguments);
        if (const Schedule* known = memo_.find(); known != nullptr && known->fits(consumers)) return rebound(*known);
        Schedule made{{}, {}, fibers_, {}};
        std::size_t bytes = 0;
        for (const Step& consumer : consumers) {
            made.kernels.push_back(consumer.pass.kernel);
            made.constants.push_back(consumer.pass.constants);
            bytes += sizeof(Step) + 2 * consumer.pass.kernel.bytes();
        }
        std::vector<Step> steps = schedule(std::move(consumers), is_kept, most_arguments);
        made.steps = steps;
        memo_.keep(std::move(made), bytes);
        return steps;
    }

private:
    struct Schedule {
        /// Equal constants let two statements share an operation, so other values may merge in another way.
        bool fits(std::span<const Step> consumers) const {
            const auto is_same = [](const ir::SharedKernel& kernel, const Step& consumer) {
                return &*kernel == &*consumer.pass.kernel || kernel.key() == consumer.pass.kernel.key();
            };
            return std::ranges::equal(kernels, consumers, is_same) &&
                   std::ranges::equal(constants, consumers, {}, {},
                                      [](const Step& consumer) -> const auto& { return consumer.pass.constants; });
        }

        std::vector<ir::SharedKernel> kernels;
        std::vector<decltype(Pass::constants)> constants;
        /// They are gone, and only stand for their numbers in `steps`.
        std::vector<const array::Fiber*> fibers;
        std::vector<Step> steps;
    };

    void write(std::integral auto number) { memo_.write(static_cast<std::uint64_t>(number)); }

    void write_fiber(const array::Fiber* fiber, const FiberTest& is_kept) {
        const auto found = std::ranges::find(fibers_, fiber);
        write(found - fibers_.begin());
        if (found != fibers_.end()) return;
        fibers_.push_back(fiber);
        write(fiber->capacity);
        write(is_kept(fiber));
    }

    void outline(std::span<const Step> consumers, const FiberTest& is_kept, std::size_t most_arguments) {
        memo_.start();
        fibers_.clear();
        write(most_arguments);
        for (const Step& consumer : consumers) {
            const Pass& pass = consumer.pass;
            write(pass.kernel.hash());
            write(reinterpret_cast<std::uintptr_t>(consumer.engine));
            write(pass.bound);
            for (const std::int64_t extent : pass.grid.extents) write(extent);
            write(pass.grid.radius);
            write(pass.grid.cached_radius);
            for (const array::Input& input : pass.inputs) {
                write_fiber(input.fiber, is_kept);
                write(input.offset);
            }
            for (const Result& result : consumer.results) write_fiber(result.fiber, is_kept);
        }
    }

    std::vector<Step> rebound(const Schedule& known) const {
        const auto replace = [&](const array::Fiber*& fiber) {
            if (fiber == nullptr) return;
            fiber = fibers_[static_cast<std::size_t>(std::ranges::find(known.fibers, fiber) - known.fibers.begin())];
        };
        const auto replace_inputs = [&](Pass& pass) {
            for (array::Input& input : pass.inputs) replace(input.fiber);
        };
        std::vector<Step> steps = known.steps;
        for (Step& step : steps) {
            replace_inputs(step.pass);
            if (step.closing) replace_inputs(*step.closing);
            for (Result& result : step.results) {
                replace(result.fiber);
                replace(result.overwrites);
                std::ranges::for_each(result.sources, replace);
            }
        }
        return steps;
    }

    ir::Memo<Schedule> memo_;
    std::vector<const array::Fiber*> fibers_;
};

} // namespace

std::vector<Step> cached_schedule(std::vector<Step> consumers, const FiberTest& is_kept, std::size_t most_arguments) {
    // Scheduling one takes less than looking it up.
    if (consumers.size() == 1) return schedule(std::move(consumers), is_kept, most_arguments);
    return ir::Scratch<ScheduleCache>()->steps_for(std::move(consumers), is_kept, most_arguments);
}

} // namespace clcoll::detail::schedule
