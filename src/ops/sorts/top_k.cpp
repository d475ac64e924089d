// Cut the input into blocks, and rank them by their best elements, earlier blocks first in a tie. The first k elements
// then lie in the first k blocks, so only those are sorted. For a large k, a selection by radix finds the k-th.

#include "exec/arrays.hpp"
#include "ops/sorts/ordering.hpp"
#include "ops/sorts/selection.hpp"
#include "ops/sorts/sorts.hpp"
#include "runtime/replay/recorder.hpp"
#include "split/parts.hpp"
#include "trace/sequence_walk.hpp"

#include <clcoll/errors.hpp>

#include <array>
#include <string>
#include <utility>

namespace clcoll::detail {

using namespace ops;

namespace {

/// Neighbouring work-items share a block in 2 to the power of this many columns, so that their reads coalesce.
constexpr int column_shift = 5;
constexpr int min_block_shift = 2;
constexpr int max_block_shift = 13;
constexpr int longest_poor_shift = 4;
constexpr std::int64_t least_radix_length = 1 << 18;

Value shifted(Op op, Value value, int count) { return compute(op, Type::i64, value, known(count)); }

/// For each column of each block, an element that none in it precedes. A block has `2^(columns + rows)` elements.
NodePtr best_of_columns(const NodePtr& input, int columns, int rows, const Order& order) {
    const int block = columns + rows;
    const graph::Length length = map_length(input->length, [&](Value n) {
        const Value blocks =
            shifted(Op::shift_right, calc.binary(Op::add, n, known((std::int64_t{1} << block) - 1)), block);
        return shifted(Op::shift_left, blocks, columns);
    });
    return store(map_positions(comparator_site(order), *input, length, input->types.size(), [&](Value position) {
        const Value column = calc.binary(Op::bit_and, position, (1 << columns) - 1);
        const Value first = calc.binary(
            Op::add,
            calc.binary(Op::multiply, calc.binary(Op::shift_right, position, columns), known(std::int64_t{1} << block)),
            column);
        // The last block is filled up with its own last element.
        const Value last = calc.binary(Op::subtract, traced_length(input), 1);
        const auto element_at = [&](Value index) { return read_row(input, calc.binary(Op::min, index, last)); };
        Row best = element_at(first);
        tracing::repeat_step(known(1 << rows), as_span(best), [&](Value row, std::span<Value> kept) {
            const Value down = calc.convert(Type::i64, row);
            const Row element = element_at(calc.binary(Op::add, first, calc.binary(Op::shift_left, down, columns)));
            const Value wins = precedes(order, as_span(element), kept);
            for (std::size_t k = 0; k < kept.size(); ++k) kept[k] = calc.select(wins, element[k], kept[k]);
        });
        return best;
    }));
}

/// Makes the blocks' best elements about as many as the elements of k blocks.
int choose_block_shift(std::int64_t n, std::int64_t k) {
    int shift = 0;
    while (shift < max_block_shift && n / k >> 2 * (shift + 1) > 0) ++shift;
    return shift;
}

/// Those that the k-th does not precede.
NodePtr up_to_rank(const NodePtr& given, std::int64_t k, const Order& order) {
    const NodePtr input = store(given);
    const std::int64_t rank = k - 1;
    const NodePtr limit = store(make_element(select_ranks(input, input->length.bound, {&rank, 1}, order.direction), 0));
    return filter_rows(input, [&](RowView x) {
        const Row last = read_scalar_row(limit);
        return calc.unary(Op::logical_not, precedes(order, as_span(last), x));
    });
}

NodePtr candidates_for(const NodePtr& input, std::int64_t k, const Order& order) {
    const int block = choose_block_shift(input->length.bound, k);
    const std::int64_t n = input->length.bound;
    // Short blocks leave more to sort than a selection by radix costs, with its waits.
    if (block <= longest_poor_shift && k <= n / 2 && n >= least_radix_length && !order.precedes &&
        !input->length.count && runtime::Recorder::current() == nullptr)
        return up_to_rank(input, k, order);
    if (block < min_block_shift || is_sorted_in_one_launch(*input)) return input;
    const NodePtr best =
        block > column_shift
            ? best_of_columns(best_of_columns(input, column_shift, block - column_shift, order), 0, column_shift, order)
            : best_of_columns(input, 0, block, order);
    const NodePtr blocks = merge_sorted(make_take(sorted_positions(best, order), k), {}, false);
    const graph::Length length = map_length(blocks->length, [&](Value n) { return shifted(Op::shift_left, n, block); });
    const NodePtr positions = map_positions(nullptr, *input, length, 1, [&](Value position) {
        const Value number = calc.convert(Type::i64, read_row(blocks, shifted(Op::shift_right, position, block))[0]);
        return Row{calc.binary(Op::add, shifted(Op::shift_left, number, block),
                               calc.binary(Op::bit_and, position, known((1 << block) - 1)))};
    });
    return gather_rows(input, filter_rows(positions, [&](RowView position) {
                           return calc.binary(Op::less, position[0], traced_length(input));
                       }));
}

} // namespace

NodePtr top_k(NodePtr input, std::int64_t k, const Order& order) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("top_k", {input}, [&](auto in) { return top_k(in[0], k, order); });
    if (k < 0) throw UsageError("top_k: the count must not be negative, but is " + std::to_string(k));
    if (k == 0) return store(make_take(std::move(input), 0));
    return with_largest_first(order, input->types.size(), [&](const Order& largest_first) {
        return store(make_take(sort(candidates_for(positioned(std::move(input)), k, largest_first), largest_first), k));
    });
}

} // namespace clcoll::detail
