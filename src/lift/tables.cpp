#include "lift/tables.hpp"

#include <algorithm>
#include <cstring>

namespace clcoll::detail::lifting {
namespace {

constexpr std::int64_t largest_window = std::int64_t{1} << 33;
constexpr std::int64_t guessed_bytes = 1 << 14;
constexpr std::int64_t growth = 3;

template <std::int64_t size>
void copy_spaced(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* to) {
    for (std::int64_t k = 0; k < count; ++k) std::memcpy(to + k * size, from + k * stride, size);
}

} // namespace

// A vector keeps its end after its pointer, and a span its length.
std::int64_t apparent_length(const Binding& binding, const TableRecipe& table) {
    constexpr std::uint64_t most_plausible = 1 << 28;
    const Step& base = binding.recipe->steps[table.base];
    std::uint64_t neighbour = 0;
    if (base.key.op != Op::load || table.stride < 0 ||
        !read_memory(binding.values[base.key.operands[0]] + sizeof(Address), sizeof neighbour, &neighbour))
        return 0;
    const std::uint64_t bytes = neighbour - binding.values[table.base];
    if (bytes <= most_plausible) return static_cast<std::int64_t>(bytes) / table.stride;
    return neighbour <= most_plausible / 8 ? static_cast<std::int64_t>(neighbour) : 0;
}

Window::Window(const Binding& binding, const TableRecipe& table, std::span<const std::byte> written)
    : table_(&table), origin_(binding.values[table.base] + table.offset), written_(written) {
    // Nothing that the result needs is read from it.
    if (table.fields.empty()) {
        rows_ = {INT64_MIN / 2, INT64_MAX / 2};
        return;
    }
    const std::int64_t guess = std::max(apparent_length(binding, table), guessed_bytes / std::abs(table.stride));
    const auto length = static_cast<std::int64_t>(std::min(static_cast<std::uint64_t>(guess), table.last_row));
    // The row at the base may lie before the array, as for `a[i - 1]`.
    if (!read_around({0, 1}, 0, length)) read_around({1, 2}, 0, length);
}

bool Window::try_to_read(Rows rows) {
    const std::int64_t stride = table_->stride;
    if (rows.end - rows.first > largest_window / std::abs(stride)) return false;
    std::int64_t lowest = INT64_MAX;
    std::int64_t highest = INT64_MIN;
    for (const auto& [offset, type] : table_->fields) {
        lowest = std::min(lowest, offset);
        highest = std::max(highest, offset + ir::byte_size(type));
    }
    const auto row_address = [&](std::int64_t row) {
        return origin_ + static_cast<Address>(row) * static_cast<Address>(stride);
    };
    const Address start = row_address(stride > 0 ? rows.first : rows.end - 1) + static_cast<Address>(lowest);
    const auto size = static_cast<std::size_t>((rows.end - 1 - rows.first) * std::abs(stride) + highest - lowest);
    const auto written = reinterpret_cast<Address>(written_.data());
    if ((!written_.empty() && start < written + written_.size() && written < start + size) || !is_readable(start) ||
        !is_readable(start + size - 1))
        return false;
    std::vector<std::byte> bytes(size);
    if (!read_memory(start, size, bytes.data())) return false;
    rows_ = rows;
    start_ = start;
    bytes_ = std::move(bytes);
    return true;
}

/// Takes as many of the rows before and after as can be had.
bool Window::read_around(Rows needed, std::int64_t before, std::int64_t after) {
    const auto fewer = [](std::int64_t surplus, int attempt) {
        return attempt < 2 ? std::max<std::int64_t>(surplus - 1, 0) : surplus / 2;
    };
    for (int attempt = 0; !try_to_read({needed.first - before, needed.end + after}); ++attempt) {
        if (before == 0 && after == 0) return false;
        before = fewer(before, attempt);
        after = fewer(after, attempt);
    }
    return true;
}

bool Window::widen_to(std::int64_t row) {
    if (table_->fields.empty() || row < -largest_window || row > largest_window) return false;
    if (row_count() == 0) return read_around({row, row + 1}, 0, guessed_bytes);
    const Rows needed{std::min(rows_.first, row), std::max(rows_.end, row + 1)};
    const std::int64_t surplus = growth * (needed.end - needed.first);
    return needed.end - needed.first > row_count() &&
           read_around(needed, row < rows_.first ? surplus : 0, row < rows_.first ? 0 : surplus);
}

std::vector<std::byte> Window::column(const TableRecipe::Field& field) const {
    const std::size_t size = size_of(field.type);
    const auto count = static_cast<std::size_t>(row_count());
    const auto stride = static_cast<Address>(table_->stride);
    std::vector<std::byte> values(std::max<std::size_t>(count, 1) * size);
    const Address first =
        origin_ + static_cast<Address>(rows_.first) * stride + static_cast<Address>(field.offset) - start_;
    if (stride == size && count > 0) {
        std::memcpy(values.data(), &bytes_[first], values.size());
    } else if (count > 0) {
        const auto copy = size == 1   ? copy_spaced<1>
                          : size == 2 ? copy_spaced<2>
                          : size == 4 ? copy_spaced<4>
                                      : copy_spaced<8>;
        copy(&bytes_[first], table_->stride, row_count(), values.data());
    }
    return values;
}

} // namespace clcoll::detail::lifting
