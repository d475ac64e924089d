// Collections with range-v3. This file is built only where that library is found.

#include "support/host_inputs.hpp"

#include <clcoll/interop/range_v3.hpp>

#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

using namespace clcoll;
using namespace test;

TEST_CASE("range-v3 makes arrays and reads them", "[range_v3]") {
    CHECK_RESULT(ranges::views::iota(0, 4) | ranges::to<CLArray<int>>(), {0, 1, 2, 3});
    auto odd = ranges::views::iota(0U, 6U) | ranges::views::filter(has_low_bit);
    CHECK_RESULT(odd | ranges::to<WordArray>(), {1, 3, 5});
    CHECK_RESULT(WordArray(odd), {1, 3, 5});
    CHECK_RESULT(odd | views::transform(stir), {6, 16, 26});

    const WordArray a{3, 1, 2};
    CHECK_RESULT(a.host() | ranges::views::reverse | ranges::views::transform(stir) | ranges::to<Words>(), {11, 6, 16});
    CHECK(ranges::accumulate(a.map(stir).host(), 0U) == 33);
}
