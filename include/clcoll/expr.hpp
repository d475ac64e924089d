#pragma once

#include <clcoll/detail/operand.hpp>
#include <clcoll/detail/trace.hpp>

#include <array>
#include <concepts>
#include <limits>
#include <ostream>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

/// True where `c ? t : u` has type `T`. Any other implicit conversion would truncate silently inside a `?:`.
template <class U, class T>
concept WidensTo =
    std::same_as<U, T> || (Number<T> && std::is_convertible_v<U, T> && std::same_as<std::common_type_t<U, T>, T>);

template <Element T, DeviceScalar Scalar>
Traced<T> read_scalar(const Scalar& scalar);

/// Assigns between values of one shape, plain or traced, converting leaf by leaf as C++ does.
template <class To, class From>
void convert_into(To& to, const From& from) {
    if constexpr (DeviceScalar<From>) {
        convert_into(to, read_scalar<Plain<From>>(from));
    } else if constexpr (is_complex<Plain<To>> && Primitive<Plain<From>>) {
        convert_into(part<0>(to), from);
        convert_into(part<1>(to), 0);
    } else if constexpr (part_count<To> > 0 || part_count<From> > 0) {
        for_each_part([](auto& to_part, const auto& from_part) { convert_into(to_part, from_part); }, to, from);
    } else if constexpr (Primitive<To> && is_expr<From>) {
        to = static_cast<To>(from.get());
    } else {
        to = static_cast<To>(from);
    }
}

/// Any single value as a traced one of element type `T`.
template <Element T, class X>
Traced<T> lift_as(const X& value) {
    if constexpr (std::same_as<X, Traced<T>>) {
        return value;
    } else {
        Traced<T> result{};
        convert_into(result, value);
        return result;
    }
}

template <ValueOperand X>
Traced<Plain<X>> lift(const X& value) {
    return lift_as<Plain<X>>(value);
}

/// The plain value of a traced one whose leaves are all known.
template <Element T, class X>
T lower(const X& value) {
    T result{};
    convert_into(result, value);
    return result;
}

template <class X>
void write_values(const X& traced, Value*& out) {
    for_each_leaf([&](const auto& leaf) { *out++ = clcoll_value(leaf); }, traced);
}

template <Element T>
Traced<T> read_values(const Value*& in) {
    Traced<T> result{};
    for_each_leaf([&]<class Leaf>(Leaf& leaf) { leaf = Leaf(*in++); }, result);
    return result;
}

template <Element T, class X>
std::array<Value, fiber_count<T>> values_of_element(const X& value) {
    std::array<Value, fiber_count<T>> values;
    Value* out = values.data();
    write_values(lift_as<T>(value), out);
    return values;
}

template <Element T>
Traced<T> element_of_values(const Value* values) {
    return read_values<T>(values);
}

/// `element = value`, where `element` is a temporary that was read from an array. Gives what was stored.
template <class E, class X>
Traced<Plain<E>> store_into(const E& element, const X& value) {
    const Traced<Plain<E>> stored = lift_as<Plain<E>>(value);
    for_each_leaf([](const auto& from, const auto& to) { store_element(clcoll_value(to), clcoll_value(from)); }, stored,
                  element);
    return stored;
}

template <class T>
consteval bool find_holds_sequence() {
    if constexpr (Sequence<T> || part_count<T> == 0) {
        return Sequence<T>;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (find_holds_sequence<PartType<I, T>>() || ...);
        }(std::make_index_sequence<part_count<T>>{});
    }
}

/// `Result`, but const if it holds a pair, tuple or array. Those let a temporary be assigned to, and `a[i] = x` would
/// then compile and store nothing.
template <class Result>
using ElementRead = std::conditional_t<find_holds_sequence<Plain<Result>>(), const Result, Result>;

/// What `a[i]` is in a function, for an array that can be stored into.
template <Element T>
using Storable = ElementRead<Expr<T>>;

void narrow_integer_literal_does_not_fit_use_cast();

} // namespace detail

/// What a lambda's `auto` parameter is while it is traced. Outside a trace it computes at once.
template <detail::Primitive T>
class Expr<T> {
public:
    using value_type = T;

    constexpr Expr() = default;
    constexpr explicit Expr(detail::Value value) : value_(value) {}

    template <detail::Primitive U>
    constexpr explicit(!detail::WidensTo<U, T>) Expr(const U& value) : value_(detail::known(static_cast<T>(value))) {}

    /// Allows `decltype(x) s = 0` for types narrower than `int`, where the literal fits.
    template <std::same_as<int> U, class... None> // The pack makes it lose to the explicit constructor above.
        requires(std::integral<T> && sizeof(T) < sizeof(int) && sizeof...(None) == 0)
    consteval Expr(const U& value, None... /*none*/) : value_(detail::known(static_cast<T>(value))) {
        if (static_cast<T>(value) != value) detail::narrow_integer_literal_does_not_fit_use_cast();
    }

    template <detail::Primitive U>
        requires(!std::same_as<U, T>)
    explicit(!detail::WidensTo<U, T>) Expr(const Expr<U>& other)
        : value_(detail::compute(detail::Op::convert, detail::type_of<T>, clcoll_value(other))) {}

    template <detail::DeviceScalar Scalar>
        requires detail::Primitive<detail::Plain<Scalar>>
    explicit(!detail::WidensTo<detail::Plain<Scalar>, T>) Expr(const Scalar& scalar)
        : Expr(detail::read_scalar<detail::Plain<Scalar>>(scalar)) {}

    constexpr Expr(const Expr&) = default;
    constexpr Expr& operator=(const Expr&) & = default;

    template <detail::ValueOperand X>
        requires std::is_convertible_v<detail::Plain<X>, T>
    Expr& operator=(const X& other) & {
        value_ = Expr(other).value_;
        return *this;
    }

    /// On `a[i]` or a field of it, in a `parallel_for`: a store. A named copy is a value of its own.
    template <detail::ValueOperand X>
        requires std::is_convertible_v<detail::Plain<X>, T>
    Expr operator=(const X& other) const&& {
        return detail::store_into(*this, other);
    }

    /// The plain value. Throws `TraceError` if it is not known until the kernel runs.
    T get() const {
        if (value_.trace != 0) detail::throw_value_is_traced();
        return detail::from_bits<T>(value_.bits);
    }

    explicit operator bool() const { return detail::decide(value_); }

    // Implicit for `long double` alone, which makes that the one viable overload of `std::cos` and its kin.
    template <class U>
        requires(std::is_arithmetic_v<U> && !std::same_as<U, bool>)
    explicit(!std::same_as<U, long double>) operator U() const {
        static_assert(!std::same_as<U, long double>,
                      "clcoll: std:: math functions cannot be traced; call them unqualified, as in cos(x)");
        static_assert(std::same_as<U, long double>,
                      "clcoll: a traced value has no plain number yet; write cast<int>(x) instead of int(x)");
        return U{};
    }

    Expr& operator++() & { return *this = *this + 1; }
    Expr& operator--() & { return *this = *this - 1; }
    Expr operator++(int) & { return std::exchange(*this, Expr(*this + 1)); }
    Expr operator--(int) & { return std::exchange(*this, Expr(*this - 1)); }
    Expr operator++() const&& { return std::move(*this) = *this + 1; }
    Expr operator--() const&& { return std::move(*this) = *this - 1; }
    Expr operator++(int) const&& { return ++std::move(*this), *this; }
    Expr operator--(int) const&& { return --std::move(*this), *this; }

    friend constexpr detail::Value clcoll_value(const Expr& expr) { return expr.value_; }

    friend std::ostream& operator<<(std::ostream& out, const Expr& expr)
        requires detail::Number<T>
    {
        return expr.value_.trace != 0 ? out << "<traced>" : out << expr.get();
    }

private:
    detail::Value value_{0, 0, detail::type_of<T>};
};

// The assignments of a compound `Expr`: to a named one as usual, and to `a[i]` as a store. `{x, y}` is a `Braced`.
#define CLCOLL_DETAIL_ASSIGN_OR_STORE(T, Braced)                                                                       \
    Expr(const Expr&) = default;                                                                                       \
    Expr& operator=(const Expr&)& = default;                                                                           \
    template <detail::ValueOperand X = Braced>                                                                         \
    detail::Traced<T> operator=(const X& other) const&& {                                                              \
        return detail::store_into(*this, other);                                                                       \
    }

/// Lets a parameter be spelled `Expr<std::pair<A, B>>`, and `a[i]` be stored into. An `auto` parameter is the pair of
/// `Expr`s itself.
template <detail::Sequence T>
class Expr<T> : public detail::Traced<T> {
public:
    using value_type = T;

    Expr() = default;
    Expr(const detail::Traced<T>& parts) : detail::Traced<T>(parts) {}
    CLCOLL_DETAIL_ASSIGN_OR_STORE(T, detail::Traced<T>)

    /// As the assignments of the pair, tuple or array itself.
    template <class X = detail::Traced<T>>
        requires std::is_assignable_v<detail::Traced<T>&, const X&>
    Expr& operator=(const X& other) & {
        detail::Traced<T>::operator=(other);
        return *this;
    }

    decltype(auto) operator[](std::size_t k) &
        requires detail::is_array<T>
    {
        return this->data()[k];
    }
    decltype(auto) operator[](std::size_t k) const&
        requires detail::is_array<T>
    {
        return this->data()[k];
    }
    /// A temporary again, so that `a[i][k] = x` stores.
    decltype(auto) operator[](std::size_t k) const&&
        requires detail::is_array<T>
    {
        return detail::Storable<detail::Plain<decltype(this->data()[k])>>(this->data()[k]);
    }
};

} // namespace clcoll

template <clcoll::detail::Sequence T>
struct std::tuple_size<clcoll::Expr<T>> : std::tuple_size<T> {};

template <std::size_t I, clcoll::detail::Sequence T>
struct std::tuple_element<I, clcoll::Expr<T>> : std::tuple_element<I, clcoll::detail::Traced<T>> {};

/// Else `numeric_limits<decltype(x)>::max()` would compile in a lambda, and be zero.
template <clcoll::detail::Number T>
class std::numeric_limits<clcoll::Expr<T>> : public std::numeric_limits<T> {
    using Plain = std::numeric_limits<T>;

public:
    static constexpr clcoll::Expr<T> min() { return Plain::min(); }
    static constexpr clcoll::Expr<T> max() { return Plain::max(); }
    static constexpr clcoll::Expr<T> lowest() { return Plain::lowest(); }
    static constexpr clcoll::Expr<T> epsilon() { return Plain::epsilon(); }
    static constexpr clcoll::Expr<T> round_error() { return Plain::round_error(); }
    static constexpr clcoll::Expr<T> infinity() { return Plain::infinity(); }
    static constexpr clcoll::Expr<T> quiet_NaN() { return Plain::quiet_NaN(); }
    static constexpr clcoll::Expr<T> signaling_NaN() { return Plain::signaling_NaN(); }
    static constexpr clcoll::Expr<T> denorm_min() { return Plain::denorm_min(); }
};
