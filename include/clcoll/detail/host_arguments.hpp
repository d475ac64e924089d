#pragma once
// The iterators and ranges that the algorithms over host memory take.

#include <clcoll/detail/host_core.hpp>
#include <clcoll/detail/host_elements.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/view.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

template <class R>
concept InputRange = std::ranges::input_range<R> && Element<std::ranges::range_value_t<R>>;

template <class I>
concept InputIterator =
    std::input_iterator<std::remove_cvref_t<I>> && Element<std::iter_value_t<std::remove_cvref_t<I>>>;

/// A range as long as the first input, or an iterator to as many elements.
template <class X>
concept SecondInput = InputRange<X> || InputIterator<X>;

/// A range whose length is checked, or an iterator that is trusted.
template <class X>
concept Output = (std::ranges::forward_range<X> && std::ranges::borrowed_range<X>) ||
                 std::input_or_output_iterator<std::remove_cvref_t<X>>;

/// Without the `const` of a map's keys.
template <InputRange R>
using InputValue = Plain<std::ranges::range_value_t<R>>;

template <InputRange R>
auto input_of(R&& range) {
    return HostElements<InputValue<R>>(std::forward<R>(range));
}

template <SecondInput X>
auto second_input_of(const char* operation, X&& input, std::int64_t n) {
    if constexpr (InputRange<X>) {
        auto elements = input_of(std::forward<X>(input));
        if (elements.size() != n) {
            throw UsageError(std::string(operation) + ": the inputs need equal lengths, but have " + std::to_string(n) +
                             " and " + std::to_string(elements.size()));
        }
        return elements;
    } else {
        return input_of(std::views::counted(std::forward<X>(input), n));
    }
}

template <class Iterator>
struct Destination {
    void require_room(std::int64_t n) const {
        if (n > room) throw_output_too_short(operation, n, room);
    }

    template <std::ranges::sized_range R>
    Iterator copy_from(const R& elements) const {
        require_room(std::ranges::ssize(elements));
        return std::copy(elements.begin(), elements.end(), first);
    }

    /// `fill(output)` writes the elements in place, and gives their number.
    template <class Fill>
    Iterator fill_with(const Fill& fill) const {
        return first + fill(HostOutput{host_layout<std::iter_value_t<Iterator>>(), std::to_address(first), room,
                                       nullptr, operation});
    }

    template <Element T>
    Iterator receive(const CLView<T>& view) const {
        if constexpr (requires {
                          requires std::contiguous_iterator<Iterator> && Element<std::iter_value_t<Iterator>> &&
                                       ConvertsTo<T, std::iter_value_t<Iterator>>;
                      }) {
            static_assert(std::output_iterator<Iterator, std::iter_value_t<Iterator>>,
                          "clcoll: the output must not be const");
            return fill_with(
                [&](const HostOutput& output) { return download(node_as<std::iter_value_t<Iterator>>(view), output); });
        } else {
            return copy_from(view.host());
        }
    }

    const char* operation;
    Iterator first;
    std::int64_t room;
};

template <Output X>
auto destination_of(const char* operation, X&& output) {
    if constexpr (std::ranges::range<X>) {
        return Destination<std::ranges::iterator_t<X>>{operation, std::ranges::begin(output),
                                                       std::ranges::distance(output)};
    } else {
        return Destination<std::remove_cvref_t<X>>{operation, std::forward<X>(output),
                                                   std::numeric_limits<std::int64_t>::max()};
    }
}

/// Among iterators, an array is a pointer.
template <class X>
using AsIterator = std::conditional_t<std::is_array_v<std::remove_reference_t<X>>, std::decay_t<X>, X&&>;

template <class First, class Last>
using Between = std::ranges::subrange<std::decay_t<First>, std::decay_t<Last>>;

template <class Algorithm, class... A>
inline constexpr bool takes_iterators = false;

template <class Algorithm, class First, class Last, class... Rest>
    requires std::sentinel_for<std::decay_t<Last>, std::decay_t<First>> &&
                 (!std::is_array_v<std::remove_reference_t<Last>>)
inline constexpr bool takes_iterators<Algorithm, First, Last, Rest...> =
    std::is_invocable_v<Algorithm, Between<First, Last>, AsIterator<Rest>...>;

/// Calls an algorithm that takes a range first, given that range or its two ends.
template <class Algorithm, class... A>
auto run_on_host_memory(A&&... arguments) {
    if constexpr (takes_iterators<Algorithm, A...>) {
        return []<class First, class Last, class... Rest>(First&& first, Last&& last, Rest&&... rest) {
            return Algorithm{}(Between<First, Last>(std::forward<First>(first), std::forward<Last>(last)),
                               static_cast<AsIterator<Rest>>(rest)...);
        }(std::forward<A>(arguments)...);
    } else if constexpr (std::is_invocable_v<Algorithm, A...>) {
        return Algorithm{}(std::forward<A>(arguments)...);
    } else {
        static_assert(
            never<Algorithm>,
            "clcoll: pass what the algorithm of std takes, with no execution policy, or a range for each pair of "
            "iterators; elements must be numbers, enums, pairs, tuples, arrays or CLCOLL_STRUCT types");
    }
}

} // namespace clcoll::detail
