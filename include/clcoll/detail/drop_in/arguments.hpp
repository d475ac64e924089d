#pragma once
// Sorts out what a drop-in is given: a policy or none, and two iterators or a range.

#include <clcoll/detail/operand.hpp>

#include <iterator>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>

namespace clcoll::detail::drop_in {

template <class... A>
concept Arguments = ((std::ranges::range<A> || std::input_iterator<std::decay_t<A>>) || ...);

/// For names that two collections have a function of their own for.
template <class... A>
concept HostArguments = Arguments<A...> && (int{Collection<A>} + ...) < 2;

/// Told by its form, since <execution> is slow to compile and may need TBB to link.
template <class P>
concept Policy = std::is_empty_v<std::remove_cvref_t<P>> && !std::ranges::range<P>;

template <Policy P>
consteval bool allows_threads() {
    const std::string_view name = __PRETTY_FUNCTION__;
    return name.find("::parallel_", name.find("P = ")) != std::string_view::npos;
}

/// The base of each algorithm, whose calls take a range first.
struct Algorithm {
    bool has_parallel_policy = false;
};

template <class R>
concept Input = std::ranges::input_range<R>;

/// A range as long as the first input, or an iterator to as many elements.
template <class X>
concept SecondInput = Input<X> || std::input_iterator<std::remove_cvref_t<X>>;

/// A range whose length is checked, or an iterator that is trusted.
template <class X>
concept Output = (std::ranges::forward_range<X> && std::ranges::borrowed_range<X>) ||
                 std::input_or_output_iterator<std::remove_cvref_t<X>>;

/// Among iterators, an array is a pointer.
template <class X>
using AsIterator = std::conditional_t<std::is_array_v<std::remove_reference_t<X>>, std::decay_t<X>, X&&>;

template <class First, class Last>
using Between = std::ranges::subrange<std::decay_t<First>, std::decay_t<Last>>;

template <class Which, class... A>
inline constexpr bool takes_iterators = false;

template <class Which, class First, class Last, class... Rest>
    requires std::sentinel_for<std::decay_t<Last>, std::decay_t<First>> &&
                 (!std::is_array_v<std::remove_reference_t<Last>>)
inline constexpr bool takes_iterators<Which, First, Last, Rest...> =
    std::is_invocable_v<Which, Between<First, Last>, AsIterator<Rest>...>;

template <class Which, class First, class... Rest>
auto run(const Which& algorithm, First&& first, Rest&&... rest) {
    if constexpr (Policy<First>) {
        Which with_policy = algorithm;
        with_policy.has_parallel_policy = allows_threads<First>();
        return drop_in::run(with_policy, std::forward<Rest>(rest)...);
    } else if constexpr (takes_iterators<Which, First, Rest...>) {
        return [&]<class Last, class... Others>(Last&& last, Others&&... others) {
            return algorithm(Between<First, Last>(std::forward<First>(first), std::forward<Last>(last)),
                             static_cast<AsIterator<Others>>(others)...);
        }(std::forward<Rest>(rest)...);
    } else if constexpr (std::is_invocable_v<Which, First, Rest...>) {
        return algorithm(std::forward<First>(first), std::forward<Rest>(rest)...);
    } else {
        static_assert(never<Which>,
                      "clcoll: pass what the algorithm of std takes, or a range for each pair of iterators");
    }
}

/// For algorithms that take `first, middle, last`, or a range and `middle`.
template <class Which, class First, class Second, class... Rest>
auto run_with_middle(const Which& algorithm, First&& first, Second&& second, Rest&&... rest) {
    if constexpr (Policy<First>) {
        return drop_in::run_with_middle(algorithm, std::forward<Second>(second), std::forward<Rest>(rest)...);
    } else if constexpr ((std::sentinel_for<std::decay_t<Rest>, std::decay_t<First>> || ...)) {
        return [&]<class Last, class... Others>(Last&& last, Others&&... others) {
            return algorithm(Between<First, Last>(std::forward<First>(first), std::forward<Last>(last)),
                             std::forward<Second>(second), std::forward<Others>(others)...);
        }(std::forward<Rest>(rest)...);
    } else {
        return algorithm(std::forward<First>(first), std::forward<Second>(second), std::forward<Rest>(rest)...);
    }
}

} // namespace clcoll::detail::drop_in
