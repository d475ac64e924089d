#pragma once
// Views and arrays with two to four axes. Their elements are in row-major order.

#include <clcoll/array.hpp>
#include <clcoll/detail/members/shaped_members.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace clcoll {

template <Element T, int Rank>
    requires detail::ValidRank<Rank> && (Rank > 1)
class CLView<T, Rank> : public detail::ShapedMembers<CLView<T, Rank>, T, Rank> {
    using Base = detail::ShapedMembers<CLView, T, Rank>;

public:
    CLView() = default;
    CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(CLView);
    CLView(detail::FromNode /*tag*/, detail::NodePtr node, const Shape<Rank>& shape) : Base(std::move(node), shape) {}

    template <detail::CollectionOf<T, Rank> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLView>)
    CLView(C&& source) : Base(nullptr, source.shape()) {
        this->node_ = detail::node_as<T>(std::forward<C>(source));
    }
};

template <Element T, int Rank>
    requires detail::ValidRank<Rank> && (Rank > 1)
class CLArray<T, Rank> : public detail::ShapedMembers<CLArray<T, Rank>, T, Rank> {
    using Base = detail::ShapedMembers<CLArray, T, Rank>;

public:
    CLArray() = default;
    CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(CLArray);
    ~CLArray() { detail::forget_array(&this->node_); }
    CLArray(detail::FromNode /*tag*/, detail::NodePtr node, const Shape<Rank>& shape) : Base(std::move(node), shape) {}

    /// Filled with `T{}`.
    explicit CLArray(const Shape<Rank>& shape) : CLArray(shape, T{}) {}

    template <detail::ValueOf<T> X>
    CLArray(const Shape<Rank>& shape, const X& value)
        : CLArray(CLArray<T>(detail::count_elements("CLArray", shape), value).reshape(shape)) {}

    /// The elements in row-major order, as many as the shape has.
    CLArray(const Shape<Rank>& shape, std::initializer_list<T> elements)
        : CLArray(arranged(CLArray<T>(elements), shape)) {}

    template <detail::HostRangeOf<T> R>
        requires(!detail::ValueOf<R, T>)
    CLArray(const Shape<Rank>& shape, R&& range) : CLArray(arranged(CLArray<T>(std::forward<R>(range)), shape)) {}

    /// Enqueues the work.
    template <detail::CollectionOf<T, Rank> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLArray>)
    CLArray(C&& source) : Base(nullptr, source.shape()) {
        this->node_ = detail::store(detail::node_as<T>(std::forward<C>(source)));
    }

    /// Takes the source's shape. Overwrites this array's memory where nothing else can see it.
    template <detail::CollectionOf<T, Rank> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLArray>)
    CLArray& operator=(C&& source) & {
        const Shape<Rank> shape = source.shape();
        detail::assign(this->node_to_change(), detail::node_as<T>(std::forward<C>(source)));
        this->shape_ = shape;
        return *this;
    }

    /// Fills.
    template <detail::ValueOf<T> X>
    CLArray& operator=(X&& value) & {
        if (this->node_)
            detail::assign(this->node_to_change(),
                           detail::make_fill(this->node_, detail::scalar_node<T>(std::forward<X>(value))));
        return *this;
    }

    /// Overwrites the block whose first corner is there. `block` may be a view of this array.
    template <std::same_as<Shape<Rank>> Corner, detail::CollectionOf<T, Rank> C = CLArray>
    void assign(const Corner& corner, C&& block) & {
        const Shape<Rank> extents = block.shape();
        detail::NodePtr source = detail::node_as<T>(std::forward<C>(block));
        detail::NodePtr& own = stored_to_change();
        detail::assign_block(own, this->shape_, corner, {std::move(source), extents});
    }

    template <std::size_t Count, detail::CollectionOf<T, Rank> C = CLArray>
    void assign(const detail::Extent (&corner)[Count], C&& block) & {
        static_assert(Count == Rank, "clcoll: the corner of a block has one index for each axis");
        assign(detail::shape_of(corner), std::forward<C>(block));
    }

    template <std::size_t Count, detail::Operand X>
        requires(detail::rank_of<X> != Rank)
    void assign(const detail::Extent (& /*corner*/)[Count], X&& /*block*/) & {
        static_assert(detail::never<X>, "clcoll: a block has as many axes as its array; add them with new_axis(axis), "
                                        "or make one with generate(shape, f)");
    }

    using Base::operator();

    template <detail::IndexType... I>
        requires(sizeof...(I) == Rank)
    const detail::ElementOf<T> operator()(I... indices) & {
        return {stored(), this->position_of(indices...), this->is_bound_part_};
    }

    /// In a `parallel_for`, assigning to the element or to a field of it stores.
    template <detail::IndexOperand... I>
        requires(sizeof...(I) == Rank && !(detail::IndexType<I> && ...))
    Expr<T>& operator()(const I&... indices) & {
        if (detail::current_tracer() != nullptr) {
            const detail::Value position = this->traced_position(stored(), indices...);
            return detail::refer_to_captured<T>(stored(), position, this->through(!this->is_bound_part_));
        }
        const std::int64_t position = this->position_of(detail::lower<std::int64_t>(indices)...);
        return detail::refer_to_known(&this->node_, position, this->flatten()[position].get());
    }

    /// As those of an array with one axis.
    cl_mem native(std::int64_t fiber = 0) & { return detail::share_for_writing(stored(), fiber); }
    cl_mem native(std::int64_t fiber = 0) const& { return detail::share_for_reading(this->node(), fiber); }
    cl_mem native(std::int64_t fiber = 0) && = delete;

    friend detail::NodePtr& clcoll_storage(CLArray& array) { return array.stored_to_change(); }

private:
    static CLArray arranged(const CLArray<T>& flat, const Shape<Rank>& shape) {
        detail::Shaped result = detail::arranged(flat, shape);
        return {detail::FromNode{}, std::move(result.node), result.extents.as<Rank>()};
    }

    detail::NodePtr& stored_to_change() {
        stored();
        return this->node_to_change();
    }

    detail::NodePtr& stored() {
        if (!this->node_) {
            detail::excuse_side_effect();
            this->shape_ = {};
            this->node_ = this->node();
        }
        return this->node_;
    }
};

} // namespace clcoll
