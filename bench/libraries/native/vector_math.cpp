// Compiled with -ffast-math, without which g++ does not call glibc's vector functions.

#include "libraries/native/loops.hpp"

#include <cmath>

namespace bench::native {

void cosines(const float* x, float* out, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) out[i] = std::cos(x[i]);
}

void powers(const float* x, float exponent, float* out, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) out[i] = std::pow(x[i], exponent);
}

void exps_times_logs(const double* x, double* out, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) out[i] = std::exp(x[i]) * std::log(x[i]);
}

void softmax_of_rows(const float* x, float* out, std::size_t rows, std::size_t n) {
    for (; rows > 0; --rows, x += n, out += n) {
        float largest = x[0];
        for (std::size_t k = 0; k < n; ++k) largest = x[k] > largest ? x[k] : largest;
        float total = 0;
        for (std::size_t k = 0; k < n; ++k) total += out[k] = std::exp(x[k] - largest);
        for (std::size_t k = 0; k < n; ++k) out[k] /= total;
    }
}

} // namespace bench::native
