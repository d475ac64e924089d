#pragma once
// The operands of the rows of axes, stencils and matrices. C++17, because CUDA source includes it.

#include <cstddef>
#include <cstdint>

namespace bench {

/// Row-major, in host memory that outlives the contender made from it.
struct Matrix {
    const float* data;
    std::size_t rows, columns;
};

/// A square sparse matrix, in host memory likewise. The columns of each row ascend.
struct Csr {
    std::size_t rows, nonzeros;
    const std::int32_t* offsets;
    const std::int32_t* columns;
    const double* values;
};

// Constants, so that the host's loops can be unrolled for them.

constexpr std::size_t short_axis = 16;
constexpr std::size_t stencil_radius = 10;
constexpr std::size_t stencil_taps = 2 * stencil_radius + 1;

} // namespace bench
