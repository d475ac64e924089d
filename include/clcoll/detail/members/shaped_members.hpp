#pragma once
// The members of collections with several axes, where they differ from those with one.

#include <clcoll/detail/members/collection_members.hpp>

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

// NumPy would apply some of these along the first axis and some along the last, so clcoll guesses neither.
#define CLCOLL_DETAIL_NEEDS_ONE_AXIS(name)                                                                             \
    template <class... X>                                                                                              \
    const Self& name(const X&... /*arguments*/) const {                                                                \
        static_assert(never<X...>,                                                                                     \
                      "clcoll: " #name                                                                                 \
                      " needs a collection with one axis; call flatten() first, or use m(i, j), at, slice_axis, "      \
                      "scan_axis or sort_axis");                                                                       \
        return static_cast<const Self&>(*this);                                                                        \
    }

namespace clcoll::detail {

template <class Self, Element T, int Rank>
class ShapedMembers : public CollectionMembers<Self, T, Rank> {
public:
    Shape<Rank> shape() const { return this->node_ ? shape_ : Shape<Rank>{}; }

    template <Lambda F>
    auto map(const F& f) const& {
        using R = ResultOf<F, T>;
        return shaped_map<R>(map_elements<R, T>(this->node(), f), shape());
    }

    template <Lambda F>
    auto map(const F& f) && {
        const Shape<Rank> own = shape();
        auto flat = static_cast<LazyMembers<Self, T>&&>(*this).map(f);
        return shaped_map<ResultOf<F, T>>(clcoll_node(std::move(flat)), own);
    }

    template <std::size_t I>
        requires(I < part_count<T>)
    const Rebind<Self, PartType<I, T>> get() const& {
        return this->flatten().template get<I>().reshape(shape());
    }

    template <std::size_t I>
        requires(I < part_count<T>)
    auto get() && {
        return this->flatten().template get<I>().reshape(shape());
    }

    template <class Member, class Owner>
        requires std::is_base_of_v<Owner, T> && Element<Member>
    const Rebind<Self, Member> field(Member Owner::* member) const {
        return this->flatten().field(member).reshape(shape());
    }

    CLArray<T, Rank> eval() const { return {FromNode{}, store(this->node()), shape()}; }
    CLArray<T, Rank> to(const Context& context) const {
        return {FromNode{}, copy_to_context(this->node(), context), shape()};
    }

    /// The element at plain indices.
    template <IndexType... I>
        requires(sizeof...(I) == Rank)
    CLScalar<T> operator()(I... indices) const& {
        return {FromNode{}, read_element(this->node(), &this->node_, position_of(indices...))};
    }

    /// The element at indices of which some are traced, inside a function.
    template <IndexOperand... I>
        requires(sizeof...(I) == Rank && !(IndexType<I> && ...))
    ConstElement<Self, T> operator()(const I&... indices) const& {
        if (current_tracer() == nullptr) {
            return known_const_element<Self, T>(&this->node_, position_of(lower<std::int64_t>(indices)...),
                                                (*this)(lower<std::int64_t>(indices)...).get());
        }
        const NodePtr node = this->node();
        return traced_const_element<Self, T>(node, traced_position(node, indices...), through(false));
    }

    CLCOLL_DETAIL_NEEDS_ONE_AXIS(operator[])
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(zip_with_index)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(slice)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(take)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(drop)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(reverse)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(gather)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(scatter)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(inclusive_scan)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(exclusive_scan)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(sort)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(sort_by)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(argsort)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(is_sorted)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(find)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(rolling)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(adjacent_difference)
    CLCOLL_DETAIL_NEEDS_ONE_AXIS(shuffle)

protected:
    ShapedMembers() = default;
    ShapedMembers(NodePtr node, const Shape<Rank>& shape)
        : CollectionMembers<Self, T, Rank>(std::move(node)), shape_(shape) {}

    template <Element R>
    static auto shaped_map(NodePtr node, const Shape<Rank>& shape) {
        note_shape(node, shape);
        return view_with_shape<R>(std::move(node), shape);
    }

    template <IndexType... I>
    std::int64_t position_of(I... indices) const {
        return plain_position(shape(), std::array{static_cast<std::int64_t>(indices)...}.data());
    }

    template <IndexOperand... I>
    Value traced_position(const NodePtr& node, const I&... indices) const {
        const std::array coordinates{clcoll_value(lift_as<std::int64_t>(indices))...};
        return checked_position(node, shape(), coordinates.data());
    }

    /// A bad coordinate becomes zero, which is valid unless there is no element at all.
    Through through(bool is_writable) const { return {&this->node_, is_writable, !this->empty()}; }

    Shape<Rank> shape_{};
};

} // namespace clcoll::detail

#undef CLCOLL_DETAIL_NEEDS_ONE_AXIS
