#pragma once

#include <cstddef>
#include <cstdint>

namespace bench::native {

/// `cos(i / 100.0f)` of each number, by `clcoll::transform`.
void clcoll_cosine(const std::int32_t* numbers, float* out, std::size_t n);

} // namespace bench::native
