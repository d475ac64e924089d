// Lays CSR out as strands.

#include "array/host_memory.hpp"
#include "base/rounding.hpp"
#include "ops/in_parts.hpp"
#include "ops/sparse/sparse.hpp"
#include "runtime/process/workers.hpp"
#include "skeletons/tuning.hpp"

#include <clcoll/detail/host_layout.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>

namespace clcoll::detail {
namespace {

using Numbers = std::vector<std::int64_t>;
using Offsets = std::span<const std::int64_t>;
/// An entry's column less its row.
using Diagonal = std::int16_t;

constexpr int gpu_slice_shift = 5;
/// Also the longest run of floats that is added plainly.
constexpr std::int64_t longest_whole_row = 64;
/// Whole rows may be padded to twice their entries, or to this many, which take no time anyway.
constexpr std::int64_t harmless_padding = 1 << 20;
constexpr std::size_t strands_per_task = 1 << 14;

struct Cutting {
    std::int64_t piece_length;
    /// Pieces are sorted only among this many neighbours, which read neighbouring elements of the vector.
    std::size_t sorting_window;
};

constexpr Cutting gpu_cutting{32, 4096};
constexpr Cutting cpu_cutting{longest_whole_row, 256};

struct Strand {
    std::int64_t first;
    std::uint8_t length;
};

template <Element T>
NodePtr upload_all(const std::vector<T>& elements) {
    return upload(host_layout<T>(), elements.data(), std::ssize(elements));
}

/// In four bytes each, if all are below a `limit` that allows it.
NodePtr upload_positions(const Numbers& positions, std::int64_t limit) {
    return std::in_range<std::int32_t>(limit)
               ? upload_all(std::vector<std::int32_t>(positions.begin(), positions.end()))
               : upload_all(positions);
}

/// Each row as pieces of at most `longest` entries. An empty row is one piece.
std::vector<Strand> cut_rows(Offsets offsets, std::int64_t longest) {
    std::vector<Strand> strands;
    strands.reserve(offsets.size());
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
        for (std::int64_t first = offsets[row]; first == offsets[row] || first < offsets[row + 1]; first += longest)
            strands.push_back({first, static_cast<std::uint8_t>(std::min(longest, offsets[row + 1] - first))});
    }
    return strands;
}

/// One more than there are slices.
Numbers slice_starts(const std::vector<Strand>& strands, int shift) {
    Numbers starts(ceil_div(strands.size(), 1U << shift) + 1);
    for (std::size_t k = 0; k < strands.size(); ++k)
        starts[(k >> shift) + 1] = std::max(starts[(k >> shift) + 1], std::int64_t{strands[k].length} << shift);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

/// Sorts by length, and gives the new place of each.
Numbers sort_in_windows(std::vector<Strand>& strands, std::size_t sorting_window) {
    std::vector<std::size_t> order(strands.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t first = 0; first < order.size(); first += sorting_window) {
        std::ranges::stable_sort(std::span(order).subspan(first, std::min(sorting_window, order.size() - first)),
                                 std::greater{}, [&](std::size_t k) { return strands[k].length; });
    }
    std::vector<Strand> sorted;
    Numbers places(strands.size());
    for (const std::size_t k : order) {
        places[k] = std::ssize(sorted);
        sorted.push_back(strands[k]);
    }
    strands = std::move(sorted);
    return places;
}

template <std::integral Stored, std::integral Column>
Strands interleaved_as(const std::vector<Strand>& strands, int shift, std::span<const Column> columns,
                       const Csr* with_values) {
    constexpr bool is_banded = std::same_as<Stored, Diagonal>;
    const Numbers starts = slice_starts(strands, shift);
    const std::size_t stride = with_values != nullptr ? with_values->layout.stride : 0;
    std::vector<std::uint8_t> lengths(strands.size());
    std::vector<Stored> placed_columns(static_cast<std::size_t>(starts.back()));
    std::vector<std::byte> placed_values(placed_columns.size() * stride);
    runtime::in_parallel(
        static_cast<std::int64_t>(strands.size() / strands_per_task + 1), runtime::host_threads(),
        [&](std::int64_t task) {
            const std::size_t begin = static_cast<std::size_t>(task) * strands_per_task;
            for (std::size_t number = begin; number < std::min(begin + strands_per_task, strands.size()); ++number) {
                lengths[number] = strands[number].length;
                for (std::size_t k = 0; k < lengths[number]; ++k) {
                    const std::size_t from = static_cast<std::size_t>(strands[number].first) + k;
                    const std::size_t to =
                        static_cast<std::size_t>(starts[number >> shift]) + (k << shift) + number % (1U << shift);
                    placed_columns[to] =
                        static_cast<Stored>(columns[from] - (is_banded ? static_cast<std::int64_t>(number) : 0));
                    if (stride > 0)
                        std::memcpy(&placed_values[to * stride],
                                    static_cast<const std::byte*>(with_values->values) + from * stride, stride);
                }
            }
        });
    return {shift, upload_positions(starts, starts.back()), upload_all(lengths), upload_all(placed_columns),
            stride > 0 ? upload(with_values->layout, placed_values.data(), starts.back()) : nullptr};
}

/// `limit` is above every column.
template <std::integral Column>
Strands interleaved(const std::vector<Strand>& strands, int shift, std::span<const Column> columns, std::int64_t limit,
                    const Csr* with_values) {
    return std::in_range<std::int32_t>(limit) ? interleaved_as<std::int32_t>(strands, shift, columns, with_values)
                                              : interleaved_as<std::int64_t>(strands, shift, columns, with_values);
}

/// Each row as one strand, unless one is too long or they would need too much padding.
std::optional<std::vector<Strand>> whole_rows(Offsets offsets, int shift) {
    const auto is_long = [](std::int64_t start, std::int64_t end) { return end - start > longest_whole_row; };
    if (std::ranges::adjacent_find(offsets, is_long) != offsets.end()) return std::nullopt;
    std::vector<Strand> rows = cut_rows(offsets, longest_whole_row);
    if (slice_starts(rows, shift).back() > std::max(2 * offsets.back(), harmless_padding)) return std::nullopt;
    return rows;
}

template <std::integral Column>
bool has_narrow_band(Offsets offsets, std::span<const Column> columns) {
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
        const auto is_far = [&](std::int64_t column) {
            return !std::in_range<Diagonal>(column - static_cast<std::int64_t>(row));
        };
        if (std::any_of(columns.begin() + offsets[row], columns.begin() + offsets[row + 1], is_far)) return false;
    }
    return true;
}

/// The rows whose pieces are still to be added up, as a matrix of ones over the last level's results.
struct OpenRows {
    Numbers rows;
    Numbers offsets{0};
    Numbers columns;
};

template <std::integral Column>
void add_levels(SparseData& matrix, const Csr& csr, std::span<const Column> columns, int shift) {
    const auto [piece_length, sorting_window] = skeletons::runs_as_cpu(*matrix.engine) ? cpu_cutting : gpu_cutting;
    Numbers places(static_cast<std::size_t>(csr.rows));
    OpenRows open{places, {csr.row_offsets.begin(), csr.row_offsets.end()}, {}};
    std::iota(open.rows.begin(), open.rows.end(), 0);
    std::int64_t results = 0;
    while (!open.rows.empty()) {
        std::vector<Strand> strands = cut_rows(open.offsets, piece_length);
        const Numbers place_of = sort_in_windows(strands, sorting_window);
        matrix.levels.push_back(results == 0 ? interleaved(strands, shift, columns, csr.cols, &csr)
                                             : interleaved(strands, shift, Offsets(open.columns), results, nullptr));
        OpenRows next;
        auto piece = place_of.begin();
        for (std::size_t k = 0; k < open.rows.size(); ++k) {
            const std::int64_t pieces =
                std::max<std::int64_t>(ceil_div(open.offsets[k + 1] - open.offsets[k], piece_length), 1);
            places[static_cast<std::size_t>(open.rows[k])] = results + *piece;
            if (pieces > 1) {
                next.rows.push_back(open.rows[k]);
                next.columns.insert(next.columns.end(), piece, piece + pieces);
                next.offsets.push_back(std::ssize(next.columns));
            }
            piece += pieces;
        }
        results += std::ssize(strands);
        open = std::move(next);
    }
    matrix.places = upload_positions(places, results);
}

} // namespace

std::shared_ptr<const SparseData> upload_sparse(const Csr& csr) {
    auto matrix = std::make_shared<SparseData>(
        SparseData{clcoll_engine(Context::current()), csr.rows, csr.cols, {}, nullptr, nullptr});
    if (runtime::Team* members = matrix->engine->team()) {
        split::on_members(*members, [&](std::size_t member) {
            if (member == members->home) check_csr(csr);
        });
        matrix->parts = ops::in_parts::upload_sparse(matrix->engine, csr);
        return matrix;
    }
    check_csr(csr);
    const auto lay_out = [&](auto columns) {
        const int shift = skeletons::runs_as_cpu(*matrix->engine) ? 0 : gpu_slice_shift;
        const std::optional<std::vector<Strand>> rows = whole_rows(csr.row_offsets, shift);
        if (!rows) return add_levels(*matrix, csr, columns, shift);
        matrix->levels.push_back(has_narrow_band(csr.row_offsets, columns)
                                     ? interleaved_as<Diagonal>(*rows, shift, columns, &csr)
                                     : interleaved(*rows, shift, columns, csr.cols, &csr));
    };
    std::visit(lay_out, csr.columns);
    return matrix;
}

} // namespace clcoll::detail
