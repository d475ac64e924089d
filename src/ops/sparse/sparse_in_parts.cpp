// Each member has some rows, as two matrices: one over its own part of the vector, and one over the few other elements
// that those rows read. These travel while the first product runs.

#include "array/host_memory.hpp"
#include "exec/rows.hpp"
#include "ops/in_parts.hpp"
#include "ops/sparse/sparse.hpp"
#include "split/same_data.hpp"

#include <clcoll/detail/host_layout.hpp>

#include <algorithm>
#include <numeric>

namespace clcoll::detail::ops::in_parts {

struct SparseParts {
    struct Block {
        std::shared_ptr<const SparseData> own;
        /// Null if its rows read nothing of the others.
        std::shared_ptr<const SparseData> foreign;
        /// The positions in its part of the vector that the others need, member by member.
        NodePtr sent;
        /// The columns that those of `foreign` stand for.
        std::vector<std::int64_t> foreign_columns;
    };

    graph::EnginePtr leader;
    Bounds rows;
    Bounds columns;
    std::vector<Block> blocks;
    std::vector<Move> moves;
    std::vector<std::int64_t> received;
};

namespace {

using Columns = std::vector<std::int64_t>;

/// Calls `visit(row, entry, column)` for the entries of some rows.
template <std::invocable<std::int64_t, std::int64_t, std::int64_t> Visit>
void for_each_entry(const Csr& csr, Range rows, const Visit& visit) {
    const auto walk = [&](auto columns) {
        for (auto row = static_cast<std::size_t>(rows.first); std::cmp_less(row, rows.first + rows.n); ++row) {
            for (std::int64_t entry = csr.row_offsets[row]; entry < csr.row_offsets[row + 1]; ++entry)
                visit(static_cast<std::int64_t>(row), entry, columns[static_cast<std::size_t>(entry)]);
        }
    };
    std::visit(walk, csr.columns);
}

bool holds(Range range, std::int64_t position) { return position >= range.first && position - range.first < range.n; }

/// Ascending, and so in the order of their owners.
Columns foreign_columns(const Csr& csr, Range rows, Range own) {
    Columns columns;
    for_each_entry(csr, rows, [&](std::int64_t /*row*/, std::int64_t /*entry*/, std::int64_t column) {
        if (!holds(own, column)) columns.push_back(column);
    });
    std::ranges::sort(columns);
    columns.erase(std::ranges::unique(columns).begin(), columns.end());
    return columns;
}

/// Those entries of some rows for which `renumber` gives a column that is not negative.
template <std::invocable<std::int64_t> Renumber>
std::shared_ptr<const SparseData> upload_block(const Csr& csr, Range rows, std::int64_t width,
                                               const Renumber& renumber) {
    Columns offsets(static_cast<std::size_t>(rows.n) + 1);
    Columns columns;
    Bytes values;
    for_each_entry(csr, rows, [&](std::int64_t row, std::int64_t entry, std::int64_t column) {
        const std::int64_t number = renumber(column);
        if (number < 0) return;
        ++offsets[static_cast<std::size_t>(row - rows.first) + 1];
        columns.push_back(number);
        const std::byte* const value = static_cast<const std::byte*>(csr.values) + array::bytes_of(csr.layout, entry);
        values.insert(values.end(), value, value + csr.layout.stride);
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return detail::upload_sparse({rows.n, width, offsets, std::span<const std::int64_t>(columns), csr.layout,
                                  values.data(), std::ssize(columns)});
}

} // namespace

std::shared_ptr<const SparseParts> upload_sparse(const graph::EnginePtr& leader, const Csr& csr) {
    Team& team = *leader->team();
    auto matrix = std::make_shared<SparseParts>(
        SparseParts{leader, share_out(team, csr.rows), share_out(team, csr.cols), {}, {}, {}});
    require_same_elements(team, csr.layout, csr.values, csr.value_count);
    std::visit(
        [&]<class Column>(std::span<const Column> columns) {
            require_same_elements(team, host_layout<Column>(), columns.data(), std::ssize(columns));
        },
        csr.columns);
    const Ranges rows = ranges_of(matrix->rows);
    const Ranges own = ranges_of(matrix->columns);
    const std::vector<Columns> needed =
        gather_lists(team, [&](std::size_t k) { return foreign_columns(csr, rows[k], own[k]); });
    std::vector<Columns> sent(team.size());
    std::size_t bytes = 0;
    for (const Columns& columns : needed) bytes += columns.size() * sizeof(std::int64_t);
    allocate_on_all(team, bytes, [&] {
        for (std::size_t to = 0; to < team.size(); ++to) {
            matrix->received.push_back(std::ssize(needed[to]));
            for (std::size_t from = 0; from < team.size(); ++from) {
                const auto begin = std::ranges::lower_bound(needed[to], own[from].first);
                const auto end = std::ranges::lower_bound(needed[to], own[from].first + own[from].n);
                if (begin != end)
                    matrix->moves.push_back(
                        {from, to, std::ssize(sent[from]), begin - needed[to].begin(), end - begin});
                std::transform(begin, end, std::back_inserter(sent[from]),
                               [&](std::int64_t column) { return column - own[from].first; });
            }
        }
    });
    matrix->blocks.resize(team.size());
    on_each(team, [&](std::size_t k) {
        SparseParts::Block& block = matrix->blocks[k];
        block.sent = detail::upload(host_layout<std::int64_t>(), sent[k].data(), std::ssize(sent[k]));
        block.own = upload_block(csr, rows[k], own[k].n, [&](std::int64_t column) {
            return holds(own[k], column) ? column - own[k].first : -1;
        });
        if (needed[k].empty()) return nullptr;
        block.foreign_columns = needed[k];
        block.foreign = upload_block(csr, rows[k], std::ssize(needed[k]), [&](std::int64_t column) {
            return holds(own[k], column) ? -1 : std::ranges::lower_bound(needed[k], column) - needed[k].begin();
        });
        return nullptr;
    });
    return matrix;
}

EntryWords entries_of(const SparseParts& matrix, const HostLayout& layout) {
    const auto of_member = [&](std::size_t k) {
        const SparseParts::Block& block = matrix.blocks[k];
        EntryWords entries = detail::entries_of(*block.own, layout);
        const std::size_t own_words = entries.size();
        if (block.foreign) std::ranges::copy(detail::entries_of(*block.foreign, layout), std::back_inserter(entries));
        for (std::size_t at = 0; at < entries.size(); at += words_of_entry(layout)) {
            std::int64_t& column = entries[at + 1];
            entries[at] += matrix.rows[k];
            column =
                at < own_words ? column + matrix.columns[k] : block.foreign_columns[static_cast<std::size_t>(column)];
        }
        return entries;
    };
    EntryWords all;
    for (const EntryWords& part : gather_lists(*matrix.leader->team(), of_member))
        all.insert(all.end(), part.begin(), part.end());
    return all;
}

NodePtr sparse_product(const SparseParts& matrix, const NodePtr& x, const Callback& multiply,
                       std::span<const Type> result_types) {
    graph::EnginePtr leader = matrix.leader;
    graph::join_context(leader, *x);
    Team& team = *leader->team();
    Locals own = Distributor(leader).in_order(x, ranges_of(matrix.columns));
    Locals products(team.size());
    const Locals packed = on_each(team, [&](std::size_t k) {
        own[k] = detail::store(own[k]);
        NodePtr outgoing = detail::store(exec::gather_rows(own[k], matrix.blocks[k].sent));
        products[k] = detail::store(detail::sparse_product(*matrix.blocks[k].own, own[k], multiply, result_types));
        return outgoing;
    });
    const Locals foreign = exchange(team, as_span(x->types), packed, matrix.moves, matrix.received);
    on_each(team, [&](std::size_t k) {
        if (!matrix.blocks[k].foreign) return nullptr;
        const std::size_t width = result_types.size();
        const auto add = [width](exec::RowView both) {
            exec::Row sums;
            for (std::size_t fiber = 0; fiber < width; ++fiber)
                sums.push_back(exec::calc.binary(Op::add, both[fiber], both[width + fiber]));
            return sums;
        };
        NodePtr total = exec::map_rows(
            nullptr,
            {products[k], detail::sparse_product(*matrix.blocks[k].foreign, foreign[k], multiply, result_types)}, width,
            add);
        assign(products[k], std::move(total));
        return nullptr;
    });
    return graph::sharded(leader, result_types, matrix.rows, std::move(products));
}

} // namespace clcoll::detail::ops::in_parts
