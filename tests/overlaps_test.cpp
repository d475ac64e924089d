// However inputs and outputs overlap in host memory, the result is as if all had been read before any was written.

#include "support/host_inputs.hpp"
#include "support/structs.hpp"

#include <iterator>
#include <span>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

constexpr Long on_host_and_device[] = {100, past_threshold};

Words part_of(const Words& words, Long first, Long n) { return {words.begin() + first, words.begin() + first + n}; }

} // namespace

TEST_CASE("an output may start inside its input", "[overlaps]") {
    for (const Long n : on_host_and_device) {
        for (const Long shift : {1, 37}) {
            CAPTURE(n, shift);
            const Words before = random_words(n + shift);
            const Words in = part_of(before, 0, n);
            Words v = before;
            clcoll::transform(v.begin(), v.end() - shift, v.begin() + shift, stir);
            CHECK_RESULT(v, overwritten(before, mapped(in, stir), shift));
            v = before;
            clcoll::copy_if(v.begin(), v.end() - shift, v.begin() + shift, has_low_bit);
            CHECK_RESULT(v, overwritten(before, filtered(in, has_low_bit), shift));
            v = before;
            clcoll::inclusive_scan(v.begin(), v.end() - shift, v.begin() + shift);
            CHECK_RESULT(v, overwritten(before, running_totals(in), shift));
            v = before;
            borrow(v).take(n).map(stir).copy_to(std::span(v).last(static_cast<std::size_t>(n)));
            CHECK_RESULT(v, overwritten(before, mapped(in, stir), shift));
        }
    }
}

TEST_CASE("an output may run backwards over its input, or append to it", "[overlaps]") {
    for (const Long n : on_host_and_device) {
        const Words before = random_words(n);
        const Words stirred = mapped(before, stir);
        Words v = before;
        clcoll::transform(v.begin(), v.end(), v.rbegin(), stir);
        CHECK_RESULT(v, Words(stirred.rbegin(), stirred.rend()));
        v = before;
        clcoll::transform(v.begin(), v.end(), std::back_inserter(v), stir);
        CHECK_RESULT(part_of(v, n, n), stirred);
    }
}

TEST_CASE("wider results may replace the bytes that they come from", "[overlaps]") {
    for (const Long n : on_host_and_device) {
        Words v = random_words(n);
        const std::span bytes(reinterpret_cast<const unsigned char*>(v.data()), v.size());
        const Words widened(bytes.begin(), bytes.end());
        clcoll::transform(bytes, v, [](auto byte) { return byte + 0U; });
        CHECK_RESULT(v, widened);
    }
}

TEST_CASE("two inputs may overlap each other, and the output", "[overlaps]") {
    for (const Long n : on_host_and_device) {
        const Words before = random_words(n + 1);
        const Words expected = blended(part_of(before, 0, n), part_of(before, 1, n));
        Words out(static_cast<std::size_t>(n));
        clcoll::transform(before.begin(), before.end() - 1, before.begin() + 1, out.begin(), blend);
        CHECK_RESULT(out, expected);
        for (const Long shift : {0, 1}) {
            Words v = before;
            clcoll::transform(v.begin(), v.end() - 1, v.begin() + 1, v.begin() + shift, blend);
            CHECK_RESULT(v, overwritten(before, expected, shift));
        }
    }
}

TEST_CASE("a view may read one vector in several ways", "[overlaps]") {
    constexpr Long n = 1001;
    const Words v = random_words(n);
    const WordView view = borrow(v);
    CHECK_RESULT(view.drop(3) * 3U - view.reverse().drop(3) + view[7],
                 tabulate(n - 3, [&](Long i) { return blend(v.begin()[i + 3], v.rbegin()[i + 3]) + v[7]; }));

    const auto [unchanged, steps] = zip(view.drop(1), view.drop(1) - view.take(n - 1)).eval();
    CHECK_RESULT(unchanged, part_of(v, 1, n - 1));
    CHECK_RESULT(steps, tabulate(n - 1, [&](Long i) { return v.begin()[i + 1] - v.begin()[i]; }));

    const std::span bytes(reinterpret_cast<const unsigned char*>(v.data()) + 1, v.size() - 1);
    CHECK_RESULT(borrow(bytes) + view.drop(1),
                 tabulate(n - 1, [&](Long i) { return bytes.begin()[i] + v.begin()[i + 1]; }));

    const std::vector<Particle> particles{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}};
    const CLView<Particle> all = borrow(particles);
    CHECK_RESULT(all.drop(1) - all.take(2), {{3, 3, 3}, {3, 3, 4}});
}

TEST_CASE("a scan's operator may look up the memory that the scan writes", "[overlaps]") {
    const Words in = random_words(40 * past_threshold);
    Words out(in.size(), 0);
    const WordView old = borrow(out);
    clcoll::inclusive_scan(in, out, [&](auto x, auto y) { return x + y + old[y % 1000U]; });
    CHECK_RESULT(out, running_totals(in));
}

TEST_CASE("an integrated GPU reads borrowed numbers in place, wherever they start", "[.integrated]") {
    const FreshContext context;
    const std::vector<int> numbers = tabulate(50'000, [](std::int64_t i) { return static_cast<int>(i % 1000); });
    for (const std::size_t start : {0U, 1U, 4U, 1023U}) {
        const auto a = std::span(numbers).subspan(start, 20'001);
        const auto b = std::span(numbers).subspan(start + 20'001, 20'001);
        CHECK((borrow(a) + borrow(b).reverse()).sum().get() == std::accumulate(a.data(), b.data() + b.size(), 0));
    }
    CHECK(context.stats().bytes_uploaded < 1000);
}
