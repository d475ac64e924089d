#pragma once
// VkFFT's kernels for one size, which transform rows of interleaved complex numbers in place.

#include "runtime/engine.hpp"

#include <cstdint>

namespace clcoll::detail::fourier {

struct Rows {
    std::int64_t count;
    std::int64_t length;
    bool has_doubles;
    /// It also divides by the length.
    bool is_inverse;

    friend bool operator==(const Rows&, const Rows&) = default;
};

/// Enqueues the transform. The host waits only while the kernels for a new size are built.
void transform_rows(runtime::Engine& engine, const Rows& rows, const runtime::Buffer& numbers);

} // namespace clcoll::detail::fourier
