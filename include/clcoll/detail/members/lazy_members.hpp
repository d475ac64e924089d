#pragma once
// The members of every collection that return a view.

#include <clcoll/detail/common_shape.hpp>
#include <clcoll/detail/element_function.hpp>
#include <clcoll/scalar.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

namespace clcoll::detail {

template <class T>
concept IndexType = std::integral<T> || (std::is_enum_v<T> && std::is_convertible_v<T, std::int64_t>);

template <class X>
concept IndexOperand = ValueOperand<X> && IndexType<Plain<X>>;

template <Collection... C>
auto zip_collections(C&&... collections) {
    const auto shape = common_shape(collections...);
    std::array<NodePtr, sizeof...(C)> inputs{node_with_shape(std::forward<C>(collections), shape)...};
    return view_with_shape<std::tuple<Plain<C>...>>(make_map(inputs, nullptr), shape);
}

// The rvalue overloads hand their node on: a temporary that kept it would stop `a = a.map(f).map(g)` from
// running in place.
template <class Self, Element T>
class LazyMembers : public Handle<Self, T>, public CollectionTag {
public:
    template <Lambda F>
    auto map(const F& f) const& {
        using R = ResultOf<F, T>;
        return CLView<R>(FromNode{}, map_elements<R, T>(this->node(), f));
    }

    template <Lambda F>
    auto map(const F& f) && {
        using R = ResultOf<F, T>;
        const ElementFunction<F, R, T> function(f);
        const auto hand_on = [this] { return clcoll_node(std::move(*this)); };
        return CLView<R>(FromNode{},
                         api::map_last_use(this->node(), std::cref(hand_on), function.callback(), fiber_count<R>));
    }

    template <Lambda F>
    CLView<T> filter(const F& keep) const {
        return {FromNode{}, api::filter(this->node(), ElementFunction<F, bool, T>(keep).callback())};
    }

    template <Collection... C>
    auto zip(C&&... others) const& {
        return zip_collections(static_cast<const Self&>(*this), std::forward<C>(others)...);
    }

    template <Collection... C>
    auto zip(C&&... others) && {
        return zip_collections(static_cast<Self&&>(*this), std::forward<C>(others)...);
    }

    auto zip_with_index() const& { return indexed(this->node()); }
    auto zip_with_index() && { return indexed(clcoll_node(std::move(*this))); }

    /// As NumPy's `a[from:to:step]`: a negative position counts from the end, and both are clamped.
    CLView<T> slice(std::int64_t from, std::int64_t to, std::int64_t step = 1) const {
        return {FromNode{}, make_slice(this->node(), from, to, step)};
    }

    CLView<T> take(std::int64_t n) const { return {FromNode{}, make_take(this->node(), n)}; }
    CLView<T> drop(std::int64_t n) const { return {FromNode{}, make_drop(this->node(), n)}; }
    CLView<T> reverse() const { return {FromNode{}, make_reverse(this->node())}; }

    template <Collection Indices>
        requires IndexType<Plain<Indices>>
    CLView<T> gather(Indices&& indices) const {
        const NodePtr table = this->node();
        return std::forward<Indices>(indices).map([&table](const Expr<Plain<Indices>>& i) {
            const Value index = clcoll_value(i);
            return read_captured<T>(table, &index);
        });
    }

    /// The element at a plain index.
    template <IndexType I>
    CLScalar<T> operator[](I index) const& {
        return {FromNode{}, read_element(this->node(), &this->node_, static_cast<std::int64_t>(index))};
    }

    /// The element at a traced index, inside a function.
    template <IndexType I>
    ConstElement<Self, T> operator[](const Expr<I>& index) const& {
        if (current_tracer() != nullptr)
            return traced_const_element<Self, T>(this->node(), clcoll_value(index), {&this->node_});
        const auto position = static_cast<std::int64_t>(index.get());
        return known_const_element<Self, T>(&this->node_, position, (*this)[position].get());
    }

    /// The element at an index that is still on the device.
    template <IndexType I>
    CLScalar<T> operator[](const CLScalar<I>& index) const& {
        const auto read = [this](const Expr<I>& i) { return (*this)[i]; };
        if (holds_traced_values(clcoll_node(index)))
            return {FromNode{}, make_constant(values_of_element<T>(read(read_scalar<I>(index))))};
        return {FromNode{}, map_node<T, I>(clcoll_node(index), read)};
    }

protected:
    using Handle<Self, T>::Handle;

private:
    static auto indexed(NodePtr input) {
        return CLView<std::tuple<T, std::int64_t>>(FromNode{}, make_indexed(std::move(input)));
    }
};

} // namespace clcoll::detail
