#pragma once
// The members of every collection that rearrange its axes, and stencils. A negative axis counts from the last.

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/detail/members/line_members.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

namespace clcoll {

/// What a stencil's function is given: the elements around one position.
template <Element T, int Rank>
class Neighbours {
public:
    explicit Neighbours(const detail::Surroundings& around) : around_(&around) {}

    /// The element at these offsets, none of which may be beyond the radius.
    template <detail::IndexOperand... I>
    detail::Traced<T> operator()(const I&... offsets) const {
        static_assert(sizeof...(I) == Rank, "clcoll: a stencil takes one offset for each axis, as in at(dy, dx)");
        const std::array<detail::Value, sizeof...(I)> values{clcoll_value(detail::lift_as<std::int64_t>(offsets))...};
        std::array<detail::Value, detail::fiber_count<T>> element;
        detail::read_neighbour(*around_, values.data(), element.data());
        return detail::element_of_values<T>(element.data());
    }

    /// The position along `axis`.
    Expr<std::int64_t> index(std::int64_t axis = 0) const {
        return Expr<std::int64_t>(detail::coordinate_of(*around_, axis));
    }

private:
    const detail::Surroundings* around_;
};

namespace detail {

/// Depends on its axis, or clang would expand a pack of these to one.
template <std::size_t Axis>
using Coordinate = std::conditional_t<(Axis < max_rank), std::int64_t, void>;

template <int Rank, class F>
auto generate_like(const NodePtr& like, const Shape<Rank>& shape, const F& f) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
        using R = ResultOf<F, Coordinate<Axis>...>;
        return view_with_shape<R>(
            api::generate(shape, ElementFunction<F, R, Coordinate<Axis>...>(f).callback(), fiber_count<R>, like),
            shape);
    }(std::make_index_sequence<std::size_t{Rank}>{});
}

template <class Self, Element T, int Rank>
class AxisMembers : public LineMembers<Self, T, Rank> {
public:
    static constexpr int rank = Rank;

    /// The same elements in the same order. An array stays one, and copies nothing. One extent may be -1.
    template <int NewRank>
        requires ValidRank<NewRank>
    auto reshape(const Shape<NewRank>& shape) const {
        Shaped result = detail::reshape("reshape", shaped(), shape);
        return same_kind(std::move(result.node), result.extents.as<NewRank>());
    }

    template <std::size_t NewRank>
    auto reshape(const Extent (&extents)[NewRank]) const {
        return reshape(shape_of(extents));
    }

    auto flatten() const { return same_kind(this->node(), Shape<1>{}); }

    /// With a new axis of extent 1. An array stays one, and copies nothing.
    auto new_axis(std::int64_t axis) const
        requires(Rank < max_rank)
    {
        Shaped result = with_new_axis("new_axis", shaped(), axis);
        return same_kind(std::move(result.node), result.extents.as<Rank + 1>());
    }

    /// With a new axis of extent `n` at `axis`, along which the elements repeat.
    auto replicate(std::int64_t axis, std::int64_t n) const
        requires(Rank < max_rank)
    {
        return view<Rank + 1>(detail::replicate(shaped(), axis, n));
    }

    /// Position `index` of `axis`, which is dropped.
    auto at(std::int64_t axis, std::int64_t index) const { return view<Rank - 1>(select_along(shaped(), axis, index)); }

    /// `slice` along one axis.
    auto slice_axis(std::int64_t axis, std::int64_t from, std::int64_t to, std::int64_t step = 1) const {
        return view<Rank>(slice_along(shaped(), axis, from, to, step));
    }

    /// Axis k of the result is axis `axes[k]` here.
    auto permute_axes(const std::array<std::int64_t, std::size_t{Rank}>& axes) const {
        return view<Rank>(permute(shaped(), axes));
    }

    template <std::integral... Axis>
        requires(sizeof...(Axis) == Rank)
    auto permute_axes(Axis... axes) const {
        return permute_axes(std::array{static_cast<std::int64_t>(axes)...});
    }

    /// With the axes in reverse order.
    auto transpose() const {
        std::array<std::int64_t, std::size_t{Rank}> axes{};
        for (std::int64_t next = Rank; std::int64_t& axis : axes) axis = --next;
        return permute_axes(axes);
    }

    /// Element (i, j, ...) is the one here at `index(i, j, ...)`, which is a pair, tuple or array if there are several
    /// axes.
    template <int NewRank, Lambda F>
        requires ValidRank<NewRank>
    auto backpermute(const Shape<NewRank>& shape, const F& index) const {
        return generate_like(this->node(), shape, index).map([&]<class Index>(const Index& source) -> Traced<T> {
            if constexpr (fiber_count<Plain<Index>> != Rank) {
                static_assert(
                    never<F>,
                    "clcoll: the function of backpermute must return one index for each axis, as in std::pair(j, i)");
                return {};
            } else if constexpr (part_count<Index> == 0) {
                return self()(source);
            } else {
                return std::apply(self(), source);
            }
        });
    }

    template <std::size_t NewRank, Lambda F>
    auto backpermute(const Extent (&extents)[NewRank], const F& index) const {
        return backpermute(shape_of(extents), index);
    }

    /// `f(at)` at each position, where `at(dy, dx)` is a neighbour up to `radius` away along each axis.
    template <Lambda F>
    auto stencil(std::int64_t radius, Boundary boundary, const F& f) const {
        using At = Neighbours<T, Rank>;
        using R = typename decltype(find_result<decltype(call(f, std::declval<At&>())), T>())::type;
        const auto body = [&f](const Surroundings& around, Value* out) {
            At at(around);
            write_values(call_as<R>(f, at), out);
        };
        Shaped input = shaped();
        const Shape<Rank> shape = input.extents.template as<Rank>();
        return view_with_shape<R>(
            make_stencil(std::move(input), radius, boundary, site_of(f), fiber_count<R>, std::cref(body)), shape);
    }

    /// With one axis, the same as `[index]`.
    template <IndexOperand I>
        requires(Rank == 1)
    decltype(auto) operator()(const I& index) const& {
        return self()[index];
    }

protected:
    using LineMembers<Self, T, Rank>::LineMembers;

private:
    const Self& self() const { return static_cast<const Self&>(*this); }

    using LineMembers<Self, T, Rank>::shaped;

    template <int NewRank>
    static auto view(Shaped result) {
        return view_with_shape<T>(std::move(result.node), result.extents.as<NewRank>());
    }

    template <int NewRank>
    static auto same_kind(NodePtr node, const Shape<NewRank>& shape) {
        if constexpr (std::same_as<Self, CLArray<T, Rank>>) {
            return array_with_shape<T>(std::move(node), shape);
        } else {
            return view_with_shape<T>(std::move(node), shape);
        }
    }
};

} // namespace detail

} // namespace clcoll
