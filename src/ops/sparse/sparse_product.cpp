#include "exec/arrays.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "ops/in_parts.hpp"
#include "ops/sparse/sparse.hpp"
#include "trace/sequence_walk.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <array>
#include <optional>

namespace clcoll::detail {

using namespace ops;

namespace {

/// The number of columns of what is multiplied, unless it is a vector.
using Breadth = std::optional<std::int64_t>;

/// A view of `f(entry, number, column)` for each entry of `table`, and each column.
NodePtr for_each_column(const NodePtr& table, std::int64_t breadth, std::size_t width, const RowFunction& f) {
    return map_coordinates(
        nullptr, table->engine, Shape<2>{table->length.bound, breadth}, {}, width, [&](const Site& at) {
            return f(std::array{read_row(table, at.coordinates[0])[0], at.coordinates[0], at.coordinates[1]});
        });
}

Value place_in_matrix(Value row, Value column, std::int64_t breadth) {
    return calc.binary(Op::add, calc.binary(Op::multiply, calc.convert(Type::i64, row), known(breadth)), column);
}

/// A view of each strand's total.
NodePtr strand_totals(const Strands& strands, const NodePtr& x, Breadth breadth, const Callback& multiply,
                      std::span<const Type> types) {
    const auto total_of = [&](RowView strand) {
        const Value slice = calc.binary(Op::shift_right, strand[1], strands.slice_shift);
        const Value first = calc.binary(Op::add, calc.convert(Type::i64, read_row(strands.starts, slice)[0]),
                                        calc.binary(Op::bit_and, strand[1], (1 << strands.slice_shift) - 1));
        Row sums;
        for (const Type type : types) sums.push_back(calc.number(type, 0));
        tracing::repeat_step(calc.convert(Type::i32, strand[0]), as_span(sums), [&](Value k, std::span<Value> now) {
            const Value entry = calc.binary(
                Op::add, first, calc.binary(Op::shift_left, calc.convert(Type::i64, k), strands.slice_shift));
            Value column = read_row(strands.columns, entry)[0];
            if (strands.columns->types[0] == Type::i16)
                column = calc.binary(Op::add, strand[1], calc.convert(Type::i64, column));
            Row term = read_row(x, breadth ? place_in_matrix(column, strand[2], *breadth) : column);
            if (strands.values) {
                const Row value = read_row(strands.values, entry);
                term = invoke(multiply, {as_span(value), as_span(term)}, types.size());
            }
            for (std::size_t fiber = 0; fiber < types.size(); ++fiber)
                now[fiber] = calc.binary(Op::add, now[fiber], term[fiber]);
        });
        return sums;
    };
    if (breadth) return for_each_column(strands.lengths, *breadth, types.size(), total_of);
    FunctionPtr function = trace_rows(nullptr, std::array{Type::u8, Type::i64}, types.size(), total_of);
    function->prefers_scalars = true;
    NodePtr indexed = make_indexed(strands.lengths);
    return make_map({&indexed, 1}, std::move(function));
}

NodePtr product_on_one(const SparseData& matrix, NodePtr x, Breadth breadth, const Callback& multiply,
                       std::span<const Type> result_types) {
    if (x->estimate.depth > 0)
        x = graph::barrier(within_limits(std::move(x)), "a sparse product reads each element several times");
    if (!matrix.places) return strand_totals(matrix.levels[0], x, breadth, multiply, result_types);
    graph::NodeList totals;
    for (const Strands& level : matrix.levels)
        totals.push_back(x = store(strand_totals(level, x, breadth, multiply, result_types)));
    // The first level, which has most rows, is then the first branch.
    NodePtr all = totals.back();
    for (std::size_t k = totals.size() - 1; k-- > 0;) all = graph::concat(totals[k], std::move(all));
    if (!breadth) {
        FunctionPtr total = trace_rows(nullptr, as_span(matrix.places->types), result_types.size(),
                                       [&](RowView place) { return read_row(all, place[0]); });
        total->prefers_scalars = true; // Vectors would gather from every level.
        NodePtr places = matrix.places;
        return make_map({&places, 1}, std::move(total));
    }
    return for_each_column(matrix.places, *breadth, result_types.size(),
                           [&](RowView row) { return read_row(all, place_in_matrix(row[0], row[2], *breadth)); });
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
    if (matrix.parts) return ops::in_parts::sparse_product(*matrix.parts, x, multiply, result_types);
    return product_on_one(matrix, std::move(x), std::nullopt, multiply, result_types);
}

NodePtr sparse_product(const SparseData& matrix, Shaped x, const Callback& multiply,
                       std::span<const Type> result_types) {
    if (x.extents[0] != matrix.cols) {
        throw UsageError(fmt::format("a SparseMatrix of shape ({}, {}) cannot multiply a matrix of shape {}",
                                     matrix.rows, matrix.cols, text_of(x.extents)));
    }
    graph::EnginePtr engine = matrix.engine;
    graph::join_context(engine, *x.node);
    const std::int64_t breadth = x.extents[1];
    const std::int64_t n = count_elements("a sparse product", Shape<2>{matrix.rows, breadth});
    if (n == 0) return fresh_array(*x.node, result_types, 0);
    if (!matrix.parts) return product_on_one(matrix, flat_node(x), breadth, multiply, result_types);
    // Members exchange parts of vectors, so a team goes column by column.
    x.node = store(std::move(x.node));
    NodePtr columns =
        store(map_rows(nullptr, {graph::indices(engine, {n, nullptr})}, result_types.size(), [&](RowView) {
            Row zeros;
            for (const Type type : result_types) zeros.push_back(calc.number(type, 0));
            return zeros;
        }));
    for (std::int64_t k = 0; k < breadth; ++k)
        assign_part(columns, k * matrix.rows,
                    sparse_product(matrix, select_along(x, 1, k).node, multiply, result_types));
    return permute({std::move(columns), Shape<2>{breadth, matrix.rows}}, std::array<std::int64_t, 2>{1, 0}).node;
}

Context context_of(const SparseData& matrix) { return Context(matrix.engine); }

} // namespace clcoll::detail
