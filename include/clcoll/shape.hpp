#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <utility>

namespace clcoll {

/// The extent along each axis.
template <int Rank>
struct Shape : std::array<std::int64_t, static_cast<std::size_t>(Rank)> {
    friend bool operator==(const Shape&, const Shape&) = default;

    friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
        const char* separator = "(";
        for (const std::int64_t extent : shape) out << std::exchange(separator, ", ") << extent;
        return out << ')';
    }
};

/// What a stencil reads beyond an edge, here of `a b c d`.
enum class Boundary : std::uint8_t {
    clamp,  ///< a a | a b c d | d d
    wrap,   ///< c d | a b c d | a b
    mirror, ///< c b | a b c d | c b
    zero    ///< 0 0 | a b c d | 0 0
};

struct KeepAxis {};

/// As the last argument of a reduction along an axis, it keeps that axis with an extent of 1.
inline constexpr KeepAxis keep_axis;

namespace detail {

inline constexpr int max_rank = 4;

template <int Rank>
concept ValidRank = Rank >= 1 && Rank <= max_rank;

template <class T>
inline constexpr bool is_shape = false;
template <int Rank>
inline constexpr bool is_shape<Shape<Rank>> = true;

/// Lets the extents in braces be integers of any types.
struct Extent {
    template <std::integral I>
    Extent(I n) : value(static_cast<std::int64_t>(n)) {}

    std::int64_t value;
};

template <std::size_t Rank>
auto shape_of(const Extent (&extents)[Rank]) {
    static_assert(Rank <= max_rank, "clcoll: a collection has at most four axes");
    constexpr std::size_t rank = Rank <= max_rank ? Rank : max_rank; // So that no second error follows.
    Shape<int{rank}> shape;
    for (std::size_t axis = 0; axis < rank; ++axis) shape[axis] = extents[axis].value;
    return shape;
}

} // namespace detail
} // namespace clcoll
