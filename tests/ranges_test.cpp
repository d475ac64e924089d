// Ranges into collections and collections into ranges, and printing.

#include "support/host_inputs.hpp"
#include "support/structs.hpp"

#include <iomanip>
#include <list>
#include <ranges>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

template <class T>
std::string printed(const T& value) {
    std::ostringstream out;
    out << value;
    return out.str();
}

} // namespace

TEST_CASE("adaptors compose, and may be kept for later", "[ranges]") {
    const auto odd_stirred = views::transform(stir) | views::filter(has_low_bit);
    const WordArray a{1, 2, 3, 4};
    const Meter meter;
    const WordView lazy = a | odd_stirred;
    CHECK(meter(&Stats::launches) == 0);
    CHECK_RESULT(lazy, {11, 21});
    CHECK_RESULT(a | views::transform(stir) | views::filter(has_low_bit), {11, 21});
    CHECK_RESULT(odd_stirred(WordArray{6}), {31});
    CHECK_RESULT(views::filter(views::transform(a, stir), has_low_bit), {11, 21});
    CHECK_RESULT(std::list<Word>{2, 3} | odd_stirred, {11});

    const WordArray digits{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    CHECK_RESULT(digits | views::drop(1) | views::take(8) | views::reverse | views::stride(3), {8, 5, 2});
    CHECK_RESULT(digits | views::slice(2, 4), {2, 3});
    CHECK_RESULT(a | views::enumerate, {{0, 1}, {1, 2}, {2, 3}, {3, 4}});
    CHECK_RESULT(views::zip(a, Words{5, 6, 7, 8}) | views::values, {5, 6, 7, 8});
    CHECK_RESULT(views::zip(a, Words{5, 6, 7, 8}) | views::keys, {1, 2, 3, 4});
    CHECK_ERROR(UsageError, "stride 0", views::stride(0));
}

TEST_CASE("a pipe borrows a named vector and uploads a temporary", "[ranges]") {
    Words words{1, 2};
    const WordView borrowed = words | views::transform(stir);
    const WordView uploaded = Words(words) | views::transform(stir);
    words[0] = 3;
    CHECK_RESULT(borrowed, {16, 11});
    CHECK_RESULT(uploaded, {6, 11});
}

TEST_CASE("std::ranges make arrays and read them", "[ranges]") {
    auto odd = std::views::iota(0U, 6U) | std::views::filter(has_low_bit);
    CHECK_RESULT(CLArray(odd), {1, 3, 5});
    CHECK_RESULT(std::views::iota(0U, 3U) | views::transform(stir), {1, 6, 11});
    CHECK(clcoll::reduce(odd) == 9);
    std::istringstream text("4 5 6");
    CHECK_RESULT(WordArray(std::views::istream<Word>(text)), {4, 5, 6});

    static_assert(std::ranges::contiguous_range<HostRange<bool>> && std::ranges::view<HostRange<Word>>);
    WordArray a{3, 1, 2};
    const HostRange<Word> before = a.host();
    auto backwards = a.host() | std::views::reverse | std::views::transform(stir);
    Words seen;
    for (const Word x : a) seen.push_back(x);
    CHECK_RESULT(seen, {3, 1, 2});
    CHECK(std::ranges::max(a) == 3);
    a = a.map(stir);
    CHECK_RESULT(Words(backwards.begin(), backwards.end()), {11, 6, 16});
    CHECK(before[2] == 2);
    CHECK(a.host().back() == 11);
    CHECK(a.filter(has_low_bit).host().size() == 1);
    const WordArray none;
    CHECK(none.host().empty());
    CHECK((none.begin() == none.end()));
}

TEST_CASE("collections print their elements", "[ranges]") {
    CHECK(printed(WordArray()) == "[]");
    CHECK(printed(WordArray{1, 2, 3}) == "[1, 2, 3]");
    CHECK(printed(WordArray{1, 2, 3}.filter(has_low_bit)) == "[1, 3]");
    CHECK(printed(WordArray{2}.filter(has_low_bit)) == "[]");
    CHECK(printed(CLArray<Particle>{{1, 2.5f, 3}, {4, 5, 6}}) == "[(1, 2.5, 3), (4, 5, 6)]");
    CHECK(printed(CLArray<std::uint8_t>{65, 0}) == "[65, 0]");
    CHECK(printed(CLArray<char>{'a', 'b'}) == "[a, b]");

    std::ostringstream out;
    out << std::setw(3) << WordArray{1, 20};
    CHECK(out.str() == "[  1,  20]");
    CHECK_ERROR(EvaluationError, "zero", out << WordArray{1, 0}.map(divide_into));
    CHECK(out.str() == "[  1,  20]");
}

TEST_CASE("a long collection prints only its ends", "[ranges]") {
    const WordArray a(std::views::iota(0U, 100U));
    CHECK(!contains(printed(a.take(32)), "..."));
    CHECK(printed(a.take(33)) == "[0, 1, 2, ..., 30, 31, 32] (33 elements)");
    CHECK(printed(a.filter(has_low_bit)) == "[1, 3, 5, ..., 95, 97, 99] (50 elements)");

    const FreshContext context({.memory_limit = mebibyte});
    CHECK(printed(iota(Long{1} << 40)) ==
          "[0, 1, 2, ..., 1099511627773, 1099511627774, 1099511627775] (1099511627776 elements)");
    CHECK(context.stats().bytes_downloaded == 6 * Long{sizeof(Long)});
}
