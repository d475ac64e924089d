#pragma once
// The compiled operations along axes. A node is flat and row-major; its handle keeps the shape.

#include <clcoll/detail/core/algorithms.hpp>
#include <clcoll/shape.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

namespace clcoll::detail {

/// A shape of any rank.
class Extents {
public:
    Extents() = default;
    template <int Rank>
    Extents(const Shape<Rank>& shape) : rank_(Rank) {
        std::ranges::copy(shape, values_.begin());
    }

    template <int Rank>
    Shape<Rank> as() const {
        Shape<Rank> shape{};
        std::copy_n(begin(), Rank, shape.begin());
        return shape;
    }

    const std::int64_t* begin() const { return values_.data(); }
    const std::int64_t* end() const { return begin() + rank_; }
    std::size_t size() const { return rank_; }
    std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
    void push_back(std::int64_t extent) { values_[rank_++] = extent; }

    friend bool operator==(const Extents&, const Extents&) = default;

private:
    std::array<std::int64_t, max_rank> values_{};
    std::size_t rank_ = 0;
};

struct Shaped {
    NodePtr node;
    Extents extents;
};

// Each throws `UsageError` for a bad shape or axis. A negative axis counts from the last.

std::int64_t count_elements(const char* operation, std::span<const std::int64_t> extents);
/// Of equal rank. Each extent of 1 stretches to the other's.
Extents broadcast_shape(const Extents& a, const Extents& b);
NodePtr broadcast(Shaped input, const Extents& extents);
/// `other` must stretch to `own`.
void require_kept_shape(const Extents& own, const Extents& other);
/// `strides` count elements, and may be negative or zero.
NodePtr borrow_strided(const HostLayout& layout, const void* first, const Extents& extents, const Extents& strides);

/// One extent may be -1, for whatever the others leave.
Shaped reshape(const char* operation, Shaped input, const Extents& extents);
Shaped replicate(Shaped input, std::int64_t axis, std::int64_t n);
/// A scalar becomes an array of one element.
Shaped with_new_axis(const char* operation, Shaped input, std::int64_t axis);
Shaped select_along(Shaped input, std::int64_t axis, std::int64_t index);
Shaped slice_along(Shaped input, std::int64_t axis, std::int64_t from, std::int64_t to, std::int64_t step);
Shaped permute(Shaped input, std::span<const std::int64_t> axes);
/// `element` takes the coordinates. Without a `like`, the result is in the current context.
NodePtr generate(const Extents& extents, const Callback& element, std::size_t result_count,
                 const NodePtr& like = nullptr);

/// The flat position, in the running trace, of coordinates that are checked there.
Value checked_position(const NodePtr& node, const Extents& extents, const Value* coordinates);
/// Throws `EvaluationError` for one out of range; in a trace, where it may never be read, gives a bad index.
std::int64_t plain_position(const Extents& extents, const std::int64_t* coordinates);

/// Overwrites the block whose first corner is there, in an array of these `extents`.
void assign_block(NodePtr& destination, const Extents& extents, const Extents& corner, Shaped block);

Shaped reduce_along(const char* operation, Shaped input, std::int64_t axis, Reduction kind,
                    std::span<const Type> result_types);
Shaped variance_along(Shaped input, std::int64_t axis);
/// The first element of each line, stored. Lines must not be empty.
Shaped first_along(const char* operation, Shaped input, std::int64_t axis);
Shaped fold_along(Shaped input, std::int64_t axis, const NodePtr& init, const Operator& op);
NodePtr scan_along(Shaped input, std::int64_t axis, const Operator& op);

/// What is asked of each line along an axis.
struct LineOrder {
    enum class Gives : std::uint8_t { elements, positions };

    const char* operation;
    std::int64_t axis;
    Gives gives = Gives::elements;
    /// With a count, only so many are wanted, and the largest first.
    std::optional<std::int64_t> top = std::nullopt;
};

Shaped sort_along(Shaped input, const LineOrder& wanted, const Order& order);

/// The surroundings of one position, while a stencil is traced.
class Surroundings;

void read_neighbour(const Surroundings& around, const Value* offsets, Value* element);
Value coordinate_of(const Surroundings& around, std::int64_t axis);
NodePtr make_stencil(Shaped input, std::int64_t radius, Boundary boundary, LambdaSite& site, std::size_t result_count,
                     const std::function<void(const Surroundings&, Value*)>& body);

/// The shape of the product.
Extents product_shape(const Extents& a, const Extents& b);
/// Of one numeric fiber each, of one type. Null if the matrices are too thin for tiles to pay.
NodePtr tiled_product(const Shaped& a, const Shaped& b);

} // namespace clcoll::detail
