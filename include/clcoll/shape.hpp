#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clcoll {

/// The extent along each axis.
template <int Rank>
struct Shape : std::array<std::int64_t, static_cast<std::size_t>(Rank)> {
    friend bool operator==(const Shape&, const Shape&) = default;
};

} // namespace clcoll
