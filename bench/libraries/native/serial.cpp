// Plain loops on one core.

#include "libraries/native/loops.hpp"
#include "rows/workloads.hpp"

#include <algorithm>
#include <cmath>

namespace bench::native {
namespace {

void cosine(const std::int32_t* numbers, float* out, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) out[i] = std::cos(static_cast<float>(numbers[i]) / 100.0F);
}

void map(const float* b, float* a, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) a[i] = b[i] * 2 + 1;
}

void axpy(float* a, const float* b, const float* c, const float* d, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) a[i] += b[i] + c[i] * d[i];
}

float dot(const float* a, const float* b, std::size_t n) {
    float total = 0;
    // Without leave to reorder the sum, the compiler would add one product at a time.
#pragma omp simd reduction(+ : total)
    for (std::size_t i = 0; i < n; ++i) total += a[i] * b[i];
    return total;
}

std::uint64_t stream(std::uint32_t from, std::uint32_t to) {
    std::uint64_t total = 0;
    for (std::uint32_t i = from; i < to; ++i) {
        const std::uint32_t x = mix(i);
        total += x % 3 == 0 ? x : 0;
    }
    return total;
}

std::size_t compact(const std::uint32_t* values, std::uint32_t* odd, std::size_t n) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < n; ++i) {
        if (values[i] % 2 == 1) odd[kept++] = values[i];
    }
    return kept;
}

std::size_t compact_branch_free(const std::uint32_t* values, std::uint32_t* odd, std::size_t n) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < n; ++i) {
        const std::uint32_t value = values[i];
        odd[kept] = value;
        kept += value % 2;
    }
    return kept;
}

std::uint32_t scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n, std::uint32_t total) {
#pragma omp simd reduction(inscan, + : total)
    for (std::size_t i = 0; i < n; ++i) {
        total += values[i];
#pragma omp scan inclusive(total)
        sums[i] = total;
    }
    return total;
}

void sort(const std::uint32_t* keys, std::uint32_t* sorted, std::size_t n) {
    std::copy_n(keys, n, sorted);
    std::sort(sorted, sorted + n);
}

float sum(const float* values, std::size_t n) {
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (std::size_t i = 0; i < n; ++i) total += values[i];
    return total;
}

Summary summary(const float* x, std::size_t n) {
    // Floats cannot add up all the elements accurately, so each block has totals of its own.
    constexpr std::size_t block = 1 << 14;
    Summary all = empty_summary;
    for (std::size_t first = 0; first < n; first += block) {
        float total = 0;
        float least = all.least;
        float largest = all.largest;
        float squares = 0;
        unsigned above = 0;
        const std::size_t end = std::min(first + block, n);
#pragma omp simd reduction(+ : total, squares, above) reduction(min : least) reduction(max : largest)
        for (std::size_t i = first; i < end; ++i) {
            total += x[i];
            least = x[i] < least ? x[i] : least;
            largest = x[i] > largest ? x[i] : largest;
            squares += x[i] * x[i];
            above += x[i] > 0.5F ? 1 : 0;
        }
        all = joined(all, {total, least, largest, squares, above});
    }
    return all;
}

} // namespace

constinit const Summary empty_summary{0, HUGE_VALF, -HUGE_VALF, 0, 0};

Summary joined(const Summary& a, const Summary& b) {
    return {a.total + b.total, b.least < a.least ? b.least : a.least, b.largest > a.largest ? b.largest : a.largest,
            a.squares + b.squares, a.above_half + b.above_half};
}

constinit const Loops serial_loops{cosine, map, axpy, dot, stream, compact, scan, sort, sum, summary};
constinit const Loops branch_free_loops{.compact = compact_branch_free};

} // namespace bench::native
