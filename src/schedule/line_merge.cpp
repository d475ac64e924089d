#include "schedule/line_merge.hpp"

#include "ir/division.hpp"
#include "schedule/demands.hpp"
#include "schedule/splicer.hpp"

#include <algorithm>
#include <bit>

namespace clcoll::detail::schedule {
namespace {

using Role = LineMember::Role;

bool is_same_work(const Pass& a, const Pass& b) {
    const auto is_same_input = [](const array::Input& x, const array::Input& y) {
        return x.fiber == y.fiber && x.offset == y.offset;
    };
    return a.kernel.key() == b.kernel.key() && a.constants == b.constants &&
           std::ranges::equal(a.inputs, b.inputs, is_same_input);
}

class LineMerger {
public:
    explicit LineMerger(const ir::LineSpace& space) : space_(space) {
        lines_.is_of_rows = space.inner == 1;
        lines_.size = ir::output::LineSize::of(space.n, lines_.is_of_rows);
        step_.pass.bound = space.lines() * space.n;
        step_.pass.grid.extents =
            lines_.is_of_rows ? Extents{1, 1, space.outer, space.n} : Extents{1, space.outer, space.n, space.inner};
        kernel_.length = graph_.constant(step_.pass.bound);
    }

    void add(const LineMember& member) {
        const Step& step = *member.step;
        Splicer::adopt(step, step_, kernel_);
        const std::optional<std::size_t> status =
            step.results[0].status ? std::optional(status_count_++) : std::nullopt;
        const std::uint8_t phase = phase_for(step);
        const bool is_fold = member.role == Role::fold;
        const std::size_t first_field = is_fold ? add_fold(member, phase, status.value_or(0)) : 0;
        const Splicer::Places places = splicer_.copy(step.pass, first_field, status.value_or(0), [&](ir::Node& node) {
            if (node.op == Op::param) node.tag = 1; // The totals are the third accumulator.
            return substitute(member, node);
        });
        for (std::size_t k = 0; k < step.results.size(); ++k) {
            splicer_.provide(splicer_.output_for(step.results[k], status, places[step.pass.kernel->results()[k]]));
            known_.push_back(
                {static_cast<std::uint8_t>(phase + (is_fold ? 1 : 0)), member.role != Role::map_of_positions});
        }
    }

    Step finish(const FiberTest& is_stored) {
        for (const bool is_of_lines : {false, true}) {
            if (is_of_lines) lines_.position_results = lines_.results.size();
            for (std::size_t k = 0; k < known_.size(); ++k) {
                const Splicer::Output& output = splicer_.provided()[k];
                if (known_[k].is_of_lines != is_of_lines || !is_stored(output.result.fiber)) continue;
                lines_.results.push_back(output.value);
                step_.results.push_back(output.result);
            }
        }
        kernel_.outputs.emplace_back(std::move(lines_));
        splicer_.extract(kernel_, step_.pass);
        return std::move(step_);
    }

private:
    using Extents = std::array<std::int64_t, ir::grid_axes>;

    struct Known {
        /// The first that can use it.
        std::uint8_t phase;
        bool is_of_lines;
    };

    struct Fold {
        const Pass* pass;
        std::size_t first_field;
    };

    std::uint8_t phase_for(const Step& step) const {
        const FiberSet sources = step.sources();
        std::uint8_t phase = 0;
        for (std::size_t k = 0; k < known_.size(); ++k) {
            if (contains(sources, splicer_.provided()[k].result.fiber)) phase = std::max(phase, known_[k].phase);
        }
        return phase;
    }

    /// Gives its first field. A fold that is asked for twice, as the mean is beside a variance, is done once.
    std::size_t add_fold(const LineMember& member, std::uint8_t phase, std::size_t status) {
        const Pass& pass = member.step->pass;
        const auto same =
            std::ranges::find_if(folds_, [&](const Fold& fold) { return is_same_work(*fold.pass, pass); });
        if (same != folds_.end() && !member.step->results[0].status) return same->first_field;
        const std::size_t first_field = lines_.monoid.terms.size();
        const Splicer::Places places =
            splicer_.copy(pass, first_field, status, [&](ir::Node& node) { return substitute(member, node); });
        Splicer::append(lines_.monoid, *pass.kernel->monoid(), places);
        lines_.phases.resize(lines_.monoid.terms.size(), phase);
        folds_.push_back({&pass, first_field});
        return first_field;
    }

    ir::Id axis(ir::Id number) { return graph_.leaf(Op::axis, Type::i64, number); }
    ir::Id outer() { return axis(lines_.is_of_rows ? 2 : 1); }
    ir::Id inner() { return lines_.is_of_rows ? graph_.literal(std::int64_t{0}) : axis(3); }

    ir::Id line_number() {
        if (lines_.is_of_rows) return outer();
        return graph_.binary(Op::add, graph_.binary(Op::multiply, outer(), graph_.constant(space_.inner)), inner());
    }

    /// A coordinate of the member's own grid.
    ir::Id coordinate(const LineMember& member, std::size_t wanted) {
        const Extents& extents = member.step->pass.grid.extents;
        if (wanted == member.axis) return axis(lines_.is_of_rows ? 3 : 2);
        if (extents[wanted] == 1) return graph_.literal(std::int64_t{0});
        const bool is_outer = wanted < member.axis;
        const std::int64_t bound = is_outer ? space_.outer : space_.inner;
        std::int64_t pitch = 1;
        for (std::size_t k = wanted + 1; k < (is_outer ? member.axis : ir::grid_axes); ++k) pitch *= extents[k];
        const auto over = [&](std::int64_t divisor) {
            const ir::Id position = is_outer ? outer() : inner();
            return divisor == 1 ? position : ir::divide_by_multiplying(graph_, position, divisor, bound);
        };
        if (pitch * extents[wanted] == bound) return over(pitch);
        return graph_.binary(
            Op::subtract, over(pitch),
            graph_.binary(Op::multiply, over(pitch * extents[wanted]), graph_.constant(extents[wanted])));
    }

    ir::Id substitute(const LineMember& member, ir::Node& node) {
        if (node.op == Op::load) {
            ir::Tap tap = member.axis == ir::last_axis ? node.tap() : ir::Tap{};
            tap.line_axis = 0;
            node.words[2] = std::bit_cast<ir::Id>(tap);
        }
        if (member.role == Role::map_of_positions && node.op == Op::axis) return coordinate(member, node.slot());
        if (member.role != Role::map_of_lines) return ir::no_id;
        if (node.op == Op::stream) node = {Op::load, node.type, node.tag, {line_number(), node.slot(), 0}};
        return node.op == Op::index ? line_number() : ir::no_id;
    }

    ir::LineSpace space_;
    Splicer splicer_;
    ir::Graph& graph_ = splicer_.graph();
    /// One for each result that the splicer provides.
    SmallVector<Known> known_;
    SmallVector<Fold> folds_;
    std::size_t status_count_ = 0;
    ir::output::Lines lines_;
    ir::Kernel kernel_;
    Step step_;
};

} // namespace

std::optional<LineMember> LineMember::of(const Step& consumer, const ir::LineSpace& space) {
    const Pass& pass = consumer.pass;
    const ir::Kernel& kernel = *pass.kernel;
    // Two loops would name their counters alike, and stencils have a skeleton of their own.
    const auto is_unfit = [](const ir::Node& node) {
        return node.op == Op::loop || node.op == Op::inside || node.op == Op::cell;
    };
    if (!kernel.nodes[kernel.length].is_known() || std::ranges::any_of(kernel.nodes, is_unfit)) return std::nullopt;
    if (kernel.has<ir::output::AxisReduction>())
        return kernel.line_space(pass.grid) == space
                   ? std::optional<LineMember>({&consumer, Role::fold, space.inner == 1 ? ir::last_axis : 2})
                   : std::nullopt;
    if (!kernel.has<ir::output::Arrays>()) return std::nullopt;
    if (pass.bound == space.lines() && !kernel.traversal.is_grid) return LineMember{&consumer, Role::map_of_lines};
    if (pass.bound != space.lines() * space.n) return std::nullopt;
    if (!kernel.traversal.is_grid) return LineMember{&consumer, Role::map_of_positions};
    std::int64_t before = 1;
    for (std::size_t axis = 0; axis < ir::grid_axes; before *= pass.grid.extents[axis++]) {
        if (before == space.outer && pass.grid.extents[axis] == space.n)
            return LineMember{&consumer, Role::map_of_positions, axis};
    }
    return std::nullopt;
}

bool LineMember::can_take(const array::Fiber* fiber, bool is_of_lines) const {
    if (is_of_lines == (role == Role::map_of_lines)) return reads_in_step(step->pass, fiber);
    return std::ranges::all_of(step->pass.kernel->nodes, [&](const ir::Node& node) {
        return !node.reads_buffer() || step->pass.inputs[node.slot()].fiber != fiber ||
               (is_of_lines && node.op == Op::load && node.tag == 0 && node.tap().line_axis == axis + 1);
    });
}

Step merge_lines(std::span<const LineMember> members, const ir::LineSpace& space, const FiberTest& is_stored) {
    LineMerger merger(space);
    for (const LineMember& member : members) merger.add(member);
    return merger.finish(is_stored);
}

} // namespace clcoll::detail::schedule
