#include "ops/sparse/sparse.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail {
namespace {

template <class... Numbers>
[[noreturn]] void refuse(fmt::format_string<Numbers...> cause, Numbers&&... numbers) {
    throw UsageError("SparseMatrix: " + fmt::format(cause, std::forward<Numbers>(numbers)...));
}

template <std::integral Column>
void check_with(const Csr& csr, std::span<const Column> columns) {
    const std::span<const std::int64_t> offsets = csr.row_offsets;
    if (csr.rows < 0 || csr.cols < 0) refuse("the shape must not be negative, but is ({}, {})", csr.rows, csr.cols);
    if (std::ssize(offsets) - 1 != csr.rows)
        refuse("{} rows need one more row offset than that, but there are {}", csr.rows, offsets.size());
    if (std::ssize(columns) != csr.value_count)
        refuse("there are {} columns but {} values", columns.size(), csr.value_count);
    if (offsets[0] != 0) refuse("row 0 must start at offset 0, but starts at {}", offsets[0]);
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
        if (offsets[row + 1] < offsets[row])
            refuse("row offsets must not decrease, but row {} starts at {} and ends at {}", row, offsets[row],
                   offsets[row + 1]);
    }
    if (offsets.back() != csr.value_count)
        refuse("the last row ends at offset {}, but there are {} entries", offsets.back(), csr.value_count);
    const auto bad =
        std::ranges::find_if(columns, [&](std::int64_t column) { return column < 0 || column >= csr.cols; });
    if (bad == columns.end()) return;
    const auto row = std::ranges::upper_bound(offsets, bad - columns.begin()) - offsets.begin() - 1;
    refuse("column {} in row {} is out of range for shape ({}, {})", *bad, row, csr.rows, csr.cols);
}

} // namespace

void check_csr(const Csr& csr) {
    std::visit([&](auto columns) { check_with(csr, columns); }, csr.columns);
}

} // namespace clcoll::detail
