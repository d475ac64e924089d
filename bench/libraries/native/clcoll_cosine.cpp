// On the host clcoll's loop is compiled with its user's flags, so here it gets the serial peer's.

#include "libraries/native/clcoll_cosine.hpp"

#include <clcoll/clcoll.hpp>

#include <cmath>

namespace bench::native {

void clcoll_cosine(const std::int32_t* numbers, float* out, std::size_t n) {
    clcoll::transform(numbers, numbers + n, out, [](float x) { return std::cos(x / 100); });
}

} // namespace bench::native
