#pragma once

#include <clcoll/array.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/loop.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace clcoll {

/// Weights for a convolution: `(x * s)[i]` is the sum of `weights[k] * x[i + k - center]`, with the index clamped.
template <Element T>
class Stencil {
public:
    Stencil(std::initializer_list<T> weights, std::int64_t center) : Stencil(std::vector<T>(weights), center) {}

    template <detail::HostRangeOf<T> R>
    Stencil(R&& weights, std::int64_t center) : center_(center) {
        for (auto&& weight : weights) weights_.push_back(static_cast<T>(weight));
        if (center < 0 || center >= std::ssize(weights_))
            throw UsageError("Stencil: the center must be one of the " + std::to_string(weights_.size()) +
                             " weights, but is " + std::to_string(center));
    }

    const std::vector<T>& weights() const { return weights_; }
    std::int64_t center() const { return center_; }

    template <detail::Collection C>
        requires(detail::rank_of<C> == 1)
    friend auto operator*(const C& x, const Stencil& stencil) {
        return stencil.apply_to(x);
    }

    template <detail::Collection C>
        requires(detail::rank_of<C> == 1)
    friend auto operator*(const Stencil& stencil, const C& x) {
        return stencil.apply_to(x);
    }

private:
    /// Up to here each weight is a kernel argument, and the sum is written out.
    static constexpr int most_unrolled = 64;

    template <detail::Collection C>
    auto apply_to(const C& x) const {
        const auto n = static_cast<int>(weights_.size());
        const std::int64_t radius = std::max(center_, n - 1 - center_);
        if (n <= most_unrolled) {
            return x.stencil(radius, Boundary::clamp, [&](auto at) {
                const auto term = [&](int k) { return T(weights_[static_cast<std::size_t>(k)]) * at(k - center_); };
                const auto sum_of = [&](int from, int to) {
                    auto sum = term(from);
                    for (int k = from + 1; k < to; ++k) sum = sum + term(k);
                    return sum;
                };
                // In three runs, so that each addition need not wait for the one before.
                return n < 3 ? sum_of(0, n) : sum_of(0, n / 3) + sum_of(n / 3, 2 * n / 3) + sum_of(2 * n / 3, n);
            });
        }
        const ScopedContext use(x.context());
        const CLArray<T> table(weights_);
        return x.stencil(radius, Boundary::clamp, [&](auto at) {
            const auto term = [&](auto k) { return table[k] * at(k - center_); };
            return cast<detail::ResultOf<decltype(term), int>>(loop(n).map(term).sum());
        });
    }

    std::vector<T> weights_;
    std::int64_t center_;
};

} // namespace clcoll
