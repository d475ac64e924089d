#pragma once
// Random numbers with no state: a draw is a function of its seed, position and number, on any device and on the host.

#include <clcoll/detail/draws.hpp>
#include <clcoll/detail/elementwise.hpp>
#include <clcoll/view.hpp>

#include <concepts>
#include <cstdint>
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

} // namespace clcoll
