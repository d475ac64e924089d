#pragma once
// A sort on all cores, for the right answers. Nothing here is timed.

#include "harness/host_array.hpp"

#include <array>
#include <map>
#include <utility>

namespace bench {

/// The elements `element_at(i)`, for `i < n`, sorted stably by a 32-bit `rank_of(element)`.
template <class Generate, class Rank>
auto sorted_by_rank(std::size_t n, const Generate& element_at, const Rank& rank_of) {
    using Array = HostArray<std::invoke_result_t<Generate, std::uint32_t>>;
    constexpr unsigned digit_bits = 8;
    constexpr std::uint32_t digits = 1U << digit_bits;
    using Counts = std::array<std::uint32_t, digits>;

    Array elements(n, element_at);
    Array spare(n);
    for (unsigned shift = 0; shift < 32; shift += digit_bits) {
        const auto digit_at = [&, shift](std::uint32_t i) { return (rank_of(elements[i]) >> shift) % digits; };
        const auto count_piece = [&](std::uint32_t from, std::uint32_t to) {
            Counts counts{};
            for (std::uint32_t i = from; i < to; ++i) ++counts[digit_at(i)];
            return std::pair(from, counts);
        };
        // Under each piece's first index: its count of each digit, and then where the first with that digit goes.
        std::map<std::uint32_t, Counts> places;
        for (auto& piece : start_pieces(n, count_piece)) places.insert(piece.get());
        std::uint32_t placed = 0;
        for (std::uint32_t digit = 0; digit < digits; ++digit) {
            for (auto& [from, counts] : places) placed += std::exchange(counts[digit], placed);
        }

        const auto move_piece = [&, out = spare.data()](std::uint32_t from, std::uint32_t to) {
            Counts next = places.at(from);
            for (std::uint32_t i = from; i < to; ++i) out[next[digit_at(i)]++] = elements[i];
        };
        for (std::future<void>& piece : start_pieces(n, move_piece)) piece.get();
        std::swap(elements, spare);
    }
    return elements;
}

} // namespace bench
