#pragma once
// The peers' random numbers: the draws of `clcoll::normal_at<float>`, without clcoll. C++17, because CUDA source
// includes it.

#include "rows/workloads.hpp"

#include <cmath>
#include <cstdint>

namespace bench {

struct PhiloxWords {
    std::uint32_t w0, w1, w2, w3;
};

BENCH_HOST_DEVICE constexpr std::uint32_t low_word(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
BENCH_HOST_DEVICE constexpr std::uint32_t high_word(std::uint64_t x) { return low_word(x >> 32); }

/// Philox4x32-10 of the counter (`i`, `draw`) under the key `seed`, each low word first.
BENCH_HOST_DEVICE constexpr PhiloxWords philox(std::uint64_t seed, std::uint64_t i, std::uint64_t draw) {
    PhiloxWords words{low_word(i), high_word(i), low_word(draw), high_word(draw)};
    std::uint32_t key0 = low_word(seed);
    std::uint32_t key1 = high_word(seed);
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xd2511f53U} * words.w0;
        const std::uint64_t second = std::uint64_t{0xcd9e8d57U} * words.w2;
        words = {high_word(second) ^ words.w1 ^ key0, low_word(second), high_word(first) ^ words.w3 ^ key1,
                 low_word(first)};
        key0 += 0x9e3779b9U;
        key1 += 0xbb67ae85U;
    }
    return words;
}

constexpr bool operator==(const PhiloxWords& a, const PhiloxWords& b) {
    return a.w0 == b.w0 && a.w1 == b.w1 && a.w2 == b.w2 && a.w3 == b.w3;
}

// Random123's known answers.
static_assert(philox(0, 0, 0) == PhiloxWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
static_assert(philox(0x299f31d0'a4093822, 0x85a308d3'243f6a88, 0x03707344'13198a2e) ==
              PhiloxWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});

/// The Box-Muller transform, computed in `Real`, of two uniform floats.
template <class Real>
BENCH_HOST_DEVICE Real normal_of(const PhiloxWords& words) {
    const Real u = static_cast<float>(words.w0) * 0x1p-32F + 0x1p-33F;
    const Real v = static_cast<float>(words.w1 >> 8) * 0x1p-24F;
    return std::sqrt(-2 * std::log(u)) * std::cos(6.2831853F * v);
}

} // namespace bench
