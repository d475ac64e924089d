#pragma once

#include <clcoll/detail/traced_values.hpp>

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
        requires((std::integral<T> || detail::ShortFloat<T>) && sizeof(T) < sizeof(int) && sizeof...(None) == 0)
    consteval Expr(const U& value, None... /*none*/) : value_(detail::known(static_cast<T>(value))) {
        if (static_cast<int>(static_cast<T>(value)) != value) detail::narrow_integer_literal_does_not_fit_use_cast();
    }

    template <detail::Primitive U>
        requires(!std::same_as<U, T>)
    explicit(!detail::WidensTo<U, T>) Expr(const Expr<U>& other)
        : value_(detail::compute(detail::Op::convert, detail::type_of<T>, clcoll_value(other))) {}

    template <detail::DeviceScalar Scalar>
        requires detail::Primitive<detail::Plain<Scalar>>
    explicit(!detail::WidensTo<detail::Plain<Scalar>, T>) Expr(const Scalar& scalar)
        : Expr(detail::read_scalar<detail::Plain<Scalar>>(scalar)) {}

    /// A copy of `a[i]` is a value of its own. Were this constexpr, g++ would try to fold copies of arrays of them,
    /// in a mode in which it now and then takes a satisfied constraint for an error.
    Expr(const Expr& other) : value_(clcoll_value(other)) {}
    /// Assigning to `a[i]`, or to a field of it, stores.
    constexpr Expr& operator=(const Expr& other) & { // NOLINT(bugprone-unhandled-self-assignment): it is harmless
        if (value_.is_element) {
            detail::store_element(value_, clcoll_value(other));
        } else {
            value_ = clcoll_value(other);
        }
        return *this;
    }

    template <detail::ValueOperand X>
        requires std::is_convertible_v<detail::Plain<X>, T>
    Expr& operator=(const X& other) & {
        const Expr converted(other);
        return *this = converted;
    }

    /// Explains why an element of a view or of a const array cannot be stored into.
    template <detail::ValueOperand X>
        requires std::is_convertible_v<detail::Plain<X>, T>
    Expr operator=(const X& other) const&& {
        return detail::store_into(*this, other);
    }

    template <class X>
    void operator=(const X& /*other*/) const& {
        static_assert(detail::never<X>,
                      "clcoll: this value is const, as are the elements of a loop, of a view and of a const array; "
                      "store with a[i] = value, in a parallel_for that captures a by reference");
    }

    /// The plain value. Throws `TraceError` if it is not known until the kernel runs.
    T get() const {
        if (value_.trace != 0) detail::throw_value_is_traced();
        return detail::from_bits<T>(value_.bits);
    }

    explicit operator bool() const { return detail::decide(clcoll_value(*this)); }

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

    Expr* operator&() { return detail::address_unless_element(*this); }
    const Expr* operator&() const { return detail::address_unless_element(*this); }

    Expr& operator++() & { return *this = *this + 1; }
    Expr& operator--() & { return *this = *this - 1; }
    Expr operator++(int) & { return step_by(1); }
    Expr operator--(int) & { return step_by(-1); }

    friend constexpr detail::Value clcoll_value(const Expr& expr) {
        return expr.value_.is_element ? detail::current_value(expr.value_) : expr.value_;
    }
    /// The same without reading an `a[i]`.
    friend constexpr detail::Value clcoll_held(const Expr& expr) { return expr.value_; }
    friend constexpr detail::Value& clcoll_held(Expr& expr) { return expr.value_; }

    friend std::ostream& operator<<(std::ostream& out, const Expr& expr)
        requires detail::Number<T>
    {
        return expr.value_.trace != 0 ? out << "<traced; use watch()>" : out << expr.get();
    }

private:
    Expr step_by(int step) {
        const Expr before = *this;
        *this = before + step;
        return before;
    }

    detail::Value value_{0, 0, detail::type_of<T>};
};

// The assignments and the address of a compound `Expr`, which go leaf by leaf. `{x, y}` is a `Braced`.
#define CLCOLL_DETAIL_ASSIGN_OR_STORE(T, Braced)                                                                       \
    Expr(const Expr&) = default;                                                                                       \
    Expr* operator&() { return detail::address_unless_element(*this); }                                                \
    const Expr* operator&() const { return detail::address_unless_element(*this); }                                    \
    Expr& operator=(const Expr&)& = default;                                                                           \
    template <detail::ValueOperand X = Braced>                                                                         \
    Expr& operator=(const X& other)& {                                                                                 \
        detail::convert_into(*this, detail::lift_as<T>(other));                                                        \
        return *this;                                                                                                  \
    }                                                                                                                  \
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
