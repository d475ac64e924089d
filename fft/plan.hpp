#pragma once
// VkFFT's kernels for one size, which transform rows of complex numbers.

#include "runtime/engine.hpp"

#include <cstdint>

namespace clcoll::detail::fourier {

struct Rows {
    std::int64_t count;
    std::int64_t length;
    bool has_doubles;

    friend bool operator==(const Rows&, const Rows&) = default;
};

/// Enqueues the forward transform, from real and imaginary parts to real and imaginary parts. The host waits only while
/// the kernels for a new size are built.
void transform_rows(runtime::Engine& engine, const Rows& rows, std::span<const runtime::Argument, 4> parts);

} // namespace clcoll::detail::fourier
