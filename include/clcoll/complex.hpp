#pragma once

#include <clcoll/math.hpp>

#include <complex>
#include <concepts>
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

/// Smith's scaling, which does not overflow where the quotient does not.
template <class T>
Complex<T> complex_quotient(const Complex<T>& a, const Complex<T>& b) {
    const Expr<bool> real_is_larger = fabs(b.real()) >= fabs(b.imag());
    const Expr<T> larger = select(real_is_larger, b.real(), b.imag());
    const Expr<T> smaller = select(real_is_larger, b.imag(), b.real());
    const Expr<T> ratio = smaller / larger;
    const Expr<T> scale = larger + smaller * ratio;
    return {select(real_is_larger, a.real() + a.imag() * ratio, a.real() * ratio + a.imag()) / scale,
            select(real_is_larger, a.imag() - a.real() * ratio, a.imag() * ratio - a.real()) / scale};
}

template <class T>
Complex<T> complex_root(const Complex<T>& z) {
    const Expr<T> larger = sqrt(hypot(z.real(), z.imag()) / 2 + fabs(z.real()) / 2);
    const Expr<T> smaller = select(larger == 0, larger, fabs(z.imag()) / (2 * larger));
    return {select(z.real() < 0, smaller, larger), copysign(select(z.real() < 0, larger, smaller), z.imag())};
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
        return Complex<T>(exp(x) * cos(y), exp(x) * sin(y));
    } else if constexpr (op == Op::log) {
        return Complex<T>(log(hypot(x, y)), atan2(y, x));
    } else if constexpr (op == Op::sqrt) {
        return complex_root(z);
    } else if constexpr (op == Op::sin) {
        return Complex<T>(sin(x) * cosh(y), cos(x) * sinh(y));
    } else if constexpr (op == Op::cos) {
        return Complex<T>(cos(x) * cosh(y), -sin(x) * sinh(y));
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
        return Complex<T>(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
    } else if constexpr (op == Op::divide) {
        return complex_quotient(a, b);
    } else if constexpr (op == Op::equal) {
        return select(a.real() == b.real(), a.imag() == b.imag(), false);
    } else if constexpr (op == Op::not_equal) {
        return !(a == b);
    } else if constexpr (op == Op::pow) {
        return select(a == T{0}, select(b == T{0}, Complex<T>(T{1}), a), exp(b * log(a)));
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

} // namespace detail
} // namespace clcoll
