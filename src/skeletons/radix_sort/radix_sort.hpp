#pragma once
// A stable sort of one stored fiber by its bits, which carries at most one other along.

#include "array/fiber.hpp"

#include <clcoll/detail/core/algorithms.hpp>

#include <optional>

namespace clcoll::detail::skeletons {

struct RadixInput {
    array::FiberPtr keys;
    array::FiberPtr payload;
    /// In place of a payload: the type in which each key's position goes along.
    std::optional<Type> positions;
    /// The length, if it is on the device.
    array::FiberPtr count;
    std::int64_t bound;
    Direction direction;
};

struct RadixOutput {
    array::FiberPtr keys;
    array::FiberPtr payload;
};

RadixOutput radix_sort(runtime::Engine& engine, const RadixInput& input);

} // namespace clcoll::detail::skeletons
