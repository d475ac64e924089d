#pragma once

#include <boost/container/small_vector.hpp>

#include <cstddef>
#include <span>

namespace clcoll::detail {

/// Keeps an ordinary pipeline's bookkeeping off the heap: a cached launch has microseconds to spend.
template <class T, std::size_t N = 8>
using SmallVector = boost::container::small_vector<T, N>;

template <class T, std::size_t N>
std::span<T> as_span(SmallVector<T, N>& vector) {
    return {vector.data(), vector.size()};
}

template <class T, std::size_t N>
std::span<const T> as_span(const SmallVector<T, N>& vector) {
    return {vector.data(), vector.size()};
}

} // namespace clcoll::detail
