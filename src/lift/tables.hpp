#pragma once
// Machine code does not say how long an array is. So the device gets a window of rows, which is a guess, and checks
// each index against it. An element that misses reports its row, and the call is made again with a wider window.

#include "lift/binding.hpp"

#include <cstddef>
#include <vector>

namespace clcoll::detail::lifting {

/// The rows of a captured `std::vector` or `std::span`, if the table seems to be one, and else 0.
std::int64_t apparent_length(const Binding& binding, const TableRecipe& table);

class Window {
public:
    /// It leaves out `written`, which the call will change.
    Window(const Binding& binding, const TableRecipe& table, std::span<const std::byte> written);

    std::int64_t first_row() const { return rows_.first; }
    std::int64_t row_count() const { return rows_.end - rows_.first; }
    /// One field of each row, side by side. It has at least one element.
    std::vector<std::byte> column(const TableRecipe::Field& field) const;

    /// False if the memory up to `row` cannot be read.
    bool widen_to(std::int64_t row);

private:
    struct Rows {
        std::int64_t first = 0;
        std::int64_t end = 0;
    };

    bool try_to_read(Rows rows);
    bool read_around(Rows needed, std::int64_t before, std::int64_t after);

    const TableRecipe* table_;
    Address origin_;
    std::span<const std::byte> written_;
    Rows rows_;
    /// The address that `bytes_` were copied from.
    Address start_ = 0;
    std::vector<std::byte> bytes_;
};

} // namespace clcoll::detail::lifting
