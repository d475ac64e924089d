#pragma once

#include <clcoll/detail/core.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace clcoll {

/// The work-items of a launch or a group, along OpenCL's dimensions 0, 1 and 2: `256` or `{16, 16}`.
struct WorkSize {
    template <std::integral... I>
        requires(sizeof...(I) >= 1 && sizeof...(I) <= 3)
    WorkSize(I... sizes) : rank(sizeof...(I)) {
        std::size_t axis = 0;
        ((extents[axis++] = static_cast<std::int64_t>(sizes)), ...);
    }

    std::array<std::int64_t, 3> extents{1, 1, 1};
    std::size_t rank;
};

namespace detail {

/// What is passed to a handwritten kernel.
struct KernelArgument {
    enum class Kind : std::uint8_t { collection, number, bytes, local };

    /// What a number becomes in each part of an array of `count` elements.
    enum class Fact : std::uint8_t { none, part_size, part_offset };

    Kind kind;
    NodePtr read = nullptr;
    NodePtr* written = nullptr;
    Value number{};
    // For a struct or local memory.
    const void* bytes = nullptr;
    std::size_t element_bytes = 0;
    std::int64_t count = 1;
    Fact fact = Fact::none;
};

} // namespace detail
} // namespace clcoll
