#pragma once
// What scalars and collections share: one node, and access to the parts of their element.

#include <clcoll/detail/host_layout.hpp>
#include <clcoll/expr.hpp>
#include <clcoll/shape.hpp>

#include <array>
#include <type_traits>
#include <utility>

namespace clcoll {

template <Element T>
class CLScalar;
template <Element T, int Rank = 1>
    requires detail::ValidRank<Rank>
class CLView;
template <Element T, int Rank = 1>
    requires detail::ValidRank<Rank>
class CLArray;
template <Element T>
class CLFilteredArray;

namespace detail {

/// Marks the constructors that wrap a node as it is.
struct FromNode {
    explicit FromNode() = default;
};

template <class Self, class U>
struct RebindElement;
template <class T, class U>
struct RebindElement<CLScalar<T>, U> : std::type_identity<CLScalar<U>> {};
template <class T, class U>
struct RebindElement<CLView<T>, U> : std::type_identity<CLView<U>> {};
template <class T, class U>
struct RebindElement<CLArray<T>, U> : std::type_identity<CLArray<U>> {};
template <class T, class U>
struct RebindElement<CLFilteredArray<T>, U> : std::type_identity<CLFilteredArray<U>> {};

/// `Self` with another element type.
template <class Self, class U>
using Rebind = typename RebindElement<Self, Plain<U>>::type;

template <Element T>
NodePtr constant_node(const T& value) {
    std::array<Value, fiber_count<T>> values;
    Value* out = values.data();
    for_each_leaf([&](const auto& leaf) { *out++ = known(leaf); }, value);
    return make_constant(values);
}

template <class Self, Element T>
class Handle {
public:
    using value_type = T;

    /// Part `I` of each element. Copies nothing.
    template <std::size_t I>
        requires(I < part_count<T>)
    auto get() const {
        return pick<PartType<I, T>>(count_fibers<T>(I));
    }

    /// One field of each element. Copies nothing.
    template <class Member, class Owner>
        requires std::is_base_of_v<Owner, T> && Element<Member>
    auto field(Member Owner::* member) const {
        return pick<Member>(first_fiber_of<T>(member));
    }

    Context context() const { return context_of(node()); }

    /// Whether the device has finished everything this was made from. Never waits.
    bool ready() const { return !node_ || is_ready(node_); }

    /// Waits for the result, and throws if computing it failed.
    void wait() const {
        if (node_) wait_for(node_);
    }

    /// The stages that compute this, why each is separate, and their source.
    std::string explain() const { return detail::explain(node()); }

    friend NodePtr clcoll_node(const Handle& handle) { return handle.node(); }
    friend NodePtr clcoll_node(Handle&& handle) { return handle.node_ ? std::move(handle.node_) : handle.node(); }
    friend Through clcoll_through(const Handle& handle) { return {&handle.node_}; }

protected:
    Handle() = default;
    explicit Handle(NodePtr node) : node_(std::move(node)) {}

    /// A handle that is new or moved from has no node, so that making one does not start OpenCL.
    NodePtr node() const {
        if (node_) return node_;
        if constexpr (DeviceScalar<Self>) {
            return constant_node(T{});
        } else {
            return make_empty(fiber_types<T>);
        }
    }

    NodePtr node_;

private:
    template <class Part>
    Rebind<Self, Part> pick(std::size_t first_fiber) const {
        return Rebind<Self, Part>(FromNode{}, make_pick(node(), first_fiber, fiber_count<Part>));
    }
};

template <class X>
concept HandleOperand = DeviceScalar<X> || Collection<X>;

/// Reads a captured collection at `index`, or a captured scalar if `index` is null, in the running trace.
template <Element T>
Traced<T> read_captured(const NodePtr& source, const Value* index, Through through = {}) {
    std::array<Value, fiber_count<T>> values;
    read_in_trace(source, through, index, values.data());
    return element_of_values<T>(values.data());
}

template <Element T, DeviceScalar Scalar>
Traced<T> read_scalar(const Scalar& scalar) {
    return current_tracer() != nullptr ? read_captured<T>(clcoll_node(scalar), nullptr) : lift_as<T>(scalar.get());
}

} // namespace detail

/// Part `I` of each element of a collection, or of a scalar.
template <std::size_t I, detail::HandleOperand X>
auto get(const X& handle) {
    return handle.template get<I>();
}

} // namespace clcoll

// Structured bindings.
#define CLCOLL_DETAIL_DESTRUCTURE(Kind)                                                                                \
    template <clcoll::Element T>                                                                                       \
        requires(clcoll::detail::part_count<T> > 0)                                                                    \
    struct std::tuple_size<clcoll::Kind<T>> : std::integral_constant<std::size_t, clcoll::detail::part_count<T>> {};   \
    template <std::size_t I, clcoll::Element T>                                                                        \
    struct std::tuple_element<I, clcoll::Kind<T>>                                                                      \
        : std::type_identity<clcoll::Kind<clcoll::detail::Plain<clcoll::detail::PartType<I, T>>>> {}

#define CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK(Kind)                                                                       \
    template <clcoll::Element T, int Rank>                                                                             \
        requires(clcoll::detail::part_count<T> > 0)                                                                    \
    struct std::tuple_size<clcoll::Kind<T, Rank>> : std::tuple_size<clcoll::CLScalar<T>> {};                           \
    template <std::size_t I, clcoll::Element T, int Rank>                                                              \
    struct std::tuple_element<I, clcoll::Kind<T, Rank>>                                                                \
        : std::type_identity<clcoll::Kind<clcoll::detail::Plain<clcoll::detail::PartType<I, T>>, Rank>> {}

CLCOLL_DETAIL_DESTRUCTURE(CLScalar);
CLCOLL_DETAIL_DESTRUCTURE(CLFilteredArray);
CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK(CLView);
CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK(CLArray);

#undef CLCOLL_DETAIL_DESTRUCTURE
#undef CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK
