#pragma once
// The right result of the rows that take `cos(i / 100.0f)` of 0, 1, 2 and so on.

#include "harness/race.hpp"

namespace bench {

inline auto expect_cosines(std::size_t n) {
    constexpr double opencl_accuracy = 4 * std::numeric_limits<float>::epsilon();
    const auto cosine = [](std::uint32_t i, std::int64_t /*runs*/) {
        return std::cos(double{static_cast<float>(i) / 100.0F});
    };
    return expect_array(n, cosine, opencl_accuracy);
}

} // namespace bench
