#pragma once
// The 16 primitives that are timed at every size. C++17, because CUDA source includes it.

#include "harness/parallel.hpp"
#include "rows/workloads.hpp"

#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

struct PrimitiveInputs {
    std::vector<std::uint32_t> words;
    /// `words >> 4`, in order.
    std::vector<std::uint32_t> sorted;
    std::vector<std::uint8_t> bytes;
    std::vector<float> fractions;
    /// Small odd numbers, whose sums are exact in any order.
    std::vector<float> odds, other_odds;
    /// Whole numbers over the whole range of a double's significand.
    std::vector<double> wide;
};

template <class Byte>
BENCH_HOST_DEVICE auto upper_case(Byte x) {
    return x - (x >= 'a' && x <= 'z' ? 32 : 0);
}

template <class Word>
BENCH_HOST_DEVICE auto is_rare(Word x) {
    return x % 1000U == 7U;
}

constexpr int sorted_shift = 4;
constexpr int group_shift = 10;

/// Depends on every element and on its position.
template <class T>
std::uint64_t digest_of(const std::vector<T>& elements) {
    return sum_over_indices<std::uint64_t>(elements.size(), [&](std::uint32_t i) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &elements[i], sizeof(T));
        return (bits + 1) * (std::uint64_t{mix(i)} << 1U | 1U);
    });
}

struct Primitive {
    /// Returns once the result is finished, or read if it is one number.
    std::function<void()> run;
    std::function<std::uint64_t()> digest;
};

/// By name. They keep their results until the map is dropped.
using Primitives = std::map<std::string, Primitive>;

Primitives clcoll_primitives(const PrimitiveInputs& inputs);
/// The algorithms of std, which say what is right.
std::map<std::string, std::function<std::uint64_t()>> expected_digests(const PrimitiveInputs& inputs);
/// From CUB and Thrust. Empty if CUDA has no device of that name.
Primitives cuda_primitives(const PrimitiveInputs& inputs, const std::string& device);

} // namespace bench
