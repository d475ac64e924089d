// Cut the input into blocks as long as a window without its first element. That rest of a window is then the end of one
// block and the start of the next, which a scan in each direction gives (van Herk, 1992). Nothing is ever subtracted.

#include "ops/scans/windows.hpp"

#include "ops/scans/scans.hpp"
#include "split/parts.hpp"
#include "trace/sequence_walk.hpp"

#include <algorithm>

namespace clcoll::detail::ops {
namespace {

/// Up to this length, a loop over each window is quicker than two scans.
constexpr std::int64_t longest_looped_window = 16;

NodePtr fold_each_window(const Folding& folding, const NodePtr& input, std::int64_t window, std::int64_t count) {
    return store(map_positions(&folding.op().apply.site, *input, {count, nullptr}, folding.width(), [&](Value first) {
        const Row element = read_row(input, first);
        Row total = folding.converted(as_span(element));
        tracing::repeat_step(known(window - 1), as_span(total), [&](Value k, std::span<Value> so_far) {
            const Row next = read_row(input, calc.binary(Op::add, calc.binary(Op::add, first, k), 1));
            std::ranges::copy(folding.step(so_far, as_span(next)), so_far.begin());
        });
        return total;
    }));
}

/// A scan that starts anew wherever the position plus `shift` is a multiple of `block`.
NodePtr scan_blocks(const NodePtr& terms, const Combiner& op, std::int64_t block, std::int64_t shift) {
    const Accumulator accumulator(&op, as_span(terms->types), graph::Counter::segments, Type::boolean);
    return running_folds(
        map_rows(nullptr, {make_indexed(terms)}, accumulator.width(),
                 [&](RowView term) {
                     const Value within = calc.binary(
                         Op::modulo, calc.convert(Type::u64, calc.binary(Op::add, term.back(), known(shift))),
                         known(block));
                     return accumulator.of(term.first(terms->types.size()), calc.binary(Op::equal, within, 0));
                 }),
        accumulator);
}

} // namespace

NodePtr fold_windows(const Folding& folding, const NodePtr& input, std::int64_t window) {
    const std::int64_t count = std::max<std::int64_t>(input->length.bound - window + 1, 0);
    if (window <= longest_looped_window || count == 0 || folding.needs_order())
        return fold_each_window(folding, input, window, count);
    if (graph::team_of(*input) != nullptr)
        return split::collected("rolling", {input}, [&](auto in) { return fold_windows(folding, in[0], window); });
    const std::int64_t block = window - 1;
    const NodePtr terms = folding.keyed_terms(input, 0);
    const std::size_t width = terms->types.size();
    const Combiner forwards = folding.combiner();
    const auto exchanged = [&](const Value* both, Value* result) {
        std::ranges::copy(invoke(forwards.apply, {{both + width, width}, {both, width}}, width), result);
    };
    const Combiner backwards{{forwards.apply.site, Body(exchanged)},
                             forwards.commutes(as_span(terms->types)) ? forwards.joins : std::span<const Op>()};
    const NodePtr from_starts = scan_blocks(terms, forwards, block, 0);
    const NodePtr to_ends =
        make_reverse(scan_blocks(make_reverse(terms), backwards, block, block - input->length.bound % block));
    return store(map_positions(&forwards.apply.site, *input, {count, nullptr}, folding.width(), [&](Value first) {
        const Row element = read_row(input, first);
        const Row start = folding.converted(as_span(element));
        const Value second = calc.binary(Op::add, first, 1);
        Row total = folding.as_term(as_span(start));
        if (decide(calc.binary(Op::modulo, calc.convert(Type::u64, second), known(block)))) {
            const Row earlier = read_row(to_ends, second);
            total = invoke(forwards.apply, {as_span(total), as_span(earlier)}, width);
        }
        const Row later = read_row(from_starts, calc.binary(Op::add, first, known(block)));
        total = invoke(forwards.apply, {as_span(total), as_span(later)}, width);
        total.resize(folding.width());
        return total;
    }));
}

} // namespace clcoll::detail::ops
