#include "exec/store.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "ops/in_parts.hpp"
#include "ops/sparse/sparse.hpp"
#include "trace/sequence_walk.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <array>

namespace clcoll::detail {

using namespace exec;

namespace {

/// A view of each strand's total.
NodePtr strand_totals(const Strands& strands, const NodePtr& x, const Callback& multiply, std::span<const Type> types) {
    const auto total_of = [&](RowView strand) {
        const Value slice = calc.binary(Op::shift_right, strand[1], strands.slice_shift);
        const Value first = calc.binary(Op::add, calc.convert(Type::i64, read_row(strands.starts, slice)[0]),
                                        calc.binary(Op::bit_and, strand[1], (1 << strands.slice_shift) - 1));
        Row sums;
        for (const Type type : types) sums.push_back(calc.number(type, 0));
        ir::repeat_step(calc.convert(Type::i32, strand[0]), as_span(sums), [&](Value k, std::span<Value> now) {
            const Value entry = calc.binary(
                Op::add, first, calc.binary(Op::shift_left, calc.convert(Type::i64, k), strands.slice_shift));
            Value column = read_row(strands.columns, entry)[0];
            if (strands.columns->types[0] == Type::i16)
                column = calc.binary(Op::add, strand[1], calc.convert(Type::i64, column));
            Row term = read_row(x, column);
            if (strands.values) {
                const Row value = read_row(strands.values, entry);
                term = invoke(multiply, {as_span(value), as_span(term)}, types.size());
            }
            for (std::size_t fiber = 0; fiber < types.size(); ++fiber)
                now[fiber] = calc.binary(Op::add, now[fiber], term[fiber]);
        });
        return sums;
    };
    FunctionPtr function = trace_rows(nullptr, std::array{Type::u8, Type::i64}, types.size(), total_of);
    function->prefers_scalars = true;
    NodePtr indexed = make_indexed(strands.lengths);
    return make_map({&indexed, 1}, std::move(function));
}

} // namespace

NodePtr sparse_product(const SparseData& matrix, NodePtr x, const Callback& multiply,
                       std::span<const Type> result_types) {
    const std::int64_t n = size_of(x);
    if (n != matrix.cols) {
        throw UsageError(fmt::format("a SparseMatrix of shape ({}, {}) cannot multiply a vector of shape ({})",
                                     matrix.rows, matrix.cols, n));
    }
    Shaped vector{std::move(x), Shape<1>{n}};
    x = flat_node(vector);
    if (matrix.parts) return split::sparse_product(*matrix.parts, x, multiply, result_types);
    if (x->estimate.depth > 0)
        x = graph::barrier(within_limits(std::move(x)), "a sparse product reads each element several times");
    if (!matrix.places) return strand_totals(matrix.levels[0], x, multiply, result_types);
    graph::NodeList totals;
    for (const Strands& level : matrix.levels)
        totals.push_back(x = store(strand_totals(level, x, multiply, result_types)));
    // The first level, which has most rows, is then the first branch.
    NodePtr all = totals.back();
    for (std::size_t k = totals.size() - 1; k-- > 0;) all = graph::concat(totals[k], std::move(all));
    return gather_rows(all, matrix.places);
}

Context context_of(const SparseData& matrix) { return Context(matrix.engine); }

} // namespace clcoll::detail
