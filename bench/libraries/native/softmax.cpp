// Compiled with -ffast-math, without which g++ does not call glibc's vector form of exp.

#include "libraries/native/loops.hpp"

#include <cmath>

namespace bench::native {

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
