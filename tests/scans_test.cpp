// Inclusive and exclusive scans.

#include "support/algorithm_inputs.hpp"
#include "support/structs.hpp"

#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

template <class T, class Op = std::plus<>>
std::vector<T> inclusive(std::vector<T> values, const Op& op = {}) {
    std::inclusive_scan(values.begin(), values.end(), values.begin(), op);
    return values;
}

template <class T, class Op = std::plus<>>
std::vector<T> exclusive(const std::vector<T>& values, const T& init, const Op& op = {}) {
    std::vector<T> results(values.size());
    std::exclusive_scan(values.begin(), values.end(), results.begin(), init, op);
    return results;
}

} // namespace

TEST_CASE("running sums equal std::inclusive_scan's", "[scans][algorithms][kernels]") {
    for_each_input([](const Words& values) {
        const Words expected = inclusive(values);
        for_each_form(values, [&](const WordView& input) { CHECK_RESULT(input.inclusive_scan(), expected); });
    });
    CHECK_RESULT(WordArray{9, 9, 3, 1, 2}.slice(2, 5).inclusive_scan(), {3, 4, 6});
}

TEST_CASE("an exclusive scan uses init once", "[scans][algorithms]") {
    for_each_input([](const Words& values) {
        const Words expected = exclusive(values, 10U);
        for_each_form(values, [&](const WordView& input) { CHECK_RESULT(input.exclusive_scan(10U), expected); });
    });
    CHECK_RESULT(WordArray(Words(100'000, 1)).exclusive_scan(10U),
                 tabulate(100'000, [](std::int64_t i) { return static_cast<Word>(10 + i); }));
}

TEST_CASE("scans keep the order of an operator that does not commute", "[scans][algorithms][kernels]") {
    const auto check = [](const Words& values) {
        const std::vector<Affine> maps = mapped(values, to_affine);
        CHECK_RESULT(CLArray<Affine>(maps).inclusive_scan(compose), inclusive(maps, compose));
        CHECK_RESULT(as_filtered(values).map(to_affine).exclusive_scan(Affine{3, 1}, compose),
                     exclusive(maps, Affine{3, 1}, compose));
    };
    for_each_input(check);
    if (!is_simulated()) check(random_words(1'000'000));
    CHECK_RESULT(CLArray<Affine>{{2, 1}, {3, 0}, {1, 5}}.inclusive_scan(compose), {{2, 1}, {6, 3}, {6, 8}});
}

TEST_CASE("a scan's operator sees neither padding nor filtered-out elements", "[scans][algorithms][kernels]") {
    const CLArray<int> weights{0, 5, 9, 7};
    // Junk is out of range, and so is the zero that padding would most likely be.
    const auto heavier = [table = weights.drop(1)](auto i, auto j) { return table[j - 1] > table[i - 1] ? j : i; };
    CHECK_RESULT(as_filtered({1, 2, 3}).inclusive_scan(heavier), {1, 2, 2});

    Words indices(many(), 3), expected = indices;
    indices[1000] = 2;
    std::fill(expected.begin() + 1000, expected.end(), 2);
    CHECK_RESULT(as_filtered(indices).inclusive_scan(heavier), expected);
}

TEST_CASE("structs scan field by field", "[scans][algorithms]") {
    const auto particle_at = [](std::int64_t i) { return Particle{static_cast<float>(scrambled(i) % 16), -1, 0.5f}; };
    const auto add = [](Particle a, Particle b) { return Particle{a.x + b.x, a.v + b.v, a.mass + b.mass}; };
    for_each_input([&](const Words& values) {
        const std::vector<Particle> particles = tabulate(std::min(std::ssize(values), many()), particle_at);
        CHECK_RESULT(CLArray<Particle>(particles).inclusive_scan(), inclusive(particles, add));
    });
}

TEST_CASE("a scan accumulates in the type that its operator gives", "[scans][algorithms]") {
    CHECK_RESULT(CLArray<float>{0.5f, 0.5f, 0.5f, 0.5f}.exclusive_scan(0), {0, 0.5f, 1, 1.5f});
    CHECK_RESULT(CLArray<std::uint8_t>{200, 200, 200}.inclusive_scan(), {200, 400, 600});
}

TEST_CASE("a float scan is accurate, and repeats bit for bit", "[scans][algorithms][kernels]") {
    const std::int64_t n = affordable(1 << 25);
    const std::vector<float> sums = CLArray<float>(std::vector(n, 0.1f)).inclusive_scan().to_vector();
    for (std::int64_t i = n - 1; i >= 0; i -= 1 + i / 16) {
        INFO("element " << i);
        CHECK(is_close(sums[i], static_cast<double>(i + 1) * double{0.1f}, 1e-6));
    }

    const CLArray<float> uneven = tabulate(affordable(1'000'003), [](std::int64_t i) {
        return std::ldexp(static_cast<float>(static_cast<int>(scrambled(i))), -static_cast<int>(i % 20));
    });
    const std::vector<float> first = uneven.inclusive_scan().to_vector();
    for (int run = 0; run < (has_real_gpu() ? 20 : 2); ++run) CHECK_RESULT(uneven.inclusive_scan(), first);

    CHECK_RESULT(CLArray<float>{-0.0f, 1, infinity, 2, not_a_number, 3}.inclusive_scan(),
                 {-0.0f, 1, infinity, infinity, not_a_number, not_a_number});
}

TEST_CASE("a running maximum needs no identity, and may keep a NaN", "[scans][algorithms]") {
    const auto larger = [](auto x, auto y) { return select(isnan(y), y, max(x, y)); };
    CHECK_RESULT(CLArray<float>{-3, -2, 9, not_a_number, 2}.inclusive_scan(larger),
                 {-3, -2, 9, not_a_number, not_a_number});
}
