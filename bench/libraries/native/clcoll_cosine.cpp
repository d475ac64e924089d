// Below `device_threshold` clcoll's loop is compiled with its user's flags, so here it gets the serial peer's.

#include "libraries/native/clcoll_cosine.hpp"

#include <clcoll/clcoll.hpp>

namespace bench::native {

using namespace clcoll;

void clcoll_cosine(const std::int32_t* numbers, float* out, std::size_t n) {
    clcoll::transform(numbers, numbers + n, out, [](auto i) { return cos(i / 100.0F); });
}

} // namespace bench::native
