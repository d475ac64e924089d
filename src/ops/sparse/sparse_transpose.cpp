// A transpose is laid out as any matrix is, from the entries that the host reads back.

#include "exec/rows.hpp"
#include "ops/in_parts.hpp"
#include "ops/sparse/sparse.hpp"

#include <clcoll/context.hpp>
#include <clcoll/detail/host_layout.hpp>

#include <cstring>
#include <numeric>

namespace clcoll::detail {
namespace {

void read_back(const NodePtr& array, const HostLayout& layout, void* elements) {
    download(array, {layout, elements, array->length.bound});
}

std::vector<std::size_t> numbers_in(const NodePtr& array) {
    std::vector<std::size_t> numbers(static_cast<std::size_t>(array->length.bound));
    const auto widen = [](exec::RowView in) { return exec::Row{exec::calc.convert(Type::i64, in[0])}; };
    read_back(exec::map_rows(nullptr, {array}, 1, widen), host_layout<std::int64_t>(), numbers.data());
    return numbers;
}

/// Calls `visit(strand, entry, column)` for each entry.
template <std::invocable<std::size_t, std::size_t, std::size_t> Visit>
void walk_strands(const Strands& strands, const Visit& visit) {
    const std::vector<std::size_t> starts = numbers_in(strands.starts);
    const std::vector<std::size_t> lengths = numbers_in(strands.lengths);
    const std::vector<std::size_t> columns = numbers_in(strands.columns);
    const bool is_banded = strands.columns->types[0] == Type::i16;
    const std::size_t slice = std::size_t{1} << strands.slice_shift;
    for (std::size_t strand = 0; strand < lengths.size(); ++strand) {
        for (std::size_t k = 0; k < lengths[strand]; ++k) {
            const std::size_t entry = starts[strand / slice] + strand % slice + k * slice;
            visit(strand, entry, columns[entry] + (is_banded ? strand : 0));
        }
    }
}

/// Starts with the row of each strand of the first level.
std::vector<std::int64_t> rows_of_strands(const SparseData& matrix) {
    std::vector<std::size_t> firsts{0};
    for (const Strands& level : matrix.levels)
        firsts.push_back(firsts.back() + static_cast<std::size_t>(level.lengths->length.bound));
    std::vector<std::int64_t> rows(firsts.back());
    std::iota(rows.begin(), rows.end(), 0);
    if (!matrix.places) return rows;
    for (std::int64_t row = 0; const std::size_t place : numbers_in(matrix.places)) rows[place] = row++;
    for (std::size_t level = matrix.levels.size(); level-- > 1;) {
        walk_strands(matrix.levels[level], [&](std::size_t strand, std::size_t /*entry*/, std::size_t piece) {
            rows[firsts[level - 1] + piece] = rows[firsts[level] + strand];
        });
    }
    return rows;
}

} // namespace

EntryWords entries_of(const SparseData& matrix, const HostLayout& layout) {
    const Strands& strands = matrix.levels[0];
    std::vector<std::byte> values(static_cast<std::size_t>(strands.values->length.bound) * layout.stride);
    read_back(strands.values, layout, values.data());
    const std::vector<std::int64_t> rows = rows_of_strands(matrix);
    EntryWords entries;
    walk_strands(strands, [&](std::size_t strand, std::size_t entry, std::size_t column) {
        const std::size_t at = entries.size();
        entries.resize(at + words_of_entry(layout));
        entries[at] = rows[strand];
        entries[at + 1] = static_cast<std::int64_t>(column);
        std::memcpy(&entries[at + 2], &values[entry * layout.stride], layout.stride);
    });
    return entries;
}

std::shared_ptr<const SparseData> transpose_sparse(const SparseData& matrix, const HostLayout& layout) {
    const ScopedContext use(context_of(matrix));
    const EntryWords entries =
        matrix.parts ? ops::in_parts::entries_of(*matrix.parts, layout) : entries_of(matrix, layout);
    const std::size_t words = words_of_entry(layout);
    // Each row's count is two places on, so that placing the entries leaves the offsets.
    std::vector<std::int64_t> offsets(static_cast<std::size_t>(matrix.cols) + 2);
    for (std::size_t at = 0; at < entries.size(); at += words) ++offsets[static_cast<std::size_t>(entries[at + 1]) + 2];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<std::int64_t> columns(entries.size() / words);
    std::vector<std::byte> values(columns.size() * layout.stride);
    for (std::size_t at = 0; at < entries.size(); at += words) {
        const auto place = static_cast<std::size_t>(offsets[static_cast<std::size_t>(entries[at + 1]) + 1]++);
        columns[place] = entries[at];
        std::memcpy(&values[place * layout.stride], &entries[at + 2], layout.stride);
    }
    offsets.pop_back();
    return upload_sparse({matrix.cols, matrix.rows, offsets, std::span<const std::int64_t>(columns), layout,
                          values.data(), std::ssize(columns)});
}

} // namespace clcoll::detail
