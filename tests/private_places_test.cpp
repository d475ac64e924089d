// The proof that the items of a parallel_for write to different elements. No device is needed.

#include "support/checks.hpp"

#include "ir/analysis/private_places.hpp"

using namespace clcoll;

namespace {

using Long = std::int64_t;

/// `indices(i, j)` gives a tuple of the places that one item writes to.
template <class F>
bool are_private(Long rows, Long columns, const F& indices) {
    using Places = detail::ResultOf<F, Long, Long>;
    const detail::FunctionPtr function = detail::trace<Places, Long, Long>(indices);
    return detail::ir::are_private_places(*function, detail::as_span(function->results), std::array{rows, columns});
}

} // namespace

TEST_CASE("indices that no two items share are proved so", "[private_places]") {
    CHECK(are_private(5, 7, [](auto i, auto j) { return i * 7 + j; }));
    CHECK(are_private(5, 7, [](auto i, auto j) { return cast<int>(j) * 5 + 4 - cast<int>(i); }));
    CHECK(are_private(1, 7, [](auto, auto j) { return std::tuple(j << 1, 2 * j + 1); }));
    CHECK(are_private(1, 7, [](auto, auto j) { return std::tuple(j, 13 - j); }));
    CHECK(are_private(1, 7, [](auto, auto j) { return std::tuple(j, j + 7, j + 14); }));
    CHECK(are_private(1, 1, [](auto i, auto j) { return i * j % 3; }));
}

TEST_CASE("indices that two items may share are not", "[private_places]") {
    CHECK_FALSE(are_private(5, 7, [](auto i, auto j) { return i * 6 + j; }));
    CHECK_FALSE(are_private(5, 7, [](auto, auto j) { return j; }));
    CHECK_FALSE(are_private(1, 7, [](auto, auto j) { return j / 2; }));
    CHECK_FALSE(are_private(1, 7, [](auto, auto j) { return std::tuple(j, j + 1); }));
    CHECK_FALSE(are_private(1, 7, [](auto, auto j) { return std::tuple(2 * j, 2 * j + 2); }));
    CHECK_FALSE(are_private(1, 7, [](auto, auto j) { return std::tuple(j, 11 - j); }));
    CHECK_FALSE(are_private(1, 300, [](auto, auto j) { return cast<std::uint8_t>(j); }));
    CHECK_FALSE(are_private(1, 1 << 20, [](auto, auto j) { return cast<unsigned>(j) << 16U; }));
}
