#pragma once

#include "array/fiber.hpp"

namespace clcoll::detail::skeletons {

/// `count` products of `rows` x `depth` by `depth` x `columns`.
struct ProductSize {
    std::int64_t count;
    std::int64_t rows;
    std::int64_t depth;
    std::int64_t columns;
};

/// Whether the device can run the tiled kernel, and enough of its tiles would be filled.
bool tiles_pay(const runtime::Engine& engine, Type type, const ProductSize& size);

/// Of one type, of four or eight bytes.
array::FiberPtr multiply(runtime::Engine& engine, const array::Fiber& a, const array::Fiber& b,
                         const ProductSize& size);

} // namespace clcoll::detail::skeletons
