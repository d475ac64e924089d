#pragma once
// Set-up and checking on all cores. Nothing here is timed.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <future>
#include <thread>
#include <type_traits>
#include <vector>

namespace bench {

inline std::size_t core_count() { return std::max(1U, std::thread::hardware_concurrency()); }

/// Starts `body(from, to)` on one piece of `[0, n)` per core. The futures are in order, and wait when destroyed.
template <class Body>
auto start_pieces(std::size_t n, const Body& body) {
    constexpr std::size_t shortest_piece = 1 << 16;
    const std::size_t count = std::min(core_count(), n / shortest_piece + 1);
    std::vector<std::future<std::invoke_result_t<Body, std::uint32_t, std::uint32_t>>> pieces;
    pieces.reserve(count);
    for (std::size_t piece = 0; piece < count; ++piece) {
        pieces.push_back(std::async(std::launch::async, body, static_cast<std::uint32_t>(n * piece / count),
                                    static_cast<std::uint32_t>(n * (piece + 1) / count)));
    }
    return pieces;
}

template <class Body>
void for_each_index(std::size_t n, const Body& body) {
    const auto visit_piece = [&](std::uint32_t from, std::uint32_t to) {
        for (std::uint32_t i = from; i < to; ++i) body(i);
    };
    for (std::future<void>& piece : start_pieces(n, visit_piece)) piece.get();
}

/// For a body that is slow or uneven: each core takes a few indices at a time, however small `n` is.
template <class Body>
void for_each_costly_index(std::size_t n, const Body& body) {
    constexpr std::size_t batch = 64;
    std::atomic<std::size_t> next = 0;
    const auto visit_batches = [&] {
        for (std::size_t from = 0; (from = next.fetch_add(batch)) < n;) {
            for (std::size_t i = from; i < std::min(n, from + batch); ++i) body(static_cast<std::uint32_t>(i));
        }
    };
    std::vector<std::future<void>> workers(core_count());
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, visit_batches);
    for (std::future<void>& worker : workers) worker.get();
}

template <class Total, class Term>
Total sum_over_indices(std::size_t n, const Term& term) {
    const auto sum_piece = [&](std::uint32_t from, std::uint32_t to) {
        Total subtotal = 0;
        for (std::uint32_t i = from; i < to; ++i) subtotal += term(i);
        return subtotal;
    };
    Total total = 0;
    for (std::future<Total>& piece : start_pieces(n, sum_piece)) total += piece.get();
    return total;
}

/// The first index that satisfies `predicate`, or `n`.
template <class Predicate>
std::size_t find_index(std::size_t n, const Predicate& predicate) {
    const auto search_piece = [&](std::uint32_t from, std::uint32_t to) -> std::size_t {
        for (std::uint32_t i = from; i < to; ++i) {
            if (predicate(i)) return i;
        }
        return n;
    };
    std::size_t first = n;
    for (std::future<std::size_t>& piece : start_pieces(n, search_piece)) first = std::min(first, piece.get());
    return first;
}

} // namespace bench
