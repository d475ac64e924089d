// The algorithms over host memory: their signatures, element types and errors, and where they run.

#include "support/host_inputs.hpp"
#include "support/subprocess.hpp"

#include <iostream>
#include <map>
#include <set>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

void for_each_length(const std::function<void(const Words&)>& check) {
    for (const bool on_device : {false, reads_code}) {
        const FreshContext context({.require_device = on_device});
        for (const Long n : {Long{0}, Long{1}, device_threshold - 1}) {
            CAPTURE(on_device, n);
            check(random_words(n));
        }
    }
}

void check_where_it_ran(const Words& in, const Meter& meter) {
    if (in.size() > 1) CHECK((meter(&Stats::launches) > 0) == Context::current().options().require_device);
}

/// `write(out)` fills the start of `out`, leaves the rest alone, and gives the end of what it wrote.
void check_writes(const Words& in, const Words& expected, const std::function<Words::iterator(Words&)>& write) {
    const Words blank(in.size() + 1, junk);
    Words out = blank;
    const Meter meter;
    CHECK(write(out) - out.begin() == std::ssize(expected));
    CHECK_RESULT(out, overwritten(blank, expected));
    check_where_it_ran(in, meter);
}

template <class T, class F>
void check_gives(const Words& in, const T& expected, const F& call) {
    static_assert(std::same_as<decltype(call()), T>);
    const Meter meter;
    CHECK(call() == expected);
    check_where_it_ran(in, meter);
}

/// Runs one algorithm, in place if it writes, and says whether the result is right.
struct Trial {
    const char* name;
    bool (*is_right)(const Words& in, Words out);
};

const Trial trials[] = {
    {"transform",
     [](const Words& in, Words v) { return clcoll::transform(v, v, stir) == v.end() && v == mapped(in, stir); }},
    {"copy_if",
     [](const Words& in, Words v) {
         v.erase(clcoll::copy_if(v, v, has_low_bit), v.end());
         return v == filtered(in, has_low_bit);
     }},
    {"inclusive_scan",
     [](const Words& in, Words v) { return clcoll::inclusive_scan(v, v) == v.end() && v == running_totals(in); }},
    {"sort",
     [](const Words& in, Words v) {
         clcoll::sort(v, by_low_bits);
         return v == stably_sorted(in, by_low_bits);
     }},
    {"reduce", [](const Words& in, Words v) { return clcoll::reduce(v) == static_cast<Word>(total_of(in)); }},
    {"count_if", [](const Words& in,
                    Words v) { return clcoll::count_if(v, has_low_bit) == std::ranges::count_if(in, has_low_bit); }},
};

int fail(const Trial& trial, const char* reason) {
    std::cout << trial.name << ' ' << reason << '\n';
    return 1;
}

const ChildProgram no_platform("host_algorithms_with_no_platform", [] {
    const Words in = random_words(past_threshold);
    for (const Trial& trial : trials) {
        if (!trial.is_right(in, in)) return fail(trial, "is wrong");
    }
    return device_list().empty() ? 0 : 2;
});

const ChildProgram cold_start("host_algorithms_from_cold", [] {
    const FreshContext context({.memory_limit = mebibyte, .start_on_host = true}); // So it goes in chunks.
    const auto costly = [](Word x) {
        for (int k = 0; k < 40; ++k) x = static_cast<Word>(std::sqrt(static_cast<float>(x >> 3U)) * 1e5F) ^ x;
        return x;
    };
    const Words in(2 * past_threshold, 12'345);
    const Words expected(in.size(), costly(in[0]));
    // Each call may find one more kernel missing. One that finds none has run on the device.
    for (int call = 0; call < 20; ++call) {
        const Meter meter;
        Words v = in;
        clcoll::transform(v, v, costly);
        const bool launched = meter(&Stats::launches) > 0;
        if (v != expected || (call == 0 && launched)) return 1;
        context.finish();
        if (launched && meter.new_kernels() == 0) return 0;
    }
    return 2;
});

void check_succeeds(const ChildProgram& program, const Environment& changes) {
    const Outcome outcome = ChildProcess(program, changes).finish();
    CAPTURE(outcome.output);
    CHECK(outcome.status == 0);
}

} // namespace

TEST_CASE("transform takes one input or two", "[host_algorithms]") {
    for_each_length([](const Words& a) {
        const Words b = mapped(a, stir);
        check_writes(a, b, [&](Words& out) { return clcoll::transform(a.begin(), a.end(), out.begin(), stir); });
        check_writes(a, b, [&](Words& out) { return clcoll::transform(a, out, stir); });
        const Words c = blended(a, b);
        check_writes(a, c,
                     [&](Words& out) { return clcoll::transform(a.begin(), a.end(), b.begin(), out.begin(), blend); });
        check_writes(a, c, [&](Words& out) { return clcoll::transform(a, b, out, blend); });
    });
}

TEST_CASE("reduce and transform_reduce give the type of their initial value", "[host_algorithms]") {
    for_each_length([](const Words& a) {
        const Word sum = std::reduce(a.begin(), a.end());
        check_gives(a, sum, [&] { return clcoll::reduce(a.begin(), a.end()); });
        check_gives(a, sum, [&] { return clcoll::reduce(a); });
        check_gives(a, sum + 7, [&] { return clcoll::reduce(a.begin(), a.end(), 7U); });
        check_gives(a, sum + 7, [&] { return clcoll::reduce(a.begin(), a.end(), 7U, std::plus<Word>{}); });
        check_gives(a, total_of(a) + 7, [&] { return clcoll::reduce(a, std::uint64_t{7}); });

        const Affine first{3, 1};
        const std::vector<Affine> maps = mapped(a, to_affine);
        const Affine all = std::accumulate(maps.begin(), maps.end(), first, compose);
        check_gives(a, all, [&] { return clcoll::transform_reduce(a.begin(), a.end(), first, compose, to_affine); });
        check_gives(a, all, [&] { return clcoll::transform_reduce(a, first, compose, to_affine); });

        const Words b = mapped(a, stir);
        const Word dot = std::inner_product(a.begin(), a.end(), b.begin(), 7U);
        check_gives(a, dot, [&] { return clcoll::transform_reduce(a.begin(), a.end(), b.begin(), 7U); });
        check_gives(a, dot, [&] { return clcoll::transform_reduce(a, b, 7U); });
        const std::bit_xor<Word> flip;
        const Word bits = std::inner_product(a.begin(), a.end(), b.begin(), 7U, flip, blend);
        check_gives(a, bits, [&] { return clcoll::transform_reduce(a.begin(), a.end(), b.begin(), 7U, flip, blend); });
        check_gives(a, bits, [&] { return clcoll::transform_reduce(a, b, 7U, flip, blend); });
    });
}

TEST_CASE("copy_if and count_if find the same elements as std", "[host_algorithms]") {
    for_each_length([](const Words& a) {
        const Words kept = filtered(a, has_low_bit);
        check_writes(a, kept,
                     [&](Words& out) { return clcoll::copy_if(a.begin(), a.end(), out.begin(), has_low_bit); });
        check_writes(a, kept, [&](Words& out) { return clcoll::copy_if(a, out, has_low_bit); });
        check_writes(a, kept, [&](Words& out) {
            const std::span exact(out.data(), kept.size());
            return out.begin() + (clcoll::copy_if(a, exact, has_low_bit) - exact.begin());
        });
        check_writes(a, {}, [&](Words& out) { return clcoll::copy_if(Words(a.size(), 2), out, has_low_bit); });
        check_gives(a, std::ssize(kept), [&] { return clcoll::count_if(a.begin(), a.end(), has_low_bit); });
        check_gives(a, std::ssize(kept), [&] { return clcoll::count_if(a, has_low_bit); });
    });
}

TEST_CASE("inclusive_scan takes an operator and an initial value", "[host_algorithms]") {
    for_each_length([](const Words& a) {
        const Words sums = running_totals(a);
        const std::plus<Word> add;
        check_writes(a, sums, [&](Words& out) { return clcoll::inclusive_scan(a.begin(), a.end(), out.begin()); });
        check_writes(a, sums, [&](Words& out) { return clcoll::inclusive_scan(a, out); });
        check_writes(a, sums, [&](Words& out) { return clcoll::inclusive_scan(a.begin(), a.end(), out.begin(), add); });
        const Words raised = mapped(sums, [](Word x) { return x + 7; });
        check_writes(a, raised,
                     [&](Words& out) { return clcoll::inclusive_scan(a.begin(), a.end(), out.begin(), add, 7U); });
        check_writes(a, raised, [&](Words& out) { return clcoll::inclusive_scan(a, out, add, 7U); });

        std::vector<Affine> maps = mapped(a, to_affine);
        std::vector<Affine> expected = maps;
        std::inclusive_scan(maps.begin(), maps.end(), expected.begin(), compose, Affine{3, 1});
        CHECK(clcoll::inclusive_scan(maps, maps, compose, Affine{3, 1}) == maps.end());
        CHECK_RESULT(maps, expected);
    });
}

TEST_CASE("sort of host memory is stable, with NaN last and zeros equal", "[host_algorithms]") {
    for_each_length([](const Words& a) {
        Words words = a;
        const Meter meter;
        clcoll::sort(words.begin(), words.end(), by_low_bits);
        CHECK_RESULT(words, stably_sorted(a, by_low_bits));
        check_where_it_ran(a, meter);

        const std::vector<float> floats = mapped(a, [](Word x) {
            constexpr float odd_ones[] = {not_a_number, -not_a_number, 0.0f, -0.0f, infinity, -infinity};
            return x % 16 < 6 ? odd_ones[x % 16] : static_cast<float>(x % 1000) - 500;
        });
        const auto nan_last = [](float x, float y) { return x < y || (!std::isnan(x) && std::isnan(y)); };
        std::vector<float> by_ends = floats;
        std::vector<float> by_range = floats;
        clcoll::sort(by_ends.begin(), by_ends.end());
        clcoll::sort(by_range);
        CHECK_RESULT(by_ends, stably_sorted(floats, nan_last));
        CHECK_RESULT(by_range, by_ends);
    });
}

TEST_CASE("results convert to the output's type", "[host_algorithms]") {
    for_each_length([](const Words& a) {
        std::vector<Long> wide(a.size());
        clcoll::transform(a, wide, stir);
        CHECK_RESULT(wide, mapped(a, [](Word x) { return Long{stir(x)}; }));
        clcoll::inclusive_scan(a, wide); // The sums wrap in the input's type, as std's do.
        CHECK_RESULT(wide, mapped(running_totals(a), [](Word x) { return Long{x}; }));
    });
}

TEST_CASE("an output that is too short is refused before anything is written", "[host_algorithms]") {
    for (const Long n : {Long{100}, past_threshold}) {
        const FreshContext context({.require_device = reads_code && n > 100});
        const Words a = random_words(n);
        const Words blank(a.size() - 1, junk);
        Words out = blank;
        const std::string lengths = std::to_string(n) + ' ' + std::to_string(n - 1);
        CHECK_ERROR(UsageError, "transform " + lengths, clcoll::transform(a, out, stir));
        CHECK_ERROR(UsageError, "transform " + lengths, clcoll::transform(a, a, out, blend));
        CHECK_ERROR(UsageError, "transform " + lengths, clcoll::transform(a, blank, out, blend));
        CHECK_ERROR(UsageError, "transform_reduce " + lengths, clcoll::transform_reduce(a, blank, 0U));
        CHECK_ERROR(UsageError, "inclusive_scan " + lengths, clcoll::inclusive_scan(a, out));
        const std::size_t kept = filtered(a, has_low_bit).size();
        CHECK_ERROR(UsageError, "copy_if " + std::to_string(kept),
                    clcoll::copy_if(a, std::span(out).first(kept - 1), has_low_bit));
        CHECK_RESULT(out, blank);
    }
}

TEST_CASE("a transform in place that fails leaves its input intact", "[host_algorithms]") {
    SKIP_UNLESS_CODE_IS_READ();
    const FreshContext context({.require_device = true});
    Words before = random_words(4 * past_threshold);
    before.end()[-5] = 0;
    Words values = before;
    CHECK_ERROR(EvaluationError, "zero", clcoll::transform(values, values, divide_into));
    CHECK_RESULT(values, before);
}

TEST_CASE("a comparator that contradicts itself loses no element", "[host_algorithms]") {
    SKIP_UNLESS_CODE_IS_READ();
    const Words before = random_words(past_threshold);
    const FreshContext context({.require_device = true});
    Words values = before;
    const auto contradicts = [](auto a, auto b) { return a % 1000 < b % 1000 || a / 1000 < b / 1000; };
    clcoll::sort(values, contradicts);
    CHECK(std::multiset(values.begin(), values.end()) == std::multiset(before.begin(), before.end()));
}

TEST_CASE("the entries of a std::map are elements", "[host_algorithms]") {
    const std::map<int, int> map{{1, 5}, {2, -5}, {3, 7}};
    CHECK(clcoll::count_if(map, [](auto /*key*/, auto value) { return value > 0; }) == 2);
}

TEST_CASE("with no OpenCL platform the algorithms run on the host", "[host_algorithms]") {
    const TemporaryFolder no_drivers;
    check_succeeds(no_platform,
                   {{"OCL_ICD_VENDORS", no_drivers.path()}, {"OCL_ICD_FILENAMES", {}}, {"CLCOLL_DEVICE", {}}});
}

TEST_CASE("start_on_host moves to the device once the kernels are built", "[host_algorithms][needs_one_device]") {
    SKIP_UNLESS_CODE_IS_READ();
    SKIP_UNLESS(device_count() == 1, "several devices ignore start_on_host");
    const TemporaryFolder empty;
    check_succeeds(cold_start, {{"CLCOLL_CACHE_DIR", empty.path()}});
}
