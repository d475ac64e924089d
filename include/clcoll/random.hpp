#pragma once
// Random numbers with no state: a draw is a function of its seed, position and number, on any device and on the host.

#include <clcoll/detail/draws.hpp>
#include <clcoll/detail/elementwise.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/view.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

namespace clcoll {

namespace detail {

template <class X>
concept IntegerOperand = Operand<X> && std::integral<Plain<X>>;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double> || ShortFloat<T>;

template <Real T, auto draw_value>
struct Draw {
    template <std::integral... I>
    Expr<T> operator()(const Expr<I>&... operands) const {
        return Expr<T>(draw_value(type_of<T>, clcoll_value(Expr<std::uint64_t>(operands))...));
    }

    template <IntegerOperand... X>
    static auto at(X&&... operands) {
        if constexpr (Operands<X...>) {
            return elementwise(Draw{}, std::forward<X>(operands)...);
        } else {
            return Draw{}(lift(operands)...).get();
        }
    }

    static CLView<T> view(const char* operation, std::int64_t n, std::uint64_t seed) {
        return at(seed, CLView<std::int64_t>(FromNode{}, make_indices(operation, n)), 0);
    }
};

} // namespace detail

/// Uniform in [0, 1). Each `(seed, i, draw)` gives an independent number.
template <detail::Real T, detail::IntegerOperand Seed, detail::IntegerOperand I, detail::IntegerOperand D = int>
auto uniform_at(const Seed& seed, const I& i, const D& draw = 0) {
    return detail::Draw<T, detail::draw_uniform>::at(seed, i, draw);
}

/// Normal, with mean 0 and variance 1. It uses the same bits as `uniform_at` with the same arguments.
template <detail::Real T, detail::IntegerOperand Seed, detail::IntegerOperand I, detail::IntegerOperand D = int>
auto normal_at(const Seed& seed, const I& i, const D& draw = 0) {
    return detail::Draw<T, detail::draw_normal>::at(seed, i, draw);
}

/// `uniform_at<T>(seed, i)` for each `i` below `n`.
template <detail::Real T>
CLView<T> random_uniform(std::int64_t n, std::uint64_t seed) {
    return detail::Draw<T, detail::draw_uniform>::view("random_uniform", n, seed);
}

/// `normal_at<T>(seed, i)` for each `i` below `n`.
template <detail::Real T>
CLView<T> random_normal(std::int64_t n, std::uint64_t seed) {
    return detail::Draw<T, detail::draw_normal>::view("random_normal", n, seed);
}

/// `n` integers from `from` up to but not including `to`, each as likely as any other.
template <std::integral T, std::integral From, std::integral To>
    requires(!std::same_as<T, bool>)
CLView<T> random_integers(std::int64_t n, From from, To to, std::uint64_t seed) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    constexpr Wide least = +std::numeric_limits<T>::min();
    constexpr Wide largest = std::numeric_limits<T>::max();
    if (!std::cmp_less(+from, +to) || std::cmp_less(+from, least) || std::cmp_greater(to - 1, largest)) {
        throw UsageError("random_integers: the range from " + std::to_string(from) + " up to " + std::to_string(to) +
                         " is empty, or has numbers that the type does not hold");
    }
    const auto first = static_cast<std::uint64_t>(+from);
    const auto draw = [first, count = static_cast<std::uint64_t>(+to) - first, seed](const Expr<std::int64_t>& i) {
        using detail::known;
        const Expr<std::uint64_t> below(detail::draw_below(
            known(count), known(seed), clcoll_value(Expr<std::uint64_t>(i)), known(std::uint64_t{0})));
        return Expr<T>(below + first);
    };
    return CLView<std::int64_t>(detail::FromNode{}, detail::make_indices("random_integers", n)).map(draw);
}

} // namespace clcoll
