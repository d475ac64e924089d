#include "support/checks.hpp"

#include <clcoll/fft.hpp>

#include <fftw3.h>

using namespace clcoll;

namespace {

using Complex = std::complex<double>;

/// Of each row.
CLArray<Complex, 2> by_fftw(const CLArray<Complex, 2>& signal) {
    std::vector<Complex> numbers = signal.to_vector();
    const auto n = static_cast<int>(signal.shape()[1]);
    auto* const data = reinterpret_cast<fftw_complex*>(numbers.data());
    fftw_plan plan = fftw_plan_many_dft(1, &n, static_cast<int>(signal.shape()[0]), data, nullptr, 1, n, data, nullptr,
                                        1, n, FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return {signal.shape(), numbers};
}

CLArray<Complex, 2> noise(std::int64_t lines, std::int64_t n) {
    return {{lines, n}, test::tabulate(lines * n, [](std::int64_t i) {
                return Complex(test::scrambled(i) % 100, test::scrambled(-i) % 100) - Complex(50, 50);
            })};
}

double relative_error(const CLArray<Complex, 2>& actual, const CLArray<Complex, 2>& expected) {
    REQUIRE(actual.shape() == expected.shape());
    return std::sqrt(norm(actual - expected).sum().get() / norm(expected).sum().get());
}

} // namespace

TEST_CASE("the transform is FFTW's, at prime lengths too", "[fft]") {
    const bool is_gpu = Context::current().devices()[0].is_gpu();
    for (const std::int64_t n : is_gpu ? std::vector<std::int64_t>{1, 2, 60, 97, 1024, 10'007, 1 << 18, 100'003}
                                       : std::vector<std::int64_t>{1, 60, 97}) {
        CAPTURE(n);
        const CLArray<Complex, 2> signal = noise(3, n);
        const CLArray<Complex, 2> expected = by_fftw(signal);
        CHECK(relative_error(fft(signal), expected) < 1e-14);
        CHECK(relative_error(fft(cast<std::complex<float>>(signal)), expected) < 2e-6);
    }
}

TEST_CASE("the transforms undo each other along any axis, with no wait", "[fft]") {
    const CLArray<Complex, 2> signal = noise(3, 60);
    const CLArray<double, 2> columns = real(signal).transpose();
    const test::Meter meter;
    const auto back = ifft(fft(signal));
    const auto first_half = rfft(columns, 0);
    const auto again = irfft(first_half, 0);
    CHECK(meter(&Stats::host_waits) == 0);
    CHECK(relative_error(back, signal) < 1e-14);
    CHECK(relative_error(first_half.transpose(), by_fftw(cast<Complex>(real(signal))).slice_axis(1, 0, 31)) < 1e-14);
    CHECK(relative_error(cast<Complex>(again), cast<Complex>(columns)) < 1e-14);
    CHECK(abs(irfft(rfft(CLArray<int>{1, 5, 2}), -1, 3) - CLArray<int>{1, 5, 2}).max().get() < 1e-14);
}

TEST_CASE("a transform refuses an empty axis, and passes failures on", "[fft]") {
    CHECK_ERROR(UsageError, "fft (3, 0)", fft(CLArray<float, 2>({3, 0})));
    CHECK_ERROR(UsageError, "axis 2", fft(CLArray<float, 2>({3, 4}), 2));
    CHECK(fft(CLArray<float, 2>({0, 4})).shape() == Shape<2>{0, 4});
    CHECK_ERROR(EvaluationError, "zero", fft(1 / CLArray<int, 2>({3, 60})).to_vector());
}
