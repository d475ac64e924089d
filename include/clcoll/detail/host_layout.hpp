#pragma once
// Where the fibers of an element type lie in host memory.

#include <clcoll/detail/core.hpp>
#include <clcoll/detail/listed_fields.hpp>

#include <array>
#include <cstddef>

namespace clcoll::detail {

template <Element T>
HostLayout host_layout() {
    // Measured on a sample, since `offsetof` does not reach into tuples.
    static const std::array<std::size_t, fiber_count<T>> offsets = [] {
        require_listed_fields<T>();
        std::array<std::size_t, fiber_count<T>> result{};
        const T sample{};
        std::size_t* out = result.data();
        for_each_leaf([&](const auto& leaf) { *out++ = byte_offset(sample, leaf); }, sample);
        return result;
    }();
    return {fiber_types<T>, offsets, sizeof(T)};
}

/// The first fiber of a member of `T`.
template <Element T, class Member, class Owner>
std::size_t first_fiber_of(Member Owner::* member) {
    const T sample{};
    const std::size_t start = byte_offset(sample, sample.*member);
    const std::span<const std::size_t> offsets = host_layout<T>().offsets;
    std::size_t fiber = 0;
    while (fiber < offsets.size() && (offsets[fiber] < start || offsets[fiber] >= start + sizeof(Member))) ++fiber;
    return fiber;
}

} // namespace clcoll::detail
