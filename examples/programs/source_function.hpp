#pragma once
// A function written in OpenCL C, fused into a reduction as a lambda would be.

#include <clcoll/clcoll.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

namespace source_function {

using namespace clcoll;

inline std::int64_t count_greater(const CLArray<float>& x, const CLArray<float>& y) {
    const auto greater = CLFunction<int(float, float)>::from_source("return prm1 > prm2;");
    return sum(greater(x, y));
}

inline bool run() {
    const std::size_t n = 100'000;
    std::mt19937 generator(1);
    std::uniform_real_distribution<float> unit(0, 1);
    std::vector<float> x(n), y(n);
    std::int64_t expected = 0;
    for (std::size_t i = 0; i < n; ++i) {
        x[i] = unit(generator);
        y[i] = unit(generator);
        expected += x[i] > y[i];
    }

    const std::int64_t count = count_greater(x, y);
    std::cout << "x > y in " << count << " of " << n << " pairs\n";
    return count == expected;
}

} // namespace source_function
