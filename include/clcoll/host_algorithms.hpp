#pragma once
// The algorithms of std, for host memory of any size. Each takes what its namesake does, or a range for each pair of
// iterators and for the output, and returns when it is done.
// They are variadic so that std's are more specialised, and win in a call that is not qualified.

#include <clcoll/detail/host_dispatch.hpp>

#include <iterator>
#include <ranges>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

template <class... A>
concept HostArguments = ((std::ranges::range<A> || std::input_iterator<std::decay_t<A>>) || ...);

} // namespace detail

/// (in, out, f) or (in, in2, out, f). Gives the end of the output.
template <class... A>
    requires detail::HostArguments<A...>
auto transform(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostTransform>(std::forward<A>(arguments)...);
}

/// (in, init, op, f), (in, in2, init) or (in, in2, init, op, f).
template <class... A>
    requires detail::HostArguments<A...>
auto transform_reduce(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostTransformReduce>(std::forward<A>(arguments)...);
}

/// (in, init = {}, op = std::plus<>).
template <class... A>
    requires detail::HostArguments<A...>
auto reduce(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostReduce>(std::forward<A>(arguments)...);
}

/// (in, out, test). Gives the end of the output.
template <class... A>
    requires detail::HostArguments<A...>
auto copy_if(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostCopyIf>(std::forward<A>(arguments)...);
}

/// (in, test)
template <class... A>
    requires detail::HostArguments<A...>
auto count_if(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostCountIf>(std::forward<A>(arguments)...);
}

/// (in, out, op = std::plus<>) or (in, out, op, init). Gives the end of the output.
template <class... A>
    requires detail::HostArguments<A...>
auto inclusive_scan(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostInclusiveScan>(std::forward<A>(arguments)...);
}

/// (range, less = std::less<>). Stable, with NaN last.
template <class... A>
    requires detail::HostArguments<A...>
auto sort(A&&... arguments) {
    return detail::run_on_host_memory<detail::HostSort>(std::forward<A>(arguments)...);
}

} // namespace clcoll
