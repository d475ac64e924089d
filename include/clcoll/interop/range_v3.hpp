#pragma once
// Tells range-v3 that `a.host()` is a view, so that it may start a pipeline without being named first.

#include <clcoll/host_range.hpp>

#include <range/v3/range/concepts.hpp>

template <clcoll::Element T>
inline constexpr bool ranges::enable_view<clcoll::HostRange<T>> = true;
