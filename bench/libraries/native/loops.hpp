#pragma once
// This folder alone is compiled with -march=native. It shares only plain functions on pointers with the rest, and has
// no run-time initialisers, so the GPU rows that do not race the host work on any other processor.

#include <cstddef>
#include <cstdint>

namespace bench::native {

struct Summary {
    double total;
    float least, largest;
    double squares;
    std::size_t above_half;
};

/// In serial.cpp.
extern const Summary empty_summary;
Summary joined(const Summary& a, const Summary& b);

// In vector_math.cpp.

void cosines(const float* x, float* out, std::size_t n);
void powers(const float* x, float exponent, float* out, std::size_t n);
void exps_times_logs(const double* x, double* out, std::size_t n);
void softmax_of_rows(const float* x, float* out, std::size_t rows, std::size_t n);

struct Loops {
    void (*cosine)(const std::int32_t* numbers, float* out, std::size_t n) = nullptr;
    void (*map)(const float* b, float* a, std::size_t n) = nullptr;
    void (*axpy)(float* a, const float* b, const float* c, const float* d, std::size_t n) = nullptr;
    float (*dot)(const float* a, const float* b, std::size_t n) = nullptr;
    std::uint64_t (*stream)(std::uint32_t from, std::uint32_t to) = nullptr;
    /// Returns how many it kept. `odd` has room for `n`.
    std::size_t (*compact)(const std::uint32_t* values, std::uint32_t* odd, std::size_t n) = nullptr;
    /// Inclusive sums that go on from `total`. Returns the last.
    std::uint32_t (*scan)(const std::uint32_t* values, std::uint32_t* sums, std::size_t n,
                          std::uint32_t total) = nullptr;
    /// Copies, then sorts in place.
    void (*sort)(const std::uint32_t* keys, std::uint32_t* sorted, std::size_t n) = nullptr;
    float (*sum)(const float* values, std::size_t n) = nullptr;
    Summary (*summary)(const float* x, std::size_t n) = nullptr;
    void (*softmax)(const float* x, float* out, std::size_t rows, std::size_t n) = nullptr;
    decltype(&cosines) vector_cos = nullptr;
    decltype(&powers) power = nullptr;
    decltype(&exps_times_logs) exp_log = nullptr;
};

extern const Loops serial_loops;
extern const Loops branch_free_loops;
extern const Loops tbb_loops;
extern const Loops vector_math_loops;
extern const Loops range_v3_loops;

} // namespace bench::native
