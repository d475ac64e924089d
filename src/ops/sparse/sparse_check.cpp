#include "ops/sparse/sparse.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail {
namespace {

template <std::integral Column>
void check_with(const Csr& csr, std::span<const Column> columns) {
    const auto refuse = [](const auto&... words) { throw UsageError(fmt::format("SparseMatrix: {}", words...)); };
    const std::span<const std::int64_t> offsets = csr.row_offsets;
    if (csr.rows < 0 || csr.cols < 0) refuse("the shape must not be negative, but is (", csr.rows, ", ", csr.cols, ")");
    if (std::ssize(offsets) - 1 != csr.rows)
        refuse(csr.rows, " rows need one more row offset than that, but there are ", offsets.size());
    if (std::ssize(columns) != csr.value_count)
        refuse("there are ", columns.size(), " columns but ", csr.value_count, " values");
    if (offsets[0] != 0) refuse("row 0 must start at offset 0, but starts at ", offsets[0]);
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
        if (offsets[row + 1] < offsets[row])
            refuse("row offsets must not decrease, but row ", row, " starts at ", offsets[row], " and ends at ",
                   offsets[row + 1]);
    }
    if (offsets.back() != csr.value_count)
        refuse("the last row ends at offset ", offsets.back(), ", but there are ", csr.value_count, " entries");
    const auto bad =
        std::ranges::find_if(columns, [&](std::int64_t column) { return column < 0 || column >= csr.cols; });
    if (bad == columns.end()) return;
    const auto row = std::ranges::upper_bound(offsets, bad - columns.begin()) - offsets.begin() - 1;
    refuse("column ", *bad, " in row ", row, " is out of range for shape (", csr.rows, ", ", csr.cols, ")");
}

} // namespace

void check_csr(const Csr& csr) {
    std::visit([&](auto columns) { check_with(csr, columns); }, csr.columns);
}

} // namespace clcoll::detail
