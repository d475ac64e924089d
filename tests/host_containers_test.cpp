// The algorithms over host memory, on each kind of container and iterator, and with outputs that overlap inputs.

#include "support/host_inputs.hpp"

#include <array>
#include <deque>
#include <iterator>
#include <list>
#include <span>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

constexpr Long short_and_long[] = {100, past_threshold};

/// What every algorithm must make of an input.
struct Expected {
    explicit Expected(Long n) : in(random_words(n)) {}

    Words in;
    Words stirred = mapped(in, stir);
    Words kept = filtered(in, has_low_bit);
    Words sums = running_totals(in);
    Words sorted = stably_sorted(in, by_low_bits);
};

const Expected& expected_for(Long n) {
    static const Expected both[] = {Expected(short_and_long[0]), Expected(short_and_long[1])};
    return both[n == past_threshold ? 1 : 0];
}

/// Runs every algorithm from `in` to `out`, which have one of the lengths above.
template <class Range>
void check_ranges(Range& in, Range& out) {
    const Long n = std::ranges::ssize(in);
    CAPTURE(n);
    const Expected& expected = expected_for(n);
    std::ranges::copy(expected.in, std::ranges::begin(in));
    const auto up_to = [&out](const auto& end) { return Words(std::ranges::begin(out), end); };
    const Meter meter;
    CHECK_RESULT(up_to(clcoll::transform(in, out, stir)), expected.stirred);
    CHECK_RESULT(up_to(clcoll::transform(in, out, out, blend)), blended(expected.in, expected.stirred));
    CHECK_RESULT(up_to(clcoll::copy_if(in, out, has_low_bit)), expected.kept);
    CHECK_RESULT(up_to(clcoll::inclusive_scan(in, out)), expected.sums);
    CHECK(clcoll::reduce(in) == expected.sums.back());
    CHECK(clcoll::transform_reduce(in, in, 0U) ==
          std::inner_product(expected.in.begin(), expected.in.end(), expected.in.begin(), 0U));
    CHECK(clcoll::count_if(in, has_low_bit) == std::ssize(expected.kept));
    clcoll::sort(in, by_low_bits);
    CHECK_RESULT(Words(std::ranges::begin(in), std::ranges::end(in)), expected.sorted);
    CHECK((meter(&Stats::launches) > 0) == detail::api::device_is_required());
}

template <class Container>
void check_container() {
    for (const Long n : short_and_long) {
        Container in(static_cast<std::size_t>(n));
        Container out = in;
        check_ranges(in, out);
    }
}

} // namespace

TEST_CASE("host algorithms take arrays and spans", "[host_containers]") {
    static std::array<Word, past_threshold> arrays[2];
    check_ranges(arrays[0], arrays[1]);
    static Word c_arrays[2][past_threshold];
    check_ranges(c_arrays[0], c_arrays[1]);

    Word few[] = {3, 1, 2};
    Word out[3] = {};
    CHECK(clcoll::transform(few, few + 3, out, stir) == out + 3);
    CHECK_RESULT(Words(out, out + 3), {16, 6, 11});

    for (const Long n : short_and_long) {
        // Neither starts where a vector load could.
        Words in(static_cast<std::size_t>(n) + 2, junk);
        Words results(static_cast<std::size_t>(n) + 4, junk);
        std::span from(in.data() + 1, static_cast<std::size_t>(n));
        std::span to(results.data() + 3, from.size());
        check_ranges(from, to);
        CHECK_RESULT(Words{in.front(), in.back(), results[2], results.back()}, Words(4, junk));
    }
}

TEST_CASE("host algorithms take containers that are not contiguous", "[host_containers]") {
    check_container<std::deque<Word>>();
    check_container<std::list<Word>>();
}

TEST_CASE("host algorithms read and write std::vector<bool>", "[host_containers]") {
    for (const Long n : short_and_long) {
        const Expected& expected = expected_for(n);
        std::vector<bool> bits(expected.in.size());
        CHECK((clcoll::transform(expected.in, bits, has_low_bit) == bits.end()));
        CHECK_RESULT(bits, mapped(expected.in, has_low_bit));
        CHECK(clcoll::reduce(bits.begin(), bits.end(), Long{0}) == std::ssize(expected.kept));
    }
    std::vector<bool> bits{true, false, true, false};
    clcoll::sort(bits);
    CHECK_RESULT(bits, {false, false, true, true});
}

TEST_CASE("host algorithms read once and append", "[host_containers]") {
    for (const Long n : short_and_long) {
        const Expected& expected = expected_for(n);
        const Words& in = expected.in;
        Words out;
        *clcoll::transform(in.begin(), in.end(), std::back_inserter(out), stir) = junk;
        CHECK_RESULT(out, overwritten(Words(in.size() + 1, junk), expected.stirred));
        out.clear();
        clcoll::copy_if(in, std::back_inserter(out), has_low_bit);
        CHECK_RESULT(out, expected.kept);
        out.clear();
        clcoll::inclusive_scan(in, std::back_inserter(out));
        CHECK_RESULT(out, expected.sums);

        std::ostringstream text;
        std::ranges::copy(in, std::ostream_iterator<Word>(text, " "));
        using Reader = std::istream_iterator<Word>;
        std::istringstream first(text.str());
        if (!detail::api::device_is_required()) CHECK(clcoll::reduce(Reader(first), Reader()) == expected.sums.back());
        std::istringstream second(text.str());
        clcoll::transform(expected.stirred.begin(), expected.stirred.end(), Reader(second), out.begin(), blend);
        CHECK_RESULT(out, blended(expected.stirred, in));
    }
}

TEST_CASE("an output may be its input, or start before it", "[host_containers]") {
    for (const Long n : {Long{100}, 3 * past_threshold}) {
        const Expected expected(n);
        for (const Long shift : {0, -1, -37}) {
            CAPTURE(n, shift);
            constexpr Long margin = 40;
            const Words before =
                overwritten(Words(static_cast<std::size_t>(n + 2 * margin), junk), expected.in, margin);
            const auto check = [&](const Words& results, const std::function<Word*(Word*, Word*, Word*)>& run) {
                Words memory = before;
                Word* const in = memory.data() + margin;
                CHECK(run(in, in + n, in + shift) - (in + shift) == std::ssize(results));
                CHECK_RESULT(memory, overwritten(before, results, margin + shift));
            };
            check(expected.stirred,
                  [](Word* in, Word* end, Word* out) { return clcoll::transform(in, end, out, stir); });
            check(expected.kept,
                  [](Word* in, Word* end, Word* out) { return clcoll::copy_if(in, end, out, has_low_bit); });
            check(expected.sums, [](Word* in, Word* end, Word* out) { return clcoll::inclusive_scan(in, end, out); });
        }
    }
}

TEST_CASE("a call that is not qualified still reaches std", "[host_containers]") {
    using namespace std;
    vector<string> names{"b", "", "a"};
    sort(names.begin(), names.end());
    transform(names.begin(), names.end(), names.begin(), [](const string& name) { return name + '.'; });
    CHECK(reduce(names.begin(), names.end(), string()).size() == 5);
    CHECK(count_if(names.begin(), names.end(), [](const string& name) { return name == "a."; }) == 1);

    const Expected& expected = expected_for(past_threshold);
    const Words& in = expected.in;
    Words out(in.size());
    const Meter meter;
    transform(in.begin(), in.end(), out.begin(), stir);
    CHECK_RESULT(out, expected.stirred);
    transform(in.begin(), in.end(), in.begin(), out.begin(), blend);
    CHECK(copy_if(in.begin(), in.end(), out.begin(), has_low_bit) - out.begin() == std::ssize(expected.kept));
    inclusive_scan(in.begin(), in.end(), out.begin());
    CHECK(reduce(in.begin(), in.end()) == out.back());
    CHECK(transform_reduce(in.begin(), in.end(), 0U, plus<>{}, stir) == static_cast<Word>(total_of(expected.stirred)));
    sort(out.begin(), out.end(), by_low_bits);
    CHECK(meter(&Stats::launches) == 0);
}
