#pragma once
// The work that every library is given. C++17, because CUDA source includes it.

#include <cstdint>

#ifdef __CUDACC__
#define BENCH_HOST_DEVICE __host__ __device__
#else
#define BENCH_HOST_DEVICE
#endif

namespace bench {

/// The 32-bit mix that the reports call `h`, for plain and traced words.
template <class Word>
BENCH_HOST_DEVICE Word mix(Word x) {
    x ^= x >> 16;
    x *= 0x7feb352dU;
    x ^= x >> 15;
    x *= 0x846ca68bU;
    x ^= x >> 16;
    return x;
}

/// Random bits for element `index` of one of eight independent columns. Stateless, so any processor can draw them.
template <class Word>
BENCH_HOST_DEVICE Word random_bits(Word index, std::uint32_t column) {
    return mix<Word>(index * 8U + column);
}

/// From 0 to 1.
inline float random_fraction(std::uint32_t index, std::uint32_t column) {
    return static_cast<float>(random_bits(index, column)) * 0x1p-32F;
}

/// Less `odd_bias`, a random odd number from -15 to 15. Float sums of products of these are exact in any order, and
/// no product is zero, so a check needs no tolerance and notices a single lost element.
template <class Word>
BENCH_HOST_DEVICE Word biased_odd(Word index, std::uint32_t column) {
    return (random_bits(index, column) >> 27) | 1U;
}
constexpr float odd_bias = 16;

BENCH_HOST_DEVICE inline float random_odd(std::uint32_t index, std::uint32_t column) {
    return static_cast<float>(biased_odd(index, column)) - odd_bias;
}

/// Aligned so that an array of them can be read with 16-byte loads.
struct alignas(16) Record {
    float x, y, z, mass, speed, charge, spin, age;
};

BENCH_HOST_DEVICE inline Record random_record(std::uint32_t i) {
    return {random_odd(i, 0), random_odd(i, 1), random_odd(i, 2), random_odd(i, 3),
            random_odd(i, 4), random_odd(i, 5), random_odd(i, 6), random_odd(i, 7)};
}

/// Passes 49.5% of random records, plain or traced.
template <class AnyRecord>
BENCH_HOST_DEVICE bool in_region(const AnyRecord& record) {
    return record.x > -10.0F && record.y > -10.0F && record.z > -8.0F;
}

/// A word is read as a fraction of two 10-bit numbers. Its other bits tell equal fractions apart.
template <class Word>
BENCH_HOST_DEVICE Word numerator_of(Word word) {
    return word >> 22;
}

template <class Word>
BENCH_HOST_DEVICE Word denominator_of(Word word) {
    return (word & 1023U) | 1U;
}

/// Each side mixes both words, so it shows no key for a radix sort to use.
template <class Word>
BENCH_HOST_DEVICE auto is_smaller_fraction(Word a, Word b) {
    return numerator_of(a) * denominator_of(b) < numerator_of(b) * denominator_of(a);
}

} // namespace bench
