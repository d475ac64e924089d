// The serial loops, spread over all cores by TBB.

#include "libraries/native/loops.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <functional>

namespace bench::native {
namespace {

using Range = tbb::blocked_range<std::size_t>;

/// Keeps each piece long enough for its vector loop.
constexpr std::size_t grain = 4096;

template <class Body>
void for_pieces(std::size_t n, const Body& body) {
    tbb::parallel_for(Range(0, n, grain), [&](const Range& piece) { body(piece.begin(), piece.size()); });
}

void cosine(const std::int32_t* numbers, float* out, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { serial_loops.cosine(numbers + at, out + at, size); });
}

void map(const float* b, float* a, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { serial_loops.map(b + at, a + at, size); });
}

void axpy(float* a, const float* b, const float* c, const float* d, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { serial_loops.axpy(a + at, b + at, c + at, d + at, size); });
}

float dot(const float* a, const float* b, std::size_t n) {
    const auto add_piece = [=](const Range& piece, float total) {
        return total + serial_loops.dot(a + piece.begin(), b + piece.begin(), piece.size());
    };
    return tbb::parallel_reduce(Range(0, n, grain), 0.0F, add_piece, std::plus<>());
}

std::uint64_t stream(std::uint32_t from, std::uint32_t to) {
    using Indices = tbb::blocked_range<std::uint32_t>;
    const auto add_piece = [](const Indices& piece, std::uint64_t total) {
        return total + serial_loops.stream(piece.begin(), piece.end());
    };
    return tbb::parallel_reduce(Indices(from, to, grain), std::uint64_t{0}, add_piece, std::plus<>());
}

std::size_t compact(const std::uint32_t* values, std::uint32_t* odd, std::size_t n) {
    const auto scan_piece = [=](const Range& piece, std::size_t kept, bool is_final) {
        if (is_final) return kept + serial_loops.compact(values + piece.begin(), odd + kept, piece.size());
        for (std::size_t i = piece.begin(); i < piece.end(); ++i) kept += values[i] % 2;
        return kept;
    };
    return tbb::parallel_scan(Range(0, n, grain), std::size_t{0}, scan_piece, std::plus<>());
}

std::uint32_t scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n, std::uint32_t start) {
    const auto scan_piece = [=](const Range& piece, std::uint32_t total, bool is_final) {
        const std::size_t at = piece.begin();
        if (is_final) return serial_loops.scan(values + at, sums + at, piece.size(), start + total) - start;
        for (std::size_t i = at; i < piece.end(); ++i) total += values[i];
        return total;
    };
    return start + tbb::parallel_scan(Range(0, n, grain), std::uint32_t{0}, scan_piece, std::plus<>());
}

void sort(const std::uint32_t* keys, std::uint32_t* sorted, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { std::copy_n(keys + at, size, sorted + at); });
    tbb::parallel_sort(sorted, sorted + n);
}

float sum(const float* values, std::size_t n) {
    const auto add_piece = [=](const Range& piece, float total) {
        return total + serial_loops.sum(values + piece.begin(), piece.size());
    };
    return tbb::parallel_reduce(Range(0, n, grain), 0.0F, add_piece, std::plus<>());
}

void softmax(const float* x, float* out, std::size_t rows, std::size_t n) {
    tbb::parallel_for(Range(0, rows), [=](const Range& piece) {
        softmax_of_rows(x + piece.begin() * n, out + piece.begin() * n, piece.size(), n);
    });
}

Summary summary(const float* x, std::size_t n) {
    const auto add_piece = [=](const Range& piece, const Summary& before) {
        return joined(before, serial_loops.summary(x + piece.begin(), piece.size()));
    };
    return tbb::parallel_reduce(Range(0, n, grain), empty_summary, add_piece, joined);
}

void vector_cos(const float* x, float* out, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { cosines(x + at, out + at, size); });
}

void power(const float* x, float exponent, float* out, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { powers(x + at, exponent, out + at, size); });
}

void exp_log(const double* x, double* out, std::size_t n) {
    for_pieces(n, [=](std::size_t at, std::size_t size) { exps_times_logs(x + at, out + at, size); });
}

} // namespace

constinit const Loops tbb_loops{cosine, map, axpy, dot, stream, compact, scan, sort, sum, summary};
constinit const Loops vector_math_loops{
    .softmax = softmax, .vector_cos = vector_cos, .power = power, .exp_log = exp_log};

} // namespace bench::native
