#pragma once
// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).

#include <array>
#include <cstdint>
#include <utility>

namespace clcoll::detail::ir {

/// The high word, then the low one.
constexpr std::pair<std::uint32_t, std::uint32_t> multiply_wide(std::uint32_t a, std::uint32_t b) {
    const std::uint64_t product = std::uint64_t{a} * b;
    return {static_cast<std::uint32_t>(product >> 32U), static_cast<std::uint32_t>(product)};
}

/// `Word` is `std::uint32_t`, or stands for one in a trace.
template <class Word>
constexpr std::array<Word, 4> philox(std::array<Word, 4> counter, std::array<Word, 2> key) {
    for (std::uint32_t round = 0; round < 10; ++round) {
        const auto [high0, low0] = multiply_wide(counter[0], 0xD2511F53U);
        const auto [high1, low1] = multiply_wide(counter[2], 0xCD9E8D57U);
        counter = {high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0};
        key = {key[0] + 0x9E3779B9U, key[1] + 0xBB67AE85U};
    }
    return counter;
}

} // namespace clcoll::detail::ir
