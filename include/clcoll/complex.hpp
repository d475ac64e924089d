#pragma once

#include <clcoll/math.hpp>

#include <complex>
#include <concepts>
#include <limits>
#include <numbers>
#include <tuple>
#include <type_traits>

namespace clcoll {

/// A complex number while it is traced.
template <std::floating_point T>
class Expr<std::complex<T>> {
public:
    using value_type = std::complex<T>;

    Expr() = default;
    Expr(const Expr<T>& real, const Expr<T>& imag) : real_(real), imag_(imag) {}

    template <detail::ValueOf<value_type> X>
    Expr(const X& value) {
        detail::convert_into(*this, value);
    }

    CLCOLL_DETAIL_ASSIGN_OR_STORE(value_type, Expr)

    Expr<T> real() const { return real_; }
    Expr<T> imag() const { return imag_; }
    void real(const Expr<T>& value) & { real_ = value; }
    void imag(const Expr<T>& value) & { imag_ = value; }

    /// The plain value. Throws `TraceError` if it is not known until the kernel runs.
    value_type get() const { return detail::lower<value_type>(*this); }

    auto clcoll_tie() { return std::tie(real_, imag_); }
    auto clcoll_tie() const { return std::tie(real_, imag_); }

private:
    Expr<T> real_;
    Expr<T> imag_;
};

namespace detail {

template <class T>
using Complex = Expr<std::complex<T>>;

template <class T>
inline constexpr T infinite = std::numeric_limits<T>::infinity();

template <class... Test>
Expr<bool> all_hold(const Test&... tests) {
    return cast<bool>((tests & ...));
}

template <class T>
Expr<bool> is_infinite(const Complex<T>& z) {
    return cast<bool>(isinf(z.real()) | isinf(z.imag()));
}

template <class T>
Expr<T> larger_part(const Complex<T>& z) {
    return fmax(fabs(z.real()), fabs(z.imag()));
}

/// The direction of an infinite number: 1 for an infinite part and 0 for any other, with their signs.
template <class T>
Complex<T> direction_of(const Complex<T>& z) {
    return {copysign(cast<T>(isinf(z.real())), z.real()), copysign(cast<T>(isinf(z.imag())), z.imag())};
}

/// `result`, unless it is all NaN. As in C++, `recovered` then gives the infinity or zero that was lost on the way.
template <class T>
Complex<T> unless_lost(const Complex<T>& result, const Complex<T>& recovered) {
    const Value is_lost = clcoll_value(all_hold(isnan(result.real()), isnan(result.imag())));
    const auto part = [&](const Expr<T>& rare, const Expr<T>& usual) {
        return Expr<T>(compute(Op::branch, type_of<T>, is_lost, clcoll_value(rare), clcoll_value(usual)));
    };
    return {part(recovered.real(), result.real()), part(recovered.imag(), result.imag())};
}

template <class T>
Complex<T> plain_product(const Complex<T>& a, const Complex<T>& b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <class T>
Complex<T> complex_product(const Complex<T>& a, const Complex<T>& b) {
    const auto tamed = [](const Complex<T>& z) {
        const Complex<T> finite(select(isnan(z.real()), T{0}, z.real()), select(isnan(z.imag()), T{0}, z.imag()));
        return select(is_infinite(z), direction_of(z), finite);
    };
    const Complex<T> product = plain_product(a, b);
    const Expr<bool> has_infinity = cast<bool>(is_infinite(a) | is_infinite(b));
    return unless_lost(product, select(has_infinity, plain_product(tamed(a), tamed(b)) * infinite<T>, product));
}

/// Smith's scaling. Operands near the ends of the range are scaled first, so that no step overflows or underflows
/// where the quotient does not.
template <class T>
Complex<T> complex_quotient(const Complex<T>& dividend, const Complex<T>& divisor) {
    using Limits = std::numeric_limits<T>;
    const auto scale_of = [](const Complex<T>& z) {
        return select(larger_part(z) >= Limits::max() / 2, T{0.5},
                      select(larger_part(z) < Limits::min() / Limits::epsilon(), 1 / Limits::epsilon(), T{1}));
    };
    const Expr<T> dividend_scale = scale_of(dividend);
    const Expr<T> divisor_scale = scale_of(divisor);
    const Complex<T> a = dividend * dividend_scale;
    const Complex<T> b = divisor * divisor_scale;
    const Expr<bool> real_is_larger = fabs(b.real()) >= fabs(b.imag());
    const Expr<T> larger = select(real_is_larger, b.real(), b.imag());
    const Expr<T> smaller = select(real_is_larger, b.imag(), b.real());
    const Expr<T> ratio = smaller / larger;
    const Complex<T> scaled(select(real_is_larger, a.real() + a.imag() * ratio, a.real() * ratio + a.imag()),
                            select(real_is_larger, a.imag() - a.real() * ratio, a.imag() * ratio - a.real()));
    const Complex<T> quotient = scaled / (larger + smaller * ratio) * (divisor_scale / dividend_scale);

    const auto is_finite = [](const Complex<T>& z) { return all_hold(isfinite(z.real()), isfinite(z.imag())); };
    const Complex<T> mirrored(b.real(), -b.imag());
    Complex<T> limit =
        select(all_hold(is_infinite(b), is_finite(a)), plain_product(a, direction_of(mirrored)) * T{0}, quotient);
    limit =
        select(all_hold(is_infinite(a), is_finite(b)), plain_product(direction_of(a), mirrored) * infinite<T>, limit);
    return unless_lost(quotient, select(b == T{0}, a * copysign(Expr<T>(infinite<T>), b.real()), limit));
}

template <class T>
Complex<T> complex_root(const Complex<T>& z) {
    const Expr<T> root_of_scale = select(larger_part(z) > 1, T{0.5}, T{2});
    const Complex<T> scaled = z * (root_of_scale * root_of_scale);
    const Expr<T> larger = sqrt((hypot(scaled.real(), scaled.imag()) + fabs(scaled.real())) / 2) / root_of_scale;
    const Expr<T> smaller =
        select(isinf(z.imag()), infinite<T>, select(larger == 0, larger, fabs(z.imag()) / (2 * larger)));
    return {select(z.real() < 0, smaller, larger), copysign(select(z.real() < 0, larger, smaller), z.imag())};
}

template <class T>
Complex<T> complex_logarithm(const Complex<T>& z) {
    const Expr<bool> is_huge = larger_part(z) >= std::numeric_limits<T>::max() / 2;
    const Complex<T> scaled = z * select(is_huge, T{0.5}, T{1});
    return {log(hypot(scaled.real(), scaled.imag())) + select(is_huge, std::numbers::ln2_v<T>, T{0}),
            atan2(z.imag(), z.real())};
}

/// `factor * growth`, where `growth` is `exp(exponent) * share` for a large exponent. It may have overflowed although
/// the product does not, and a factor of zero stays one.
template <class T>
Expr<T> grown(const Expr<T>& factor, const Expr<T>& growth, const Expr<T>& exponent, T share) {
    const Expr<T> root = exp(exponent / 2);
    const Value in_halves = clcoll_value(factor * copysign(root, growth) * share * root);
    const Expr<T> product(
        compute(Op::branch, type_of<T>, clcoll_value(isinf(growth)), in_halves, clcoll_value(factor * growth)));
    return select(factor == 0, factor * copysign(Expr<T>(T{1}), growth), product);
}

template <class T>
Complex<T> power_of_zero(const Complex<T>& exponent) {
    return select(exponent.real() > 0, T{0},
                  select(exponent.real() < 0, infinite<T>, std::numeric_limits<T>::quiet_NaN()));
}

template <Op op, class T>
auto complex_unary(const Complex<T>& z) {
    const Expr<T> x = z.real();
    const Expr<T> y = z.imag();
    if constexpr (op == Op::abs) {
        return hypot(x, y);
    } else if constexpr (op == Op::negate) {
        return Complex<T>(-x, -y);
    } else if constexpr (op == Op::exp) {
        return Complex<T>(grown(cos(y), exp(x), x, T{1}), grown(sin(y), exp(x), x, T{1}));
    } else if constexpr (op == Op::log) {
        return complex_logarithm(z);
    } else if constexpr (op == Op::sqrt) {
        return complex_root(z);
    } else if constexpr (op == Op::sin) {
        return Complex<T>(grown(sin(x), cosh(y), fabs(y), T{0.5}), grown(cos(x), sinh(y), fabs(y), T{0.5}));
    } else if constexpr (op == Op::cos) {
        return Complex<T>(grown(cos(x), cosh(y), fabs(y), T{0.5}), grown(-sin(x), sinh(y), fabs(y), T{0.5}));
    } else {
        static_assert(never<T>, "clcoll: this function has no complex form; write it with real() and imag()");
        return z;
    }
}

template <Op op, class T>
auto complex_binary(const Complex<T>& a, const Complex<T>& b) {
    if constexpr (op == Op::add || op == Op::subtract) {
        return Complex<T>(Compute<op>{}(a.real(), b.real()), Compute<op>{}(a.imag(), b.imag()));
    } else if constexpr (op == Op::multiply) {
        return complex_product(a, b);
    } else if constexpr (op == Op::divide) {
        return complex_quotient(a, b);
    } else if constexpr (op == Op::equal) {
        return select(a.real() == b.real(), a.imag() == b.imag(), false);
    } else if constexpr (op == Op::not_equal) {
        return !(a == b);
    } else if constexpr (op == Op::pow) {
        return select(b == T{0}, Complex<T>(T{1}), select(a == T{0}, power_of_zero(b), exp(b * log(a))));
    } else {
        static_assert(never<T>, "clcoll: this operation has no complex form; write it with real() and imag()");
        return a;
    }
}

template <class X>
struct RealOf : std::type_identity<X> {};
template <class T>
struct RealOf<std::complex<T>> : std::type_identity<T> {};

template <Op op>
struct ComplexCompute {
    template <class Z>
    static auto apply(const Z& z) {
        return complex_unary<op>(z);
    }

    template <class A, class B>
    static auto apply(const A& a, const B& b) {
        using T = std::common_type_t<typename RealOf<Plain<A>>::type, typename RealOf<Plain<B>>::type>;
        // A real factor scales both parts: its zero imaginary part would turn an infinity into NaN.
        if constexpr ((op == Op::multiply || op == Op::divide) && Primitive<Plain<B>>) {
            return Complex<T>(Compute<op>{}(a.real(), b), Compute<op>{}(a.imag(), b));
        } else if constexpr (op == Op::multiply && Primitive<Plain<A>>) {
            return Complex<T>(a * b.real(), a * b.imag());
        } else {
            return complex_binary<op>(Complex<T>(a), Complex<T>(b));
        }
    }
};

struct Polar {
    template <class A, class B>
    auto operator()(const Expr<A>& length, const Expr<B>& angle) const {
        using T = MathType<A, B>;
        return Complex<T>(cast<T>(length) * cos(cast<T>(angle)), cast<T>(length) * sin(cast<T>(angle)));
    }
};

} // namespace detail

using std::polar;

template <class A, class B>
    requires detail::Operands<A, B>
auto polar(A&& length, B&& angle) {
    return detail::elementwise(detail::Polar{}, std::forward<A>(length), std::forward<B>(angle));
}

// Has the form of the standard one and a constraint more, so it wins over it.
template <class T>
    requires detail::Operands<T>
auto polar(const T& length, const T& angle) {
    return detail::elementwise(detail::Polar{}, length, angle);
}

} // namespace clcoll
