// The stream row in range-v3's lazy views.

#include "libraries/native/loops.hpp"
#include "rows/workloads.hpp"

#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

namespace bench::native {
namespace {

std::uint64_t lazy_stream(std::uint32_t from, std::uint32_t to) {
    namespace views = ranges::views;
    return ranges::accumulate(views::iota(from, to) | views::transform([](std::uint32_t i) { return mix(i); }) |
                                  views::filter([](std::uint32_t x) { return x % 3 == 0; }),
                              std::uint64_t{0});
}

} // namespace

constinit const Loops range_v3_loops{.stream = lazy_stream};

} // namespace bench::native
