#pragma once

#include <clcoll/detail/host_elements.hpp>
#include <clcoll/view.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

/// A shape is a range too, but of extents, which must not be taken for elements.
template <class R>
concept HostRange = !Collection<R> && !is_shape<std::remove_cvref_t<R>> && std::ranges::input_range<R>;

template <class R, class T>
concept HostRangeOf = HostRange<R> && std::convertible_to<std::ranges::range_reference_t<R>, T>;

template <Element T, HostRangeOf<T> R>
NodePtr upload_range(R&& range) {
    const HostElements<T> elements(std::forward<R>(range));
    return upload(host_layout<T>(), elements.data(), elements.size());
}

/// Throws unless the shape has just as many elements.
template <Element T>
Shaped arranged(const CLArray<T>& flat, const Extents& shape) {
    return reshape("CLArray", {node_as<T>(flat), flat.shape()}, shape);
}

/// What `a[i]` is for a plain index: the element as it was when indexed, and the place to write to. It is made const,
/// so that a reference to it can be told from a copy.
template <Element T>
class ElementOf : public CLScalar<T> {
public:
    ElementOf(NodePtr& array, std::int64_t index, bool is_of_bound_part)
        : CLScalar<T>(FromNode{}, read_element(array, &array, index)), array_(is_of_bound_part ? nullptr : &array),
          index_(index) {}
    ElementOf(const ElementOf&) = default;
    ElementOf(ElementOf&&) noexcept = default;

    template <ValueOf<T> X>
    void operator=(X&& value) const&& {
        if (array_ == nullptr) throw_part_is_a_copy();
        if (current_tracer() != nullptr) {
            refer_to_captured<T>(*array_, known(index_), {array_, true}) = lift_as<T>(value);
            return;
        }
        NodePtr element = scalar_node<T>(std::forward<X>(value));
        this->node_.reset(); // Else the array would have a second owner, and be copied.
        assign_part(*array_, index_, std::move(element));
    }

    template <ValueOf<T> X>
    void operator=(X&& /*value*/) const& {
        static_assert(never<X>, "clcoll: a reference to a[i] with a plain index cannot store; write a[i] = value");
    }

    /// A named copy is a value of its own: `auto v = a[i]; v = 0;` leaves the array alone.
    template <ValueOf<T> X>
    ElementOf& operator=(X&& value) & {
        this->node_ = scalar_node<T>(std::forward<X>(value));
        return *this;
    }

    ElementOf& operator=(const ElementOf&) & = default;

    friend NodePtr clcoll_node(const ElementOf&& element) { return std::move(element.node_); }

private:
    NodePtr* array_;
    std::int64_t index_;
};

} // namespace detail

/// Elements stored on the device, one buffer for each primitive field.
template <Element T, int Rank>
    requires detail::ValidRank<Rank>
class CLArray : public detail::CollectionMembers<CLArray<T, Rank>, T> {
    static_assert(Rank == 1, "clcoll: include <clcoll/clcoll.hpp> for collections with several axes");
    using Base = detail::CollectionMembers<CLArray, T>;

public:
    CLArray() = default;
    CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(CLArray);
    ~CLArray() { detail::forget_array(&this->node_); }
    CLArray(detail::FromNode /*tag*/, detail::NodePtr node) : Base(std::move(node)) {}

    /// `n` times `T{}`: zeros, or the default values of a struct.
    explicit CLArray(std::int64_t n) : CLArray(n, T{}) {}
    explicit CLArray(const Shape<Rank>& shape) : CLArray(shape[0]) {}

    template <int OtherRank>
    explicit CLArray(const Shape<OtherRank>& /*shape*/) {
        static_assert(OtherRank == Rank, "clcoll: this shape has several axes; name their number, as in CLArray<T, 2>");
    }

    /// As for several axes. `S` keeps braces out: `CLArray({3}, x)` would be ambiguous for some elements.
    template <std::same_as<Shape<Rank>> S, detail::ValueOf<T> X>
    CLArray(const S& shape, const X& value) : CLArray(shape[0], value) {}

    template <std::same_as<Shape<Rank>> S, detail::HostRangeOf<T> R = std::initializer_list<T>>
        requires(!detail::ValueOf<R, T>)
    CLArray(const S& shape, R&& range) : Base(detail::arranged(CLArray(std::forward<R>(range)), shape).node) {}

    template <detail::ValueOf<T> X = T>
    CLArray(std::int64_t n, const X& value)
        : Base(detail::store(detail::make_fill(detail::make_indices("CLArray", n), detail::scalar_node<T>(value)))) {}

    CLArray(std::initializer_list<T> elements) : Base(detail::upload_range<T>(elements)) {}

    template <detail::HostRangeOf<T> R>
    CLArray(R&& range) : Base(detail::upload_range<T>(std::forward<R>(range))) {}

    template <std::input_iterator Iterator, std::sentinel_for<Iterator> Sentinel>
    CLArray(Iterator first, Sentinel last) // NOLINT(performance-unnecessary-value-param): it may be move-only
        : CLArray(std::ranges::subrange(std::move(first), std::move(last))) {}

    /// Enqueues the work. A filtered source is compacted.
    template <detail::CollectionOf<T> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLArray>)
    CLArray(C&& source) : Base(detail::store(detail::node_as<T>(std::forward<C>(source)))) {}

    /// The first `n` elements of a buffer in the current context's OpenCL context, which is retained and not copied.
    static CLArray adopt(cl_mem memory, std::int64_t n)
        requires detail::Primitive<T>
    {
        return {detail::FromNode{}, detail::adopt(memory, detail::type_of<T>, n)};
    }

    /// The buffer of one fiber, for commands on `context().native()`. From now on the array is written in place.
    cl_mem native(std::int64_t fiber = 0) & { return detail::share_for_writing(stored(), fiber); }
    /// The same, only to be read.
    cl_mem native(std::int64_t fiber = 0) const& { return detail::share_for_reading(this->node(), fiber); }
    cl_mem native(std::int64_t fiber = 0) && = delete;

    /// Each `begin()` waits and downloads the elements; `host()` does that once.
    detail::SnapshotIterator<T> begin() const { return {this->host(), 0}; }
    detail::SnapshotIterator<T> end() const { return {{}, this->size()}; }

    /// Takes the source's length. Overwrites this array's memory where nothing else can see it.
    template <detail::CollectionOf<T> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLArray>)
    CLArray& operator=(C&& source) & {
        detail::assign(this->node_to_change(), detail::node_as<T>(std::forward<C>(source)));
        return *this;
    }

    /// Fills.
    template <detail::ValueOf<T> X>
    CLArray& operator=(X&& value) & {
        if (this->node_) {
            detail::assign(this->node_to_change(),
                           detail::make_fill(this->node_, detail::scalar_node<T>(std::forward<X>(value))));
        }
        return *this;
    }

    /// Overwrites the elements from `offset` on.
    template <detail::CollectionOf<T> C = CLArray>
    void assign(std::int64_t offset, C&& source) & {
        detail::assign_part(stored_to_change(), offset, detail::node_as<T>(std::forward<C>(source)));
    }

    using Base::operator[];

    template <detail::IndexType I>
    const detail::ElementOf<T> operator[](I index) & {
        return {stored(), static_cast<std::int64_t>(index), this->is_bound_part_};
    }

    /// The element at a traced index. In a `parallel_for`, assigning to it or to a field of it stores.
    template <detail::IndexType I>
    Expr<T>& operator[](const Expr<I>& index) & {
        if (detail::current_tracer() != nullptr)
            return detail::refer_to_captured<T>(stored(), clcoll_value(index), {&this->node_, !this->is_bound_part_});
        const auto position = static_cast<std::int64_t>(index.get());
        return detail::refer_to_known(&this->node_, position, (*this)[position].get());
    }

    using Base::operator();

    template <detail::IndexOperand I>
    decltype(auto) operator()(const I& index) & {
        return (*this)[index];
    }

    friend detail::NodePtr& clcoll_storage(CLArray& array) { return array.stored_to_change(); }

private:
    detail::NodePtr& stored_to_change() {
        stored();
        return this->node_to_change();
    }

    detail::NodePtr& stored() {
        if (!this->node_) {
            detail::excuse_side_effect();
            this->node_ = this->node();
        }
        return this->node_;
    }
};

template <detail::Collection C>
CLArray(C&&) -> CLArray<detail::Plain<C>, detail::rank_of<C>>;

template <detail::HostRange R>
CLArray(R&&) -> CLArray<std::ranges::range_value_t<R>>;

} // namespace clcoll

template <clcoll::Element T>
    requires(clcoll::detail::part_count<T> > 0)
struct std::tuple_size<clcoll::detail::ElementOf<T>> : std::tuple_size<clcoll::CLScalar<T>> {};

template <std::size_t I, clcoll::Element T>
struct std::tuple_element<I, clcoll::detail::ElementOf<T>> : std::tuple_element<I, clcoll::CLScalar<T>> {};
