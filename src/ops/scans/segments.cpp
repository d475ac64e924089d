// Segmented operations are one scan over all elements, which restarts at a marked bit. So the work does not depend on
// how long the segments are.

#include "exec/arrays.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/scans/scanning.hpp"
#include "ops/scans/scans.hpp"
#include "split/parts.hpp"

#include <array>
#include <utility>

namespace clcoll::detail {

using namespace ops;

namespace {

constexpr int word_shift = 5;
constexpr int word_mask = (1 << word_shift) - 1;

class Segments {
public:
    Segments(const NodePtr& input, NodePtr given) : input_(input) {
        graph::EnginePtr engine = input->engine;
        graph::join_context(engine, *given);
        check_offsets(positioned(std::move(given)));
        marks_ = zeros(*input, Type::u32, (input->length.bound >> word_shift) + 1);
        each_position(nullptr, offsets_, [this](Value number) {
            if (!decide(is_new(number))) return;
            const Value offset = read_row(offsets_, number)[0];
            const Value bit =
                calc.binary(Op::shift_left, calc.literal(1U), calc.binary(Op::bit_and, offset, word_mask));
            store_row(marks_, calc.binary(Op::shift_right, offset, word_shift), {&bit, 1}, Op::atomic_add);
        });
    }

    const NodePtr& offsets() const { return offsets_; }

    /// Whether an offset differs from the one before it.
    Value is_new(Value number) const {
        const Value differs =
            calc.binary(Op::not_equal, read_row(offsets_, number)[0], read_previous(offsets_, number)[0]);
        return calc.binary(Op::bit_or, differs, calc.binary(Op::equal, number, 0));
    }

    Value is_marked(Value position) const {
        const Value word = read_row(marks_, calc.binary(Op::shift_right, position, word_shift))[0];
        const Value bit = calc.binary(Op::bit_and, calc.convert(Type::u32, position), word_mask);
        return calc.convert(Type::boolean, calc.binary(Op::bit_and, calc.binary(Op::shift_right, word, bit), 1));
    }

    Value covers(Value position) const {
        const Row range = read_scalar_row(range_);
        return calc.binary(Op::bit_and, calc.binary(Op::greater_equal, position, range[0]),
                           calc.binary(Op::less, position, range[1]));
    }

    /// Each segment is a run, after `init` unless that is null.
    Runs runs(const NodePtr& init) const {
        Runs runs = one_run(input_, init);
        runs.covers = [this](Value position) { return covers(position); };
        runs.starts = [this](Value position) {
            return calc.binary(Op::bit_or, is_marked(position), calc.unary(Op::logical_not, covers(position)));
        };
        return runs;
    }

    /// The number of segments.
    graph::Length length() const {
        return map_length(offsets_->length,
                          [](Value n) { return calc.binary(Op::max, calc.binary(Op::subtract, n, 1), 0); });
    }

private:
    /// A bad offset becomes zero, so that nothing after this goes out of bounds.
    void check_offsets(const NodePtr& given) {
        if (given->length.bound == 0) ir::throw_failure(ir::Failure::no_offsets);
        offsets_ = store(map_rows(nullptr, {make_indexed(given)}, 1, [&](RowView in) {
            const auto [offset, number] = std::array{in[0], in[1]};
            const Value size = traced_length(input_);
            const Value previous = read_previous(given, number)[0];
            const Value rises = calc.binary(Op::greater_equal, offset, previous);
            const Value is_inside = calc.binary(Op::less_equal, calc.convert(Type::u64, offset), size);
            const Value in_order =
                require(*given, rises, offset, ir::Failure::offsets_decrease, {number, offset, previous});
            return Row{require(*given, is_inside, in_order, ir::Failure::offset_out_of_range, {number, offset, size})};
        }));
        range_ = store(map_rows(nullptr, {count(offsets_)}, 2, [&](RowView n) {
            const auto offset = [&](Value number) {
                return require(*given, calc.convert(Type::boolean, n[0]), read_row(offsets_, number)[0],
                               ir::Failure::no_offsets, {});
            };
            return Row{offset(calc.literal(0)), offset(calc.binary(Op::subtract, n[0], 1))};
        }));
    }

    NodePtr input_;
    NodePtr offsets_;
    /// The first offset and the last.
    NodePtr range_;
    /// A bit for each position at which a segment starts or ends.
    NodePtr marks_;
};

NodePtr scan_in_parallel(const Folding& folding, const Runs& runs) {
    const Combiner combiner = folding.combiner();
    const NodePtr terms = folding.terms(runs);
    const Accumulator accumulator(&combiner, as_span(terms->types), graph::Counter::segments, Type::boolean);
    const NodePtr accumulators = map_rows(nullptr, {make_indexed(terms)}, accumulator.width(), [&](RowView term) {
        return accumulator.of(term.first(terms->types.size()), runs.starts(term.back()));
    });
    return folding.totals(running_folds(accumulators, accumulator));
}

// Empty segments have no mark of their own. So the totals are stored by the number of marks so far, and each segment
// finds its own by counting the distinct offsets.
NodePtr reduce_in_parallel(const Folding& folding, const NodePtr& input, const Segments& segments,
                           const NodePtr& init) {
    const Combiner op = folding.combiner();
    const NodePtr terms = folding.keyed_terms(input, 0);
    const std::size_t width = terms->types.size();
    const NodePtr& bounds = segments.offsets();
    const Type counter_type = graph::position_type(*bounds);
    const Accumulator accumulator(&op, as_span(terms->types), graph::Counter::segments, counter_type);
    const NodePtr accumulators = map_rows(nullptr, {make_indexed(terms)}, accumulator.width(), [&](RowView term) {
        const Value is_marked = segments.is_marked(term.back());
        return decide(segments.covers(term.back())) ? accumulator.of(term.first(width), is_marked)
                                                    : accumulator.empty(is_marked);
    });
    NodePtr totals = fresh_array(*input, as_span(terms->types), bounds->length.bound + 1);
    scan_with_stores(accumulators, accumulator, [&](const Scanned& at) {
        if (decide(Accumulator::counter(at.own)))
            store_row(totals, Accumulator::counter(at.before), accumulator.value(at.before));
        if (decide(is_last(input, at.position)))
            store_row(totals, Accumulator::counter(at.after), accumulator.value(at.after));
    });

    const NodePtr new_offsets = map_positions(nullptr, *input, segments.length(), 1, [&](Value number) {
        return Row{calc.convert(counter_type, segments.is_new(number))};
    });
    const auto result_at = [&](const Scanned& at) {
        Row first = read_scalar_row(init);
        if (!decide(segments.is_new(calc.binary(Op::add, at.position, 1)))) return first;
        first = folding.as_term(as_span(first));
        const Row total = read_row(totals, at.after[0]);
        Row result = invoke(op.apply, {as_span(first), as_span(total)}, width);
        result.resize(folding.width());
        return result;
    };
    return scan_to_array(new_offsets, Accumulator(nullptr, std::array{counter_type}), folding.width(), result_at,
                         &op.apply.site);
}

NodePtr reduce_in_order(const Folding& folding, const Segments& segments, const NodePtr& init) {
    const NodePtr totals = totals_in_order(folding, segments.runs(init));
    return store(map_positions(nullptr, *totals, segments.length(), folding.width(), [&](Value number) {
        const Value end = read_row(segments.offsets(), calc.binary(Op::add, number, 1))[0];
        const bool has_elements = decide(calc.binary(Op::less, read_row(segments.offsets(), number)[0], end));
        return has_elements ? read_previous(totals, end) : read_scalar_row(init);
    }));
}

} // namespace

NodePtr scan_segments(NodePtr input, NodePtr offsets, const Operator& op) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("scan_segments", {input, offsets},
                                [&](auto in) { return scan_segments(in[0], in[1], op); });
    input = positioned(std::move(input));
    const Segments segments(input, std::move(offsets));
    const Folding folding(op, as_span(input->types));
    const Runs runs = segments.runs(nullptr);
    NodePtr totals = folding.needs_order() ? totals_in_order(folding, runs) : scan_in_parallel(folding, runs);
    watch_operator(folding, [&] { return segments.runs(nullptr); });
    return totals;
}

NodePtr reduce_segments(NodePtr input, NodePtr offsets, const NodePtr& init, const Operator& op) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("reduce_segments", {input, offsets, init},
                                [&](auto in) { return reduce_segments(in[0], in[1], in[2], op); });
    input = positioned(std::move(input));
    const Segments segments(input, std::move(offsets));
    const Folding folding(op, as_span(input->types));
    NodePtr totals = folding.needs_order() ? reduce_in_order(folding, segments, init)
                                           : reduce_in_parallel(folding, input, segments, init);
    watch_operator(folding, [&] { return segments.runs(init); });
    return totals;
}

} // namespace clcoll::detail
