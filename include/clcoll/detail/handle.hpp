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
template <class T, int Rank, class U>
struct RebindElement<CLView<T, Rank>, U> : std::type_identity<CLView<U, Rank>> {};
template <class T, int Rank, class U>
struct RebindElement<CLArray<T, Rank>, U> : std::type_identity<CLArray<U, Rank>> {};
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

    /// Part `I` of each element. It shares this one's memory, but is a value of its own. So it is const, and a
    /// reference to it cannot be taken for a way to change this one.
    template <std::size_t I>
        requires(I < part_count<T>)
    const Rebind<Self, PartType<I, T>> get() const& {
        return pick<PartType<I, T>>(count_fibers<T>(I));
    }

    template <std::size_t I>
        requires(I < part_count<T>)
    auto get() && {
        return pick<PartType<I, T>>(count_fibers<T>(I));
    }

    /// One field of each element, likewise.
    template <class Member, class Owner>
        requires std::is_base_of_v<Owner, T> && Element<Member>
    const Rebind<Self, Member> field(Member Owner::* member) const {
        return pick<Member>(first_fiber_of<T>(member));
    }

    Context context() const { return context_of(node()); }

    /// Whether the device has finished everything this was made from. Never waits.
    bool ready() const { return !node_ || is_ready(node_); }

    /// Waits for the result, and throws if computing it failed.
    void wait() const {
        if (node_) wait_for(to_be_read(node()));
    }

    /// The stages that compute this, why each is separate, and their source.
    std::string explain() const { return detail::explain(node()); }

    friend NodePtr clcoll_node(const Handle& handle) { return handle.node(); }
    friend NodePtr clcoll_node(Handle&& handle) {
        if (!handle.node_) return handle.node();
        note_use(*handle.node_);
        return std::move(handle.node_);
    }
    friend Through clcoll_through(const Handle& handle) { return {&handle.node_}; }

protected:
    Handle() = default;
    explicit Handle(NodePtr node) : node_(std::move(node)) {}
    Handle(const Handle& other) : node_(other.node_) {}
    Handle(Handle&& other) noexcept : node_(std::move(other.node_)) {}
    Handle& operator=(const Handle& other) { // NOLINT(bugprone-unhandled-self-assignment): it is harmless
        node_to_change() = other.node_;
        return *this;
    }
    // NOLINTNEXTLINE(performance-noexcept-move-constructor, bugprone-exception-escape): a bound part refuses it
    Handle& operator=(Handle&& other) {
        node_to_change() = std::move(other.node_);
        return *this;
    }

    NodePtr& node_to_change() {
        if (is_bound_part_) throw_part_is_a_copy();
        return node_;
    }

    /// A handle that is new or moved from has no node, so that making one does not start OpenCL.
    NodePtr node() const {
        if (node_) {
            note_use(*node_);
            return node_;
        }
        if constexpr (DeviceScalar<Self>) {
            return constant_node(T{});
        } else {
            return make_empty(fiber_types<T>);
        }
    }

    /// Mutable so that `a[i]`, which is const, can let go of its array.
    mutable NodePtr node_;
    /// See `NamedPart`. A copy does not inherit it.
    bool is_bound_part_ = false;

private:
    template <class Part>
    Rebind<Self, Part> pick(std::size_t first_fiber) const {
        return Rebind<Self, Part>(FromNode{}, make_pick(node(), first_fiber, fiber_count<Part>));
    }
};

/// What a structured binding names. `auto [x, y] = a` gets its parts from an rvalue, and they are copies. Those of
/// `auto& [x, y] = a` come const from an lvalue. They look like references but are copies too, so they refuse changes.
template <class Part>
class NamedPart : public Part {
public:
    NamedPart(Part&& part) : Part(std::move(part)) {}
    NamedPart(const Part&& part) : Part(part) { this->is_bound_part_ = true; }
    using Part::operator=;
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

/// `a[index]` of an array, in the running trace.
template <Element T>
Expr<T>& refer_to_captured(const NodePtr& source, Value index, Through through) {
    std::array<Value, fiber_count<T>> values;
    through.is_reference = true;
    read_in_trace(source, through, &index, values.data());
    return element_reference<T>(through.handle, index, through.is_writable, values.data());
}

/// The same outside a trace, where the element has been read already.
template <Element T>
Expr<T>& refer_to_known(const NodePtr* handle, std::int64_t index, const T& element) {
    return element_reference<T>(handle, known(index), false, values_of_element<T>(element).data());
}

template <class Self>
inline constexpr bool owns_elements = false;
template <Element T, int Rank>
inline constexpr bool owns_elements<CLArray<T, Rank>> = true;

/// An element of a view or of a const array. As a const rvalue it takes no store, and an assignment is explained. That
/// of an array lives on, so that a reference to it sees later stores.
template <class Self, Element T>
using ConstElement = std::conditional_t<owns_elements<Self>, const Traced<T>&&, const Traced<T>>;

template <class Self, Element T>
ConstElement<Self, T> traced_const_element(const NodePtr& source, Value index, Through through) {
    if constexpr (owns_elements<Self>) {
        return std::move(refer_to_captured<T>(source, index, through));
    } else {
        return read_captured<T>(source, &index, through);
    }
}

template <class Self, Element T>
ConstElement<Self, T> known_const_element(const NodePtr* handle, std::int64_t index, const T& element) {
    if constexpr (owns_elements<Self>) {
        return std::move(refer_to_known(handle, index, element));
    } else {
        return lift_as<T>(element);
    }
}

template <Element T, DeviceScalar Scalar>
Traced<T> read_scalar(const Scalar& scalar) {
    return current_tracer() != nullptr ? read_captured<T>(clcoll_node(scalar), nullptr) : lift_as<T>(scalar.get());
}

} // namespace detail

/// Part `I` of each element of a collection, or of a scalar.
template <std::size_t I, detail::HandleOperand X>
decltype(auto) get(const X& handle) {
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
        : std::type_identity<                                                                                          \
              clcoll::detail::NamedPart<clcoll::Kind<clcoll::detail::Plain<clcoll::detail::PartType<I, T>>>>> {}

#define CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK(Kind)                                                                       \
    template <clcoll::Element T, int Rank>                                                                             \
        requires(clcoll::detail::part_count<T> > 0)                                                                    \
    struct std::tuple_size<clcoll::Kind<T, Rank>> : std::tuple_size<clcoll::CLScalar<T>> {};                           \
    template <std::size_t I, clcoll::Element T, int Rank>                                                              \
    struct std::tuple_element<I, clcoll::Kind<T, Rank>>                                                                \
        : std::type_identity<                                                                                          \
              clcoll::detail::NamedPart<clcoll::Kind<clcoll::detail::Plain<clcoll::detail::PartType<I, T>>, Rank>>> {}

CLCOLL_DETAIL_DESTRUCTURE(CLScalar);
CLCOLL_DETAIL_DESTRUCTURE(CLFilteredArray);
CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK(CLView);
CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK(CLArray);

template <class Part>
    requires requires { std::tuple_size<Part>::value; }
struct std::tuple_size<clcoll::detail::NamedPart<Part>> : std::tuple_size<Part> {};

template <std::size_t I, class Part>
struct std::tuple_element<I, clcoll::detail::NamedPart<Part>> : std::tuple_element<I, Part> {};

#undef CLCOLL_DETAIL_DESTRUCTURE
#undef CLCOLL_DETAIL_DESTRUCTURE_ANY_RANK
