#pragma once
// The lazy operations in the spelling of ranges: `a | views::transform(f) | views::filter(g)`.

#include <clcoll/array.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/sources.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

template <class S>
concept PipeSource = Collection<S> || (std::ranges::input_range<S> && Element<std::ranges::range_value_t<S>>);

/// As `std::views::all`: contiguous memory that outlives the expression is borrowed, and the rest is uploaded.
template <PipeSource S>
auto view_of(S&& source) {
    if constexpr (Collection<S>) {
        return CLView<Plain<S>>(std::forward<S>(source));
    } else if constexpr (ArrayOf<S, std::ranges::range_value_t<S>> && std::ranges::borrowed_range<S>) {
        return borrow(source);
    } else {
        return CLView(CLArray<std::ranges::range_value_t<S>>(std::forward<S>(source)));
    }
}

/// A stored chain of lazy operations. It holds its lambdas, and traces them when it meets a source.
template <class Apply>
struct Adaptor {
    template <PipeSource S>
    auto operator()(S&& source) const {
        return apply(view_of(std::forward<S>(source)));
    }

    template <PipeSource S>
    friend auto operator|(S&& source, const Adaptor& adaptor) {
        return adaptor(std::forward<S>(source));
    }

    template <class Next>
    friend auto operator|(const Adaptor& first, const Adaptor<Next>& next) {
        const auto both = [first, next](auto view) { return next.apply(first.apply(std::move(view))); };
        return Adaptor<std::remove_const_t<decltype(both)>>{both};
    }

    Apply apply;
};

template <class Apply>
Adaptor(Apply) -> Adaptor<Apply>;

} // namespace detail

namespace views {

inline constexpr detail::Adaptor all{[](auto view) { return view; }};
inline constexpr detail::Adaptor reverse{[](const auto& view) { return view.reverse(); }};

/// (index, value), in the order of `std::views::enumerate`.
inline constexpr detail::Adaptor enumerate{[](auto view) {
    const auto [values, indices] = std::move(view).zip_with_index();
    return clcoll::zip(indices, values);
}};

template <std::size_t I>
inline constexpr detail::Adaptor elements{[](const auto& view) { return view.template get<I>(); }};
inline constexpr auto keys = elements<0>;
inline constexpr auto values = elements<1>;

template <detail::Lambda F>
auto transform(F f) {
    return detail::Adaptor{[f = std::move(f)](auto view) { return std::move(view).map(f); }};
}

template <detail::Lambda F>
auto filter(F keep) {
    return detail::Adaptor{[keep = std::move(keep)](const auto& view) { return view.filter(keep); }};
}

inline auto take(std::int64_t n) {
    return detail::Adaptor{[n](const auto& view) { return view.take(n); }};
}

inline auto drop(std::int64_t n) {
    return detail::Adaptor{[n](const auto& view) { return view.drop(n); }};
}

inline auto slice(std::int64_t from, std::int64_t to, std::int64_t step = 1) {
    return detail::Adaptor{[=](const auto& view) { return view.slice(from, to, step); }};
}

inline auto stride(std::int64_t step) {
    if (step <= 0) throw UsageError("views::stride: the step must be positive, but is " + std::to_string(step));
    return slice(0, std::numeric_limits<std::int64_t>::max(), step);
}

template <detail::PipeSource... S>
auto zip(S&&... sources) {
    return clcoll::zip(detail::view_of(std::forward<S>(sources))...);
}

// `views::take(a, n)` is `a | views::take(n)`.
#define CLCOLL_DETAIL_WITH_SOURCE(name)                                                                                \
    template <detail::PipeSource S, class First, class... Rest>                                                        \
    auto name(S&& source, First first, Rest... rest) {                                                                 \
        return std::forward<S>(source) | views::name(std::move(first), std::move(rest)...);                            \
    }

CLCOLL_DETAIL_WITH_SOURCE(transform)
CLCOLL_DETAIL_WITH_SOURCE(filter)
CLCOLL_DETAIL_WITH_SOURCE(take)
CLCOLL_DETAIL_WITH_SOURCE(drop)
CLCOLL_DETAIL_WITH_SOURCE(slice)
CLCOLL_DETAIL_WITH_SOURCE(stride)

#undef CLCOLL_DETAIL_WITH_SOURCE

} // namespace views
} // namespace clcoll
