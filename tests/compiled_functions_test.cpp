// Functions with typed parameters in the members of collections: on the device where they can be read, and else on the
// host, with the same results.

#include "support/algorithm_inputs.hpp"

#include <cfenv>
#include <climits>
#include <csignal>
#include <map>
#include <numeric>
#include <stdexcept>
#include <sys/mman.h>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

struct Reading {
    float doubled() const { return 2 * value; }

    int sensor;
    float value;
};
CLCOLL_STRUCT(Reading, sensor, value);

int negated(int x) { return -x; }
int squared(int x) { return x * x; }
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct Shape2d {
    virtual ~Shape2d() = default;
    virtual int area(int side) const = 0;
};
struct Square : Shape2d {
    int area(int side) const override { return side * side; }
};
struct Strip : Shape2d {
    int area(int side) const override { return side * width; }
    int width = 3;
};

/// `f`, counting its calls if `calls` is set. That is a side effect, which sends it to the host.
template <class R, class... A, class F>
auto counted(int* calls, F f) {
    return [=](A... x) -> R {
        if (calls != nullptr) ++*calls;
        return f(x...);
    };
}

/// Runs `check` with functions that the device can read, and with ones that it cannot.
void on_device_and_host(const std::function<void(int*)>& check) {
    int calls = 0;
    for (int* const counter : {static_cast<int*>(nullptr), &calls}) {
        CAPTURE(counter != nullptr);
        const Meter meter;
        check(counter);
        CHECK((meter(&Stats::host_functions) > 0) == (counter != nullptr));
    }
    CHECK(calls > 0);
}

} // namespace

TEST_CASE("every kind of callable is an element function", "[compiled_functions]") {
    const FreshContext context({.require_device = true});
    const CLArray<int> a{1, 2, 3};
    CHECK_RESULT(a.map([](int x) { return x / 2; }), {0, 1, 1});
    CHECK_RESULT(a.map([](float x) { return x / 2; }), {0.5F, 1, 1.5F});
    CHECK_RESULT(a.map(negated), {-1, -2, -3});
    CHECK_RESULT(a.map(&squared), {1, 4, 9});
    CHECK_RESULT(a.map(std::function<int(int)>(squared)), {1, 4, 9});
    CHECK_RESULT(a.map(std::bind(std::minus<>(), 10, std::placeholders::_1)), {9, 8, 7});
    CHECK_RESULT(a.map(compiled([](auto x) { return sizeof(x) + std::is_integral_v<decltype(x)>; })), {5, 5, 5});
    CHECK_RESULT(zip(a, a * 2).map([](int x, int y) { return std::pair(y, x); }).get<0>(), {2, 4, 6});
    const CLArray<Reading> readings{{1, 0.5F}, {2, 4}};
    CHECK_RESULT(readings.map(&Reading::doubled), {1, 8});
    CHECK_RESULT(readings.map(&Reading::sensor), {1, 2});
}

TEST_CASE("compiled and traced functions fuse into one kernel", "[compiled_functions]") {
    const auto total = [](int factor) {
        const auto triple = compiled([factor](auto x) { return std::max(x, 5) * factor; });
        return iota(0, 100)
            .map([&](auto i) { return triple(i) + 1; })
            .filter([](int x) { return x % 2 == 0; })
            .sum()
            .get();
    };
    const Meter first;
    CHECK(total(3) == 7616);
    const Long launches = first(&Stats::launches);
    const Meter second;
    CHECK(total(1) == 2574);
    CHECK(second.new_kernels() == 0);
    const Meter traced;
    iota(0, 100).filter([](auto x) { return x % 2 == 0; }).sum().get();
    CHECK(launches == traced(&Stats::launches));
}

TEST_CASE("captures are read when the function is passed", "[compiled_functions]") {
    const FreshContext context({.require_device = true});
    const CLArray<int> a{1, 2};
    int offset = 10;
    int (*step)(int) = negated;
    const Square square;
    const Strip strip;
    const Shape2d* shape = &square;
    const auto f = [&](int x) { return offset > 15 ? shape->area(x) : step(x) + offset; };
    const CLView<int> first = a.map(f);
    step = squared;
    const CLView<int> second = a.map(f);
    offset = 20;
    const CLView<int> third = a.map(f);
    shape = &strip;
    CHECK_RESULT(a.map(f), {3, 6});
    CHECK_RESULT(third, {1, 4});
    CHECK_RESULT(second, {11, 14});
    CHECK_RESULT(first, {9, 8});
}

TEST_CASE("maps, filters and their kin run on the device or the host", "[compiled_functions]") {
    on_device_and_host([](int* calls) {
        const auto is_odd = counted<bool, int>(calls, [](int x) { return x % 2 != 0; });
        const auto a = CLArray<int>{5, 0, 2, 7, 0, 3}.filter([](auto x) { return x != 0; });
        CHECK_RESULT(a.map(counted<float, int>(calls, [](int x) { return x / 2.0F; })), {2.5F, 1, 3.5F, 1.5F});
        CHECK_RESULT(a.filter(is_odd), {5, 7, 3});
        CHECK_RESULT(a.count(is_odd), 3);
        CHECK_RESULT(a.all(is_odd), false);
        CHECK_RESULT(a.partition(is_odd).second, {2});
        CHECK_RESULT(a.sort_by(counted<int, int>(calls, negated)), {7, 5, 3, 2});
        CHECK_RESULT(a.flat_map(counted<int, int>(calls, [](int x) { return x / 3; }),
                                counted<Long, int, Long>(calls, std::plus<>())),
                     {5, 7, 8, 3});
        const auto grid = generate({2, 2}, counted<Long, Long, Long>(calls, [](Long i, Long j) { return 10 * i + j; }));
        CHECK_RESULT(grid, {0, 1, 10, 11});
        CHECK_RESULT(
            grid.backpermute({2}, counted<std::pair<Long, Long>, Long>(calls, [](Long i) { return std::pair(i, i); })),
            {0, 11});
        CHECK_RESULT(a.take(0).map(is_odd), {});
    });
}

TEST_CASE("operators run on the device or the host", "[compiled_functions]") {
    on_device_and_host([](int* calls) {
        const auto shift_in = counted<Long, Long, int>(calls, [](Long s, int x) { return 10 * s + x; });
        const CLArray<int> a{1, 2, 3, 4, 5, 6};
        const CLArray<int> offsets{1, 3, 3, 5};
        CHECK_RESULT(a.reduce(7, shift_in), 7'123'456);
        CHECK_RESULT(a.take(3).inclusive_scan(shift_in), {1, 12, 123});
        CHECK_RESULT(a.take(3).exclusive_scan(7, shift_in), {7, 71, 712});
        CHECK_RESULT(a.reduce_segments(offsets, 7, shift_in), {723, 7, 745});
        CHECK_RESULT(a.scan_segments(offsets, shift_in), {1, 2, 23, 4, 45, 6});
        CHECK_RESULT(a.reshape({2, 3}).reduce_axis(0, 7, shift_in), {714, 725, 736});
        CHECK_RESULT(a.reshape({2, 3}).scan_axis(1, shift_in), {1, 12, 123, 4, 45, 456});
        CHECK_RESULT(zip(a % 2, a).reduce_by_key(shift_in), {{0, 246}, {1, 135}});
        CHECK_RESULT(CLArray<Long>{7, 8}.scatter(a % 2, a, shift_in), {7246, 8135});
        CHECK_ERROR(EvaluationError, "decrease", a.reduce_segments(offsets.reverse(), 7, shift_in).to_vector());
        CHECK_ERROR(EvaluationError, "scatter range", CLArray<Long>{7, 8}.scatter(a, a, shift_in).to_vector());
    });
}

TEST_CASE("an associative operator keeps totals that its element could not hold", "[compiled_functions]") {
    const auto grow = [](std::uint64_t total, std::uint32_t x) { return total + x + total * x; };
    const Words even = mapped(random_words(many()), [](Word x) { return 2 * x; });
    CHECK_RESULT(WordArray(even).reduce(std::uint64_t{0}, grow),
                 std::accumulate(even.begin(), even.end(), std::uint64_t{0}, grow));
}

TEST_CASE("comparators run on the device or the host", "[compiled_functions]") {
    on_device_and_host([](int* calls) {
        const auto by_last_digit = counted<bool, int, int>(calls, [](int a, int b) { return a % 10 < b % 10; });
        const CLArray<int> a{13, 21, 3, 42, 11};
        CHECK_RESULT(a.sort(by_last_digit), {21, 11, 42, 13, 3});
        CHECK_RESULT(a.argsort(by_last_digit), {1, 4, 3, 0, 2});
        CHECK_RESULT(a.top_k(3, by_last_digit), {13, 3, 42});
        CHECK_RESULT(a.sort(by_last_digit).lower_bound(CLArray<int>{1, 3}, by_last_digit), {0, 3});
        CHECK_RESULT(a.sort(by_last_digit).upper_bound(CLArray<int>{1, 3}, by_last_digit), {2, 5});
    });
}

TEST_CASE("a CLFunction keeps the way that it was made", "[compiled_functions]") {
    on_device_and_host([](int* calls) {
        const CLFunction<int(int)> f = counted<int, int>(calls, squared);
        const CLArray<int> a{2, 3};
        CHECK(f(4) == 16);
        CHECK_RESULT(f(a), {4, 9});
        CHECK_RESULT(a.map(f), {4, 9});
        CHECK_RESULT(a.map(f.and_then(negated)), {-4, -9});
        CHECK_RESULT(f(a[1]), 9);
        CHECK_RESULT(f.compile()(5), 25);
    });
}

TEST_CASE("side effects happen once for each element, in order, across chunks", "[compiled_functions]") {
    constexpr Long n = 600'000;
    Long out_of_order = 0;
    const auto numbered = iota(n).map([&out_of_order, next = Long{0}](Long i) mutable {
        out_of_order += i != next ? 1 : 0;
        return ++next;
    });
    CHECK(out_of_order == 0);
    CHECK_RESULT(numbered.sum(), n * (n + 1) / 2);
    CHECK_ON_ONE_DEVICE(contains(numbered.explain(), "ran on the host, because it stores"));
    Long calls = 0;
    CHECK_RESULT(iota(n).reduce(Long{0}, [&](Long s, Long x) { return s + x - calls++; }), 0);
    CHECK(calls == n);
}

TEST_CASE("a path that throws stays on the device until an element takes it", "[compiled_functions]") {
    const auto checked = [](int x) { return x >= 0 ? x + 1 : throw std::domain_error("negative"); };
    const Meter meter;
    CHECK_RESULT(CLArray<int>{1, 2}.map(checked), {2, 3});
    CHECK(meter(&Stats::host_functions) == 0);
    CLArray<int> a{1, -2};
    CHECK_ERROR(std::domain_error, "negative", a = a.map(checked));
    CHECK_RESULT(a, {1, -2});
    CHECK_ERROR(EvaluationError, "compiled host", a.map([&](auto x) { return compiled(checked)(x); }).to_vector());
}

TEST_CASE("host memory is indexed wherever it ends", "[compiled_functions]") {
    const FreshContext context({.require_device = true});
    // Between two pages that cannot be read.
    constexpr Long page = 4096;
    constexpr Long n = 100 * page / 4;
    char* const memory = static_cast<char*>(mmap(nullptr, 102 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(mprotect(memory + page, 100 * page, PROT_READ | PROT_WRITE) == 0);
    int* const numbers = reinterpret_cast<int*>(memory + page);
    std::iota(numbers, numbers + n, 0);
    const int* const middle = numbers + n / 2;
    const CLArray<Long> places{0, n - 1, 5, n / 2};
    CHECK_RESULT(places.map([numbers](Long i) { return numbers[i]; }), {0, n - 1, 5, n / 2});
    CHECK_RESULT(places.map([middle](Long i) { return middle[i - n / 2]; }), {0, n - 1, 5, n / 2});
    CHECK_RESULT(places.map([end = numbers + n](Long i) { return *(end - 1 - i); }), {n - 1, 0, n - 6, n / 2 - 1});
    const int* const unmapped = reinterpret_cast<int*>(memory);
    CHECK_RESULT(places.map([unmapped](Long i) { return i < 0 ? *unmapped : 1; }), {1, 1, 1, 1});
    CHECK_ERROR(TraceError, "require_device memory", places.map([numbers](Long i) { return numbers[i + 1]; }));
    munmap(memory, 102 * page);
}

TEST_CASE("a loop whose steps can be counted beforehand ends where C++ ends it", "[compiled_functions][kernels]") {
    const FreshContext context({.require_device = true});
    const auto check = [](auto sum_of_steps) {
        std::vector<std::pair<int, int>> bounds;
        std::vector<Long> expected;
        for (const int from : {INT_MIN, -40, -1, 0, 3, 36, INT_MAX - 40, INT_MAX}) {
            for (const int to : {INT_MIN, INT_MIN + 24, -4, 0, 1, 36, INT_MAX}) {
                bounds.emplace_back(from, to);
                expected.push_back(sum_of_steps(bounds.back()));
            }
        }
        CHECK_RESULT(CLArray(bounds).map(sum_of_steps), expected);
    };
    // Each loop also ends by its sum, since some would take billions of steps, or never meet their bound.
    const auto stepping = []<class T, int Step>(T /*type*/, std::integral_constant<int, Step>, auto goes_on) {
        return [goes_on](const std::pair<int, int>& bounds) {
            Long sum = 1;
            for (auto i = static_cast<T>(bounds.first); goes_on(i, static_cast<T>(bounds.second)) && sum < 1'000'000;
                 i = static_cast<T>(i + static_cast<T>(Step)))
                sum += sum / 16 + 1 + (i & 3);
            return sum;
        };
    };
    check(stepping(0, std::integral_constant<int, 1>(), std::less()));
    check(stepping(0, std::integral_constant<int, -1>(), std::greater()));
    check(stepping(0U, std::integral_constant<int, 1>(), std::less()));
    check(stepping(0U, std::integral_constant<int, 3>(), std::not_equal_to()));
    check(stepping(0U, std::integral_constant<int, -12>(), std::not_equal_to()));
    check(stepping(0UL, std::integral_constant<int, 4>(), std::not_equal_to()));
    check(stepping(std::uint8_t{}, std::integral_constant<int, 7>(), std::not_equal_to()));
}

#ifdef __x86_64__
TEST_CASE("a function with a debugger's breakpoint stops there for each element", "[compiled_functions]") {
    static volatile std::sig_atomic_t stops = 0;
    const auto usual = std::signal(SIGTRAP, [](int) { stops = stops + 1; });
    const auto interrupted = [](int x) {
        asm volatile("int3");
        return x + 1;
    };
    CHECK_RESULT(iota(3).map(interrupted), (std::vector{1, 2, 3}));
    CHECK(stops == 3);
    std::signal(SIGTRAP, usual);
}
#endif

TEST_CASE("the host's threads hand their floating-point flags to the caller", "[compiled_functions]") {
    const FreshContext context({}, device_without_fp64());
    const CLArray<float> last_is_negative = 99'998.5F - iota(100'000);
    last_is_negative.wait();
    std::feclearexcept(FE_ALL_EXCEPT);
    const CLView<float> logarithms = last_is_negative.map([](float x) { return float(std::log(x * 0.1)); });
    CHECK(std::fetestexcept(FE_INVALID) != 0);
    CHECK(std::isnan(logarithms[99'999].get()));
}

TEST_CASE("what cannot be read runs on the host, and require_device says why", "[compiled_functions]") {
    const CLArray<int> a{10, 3};
    const std::map<int, int> names{{3, 30}, {10, 100}};
    const auto look_up = [&](int x) { return names.at(x); };
    const auto extended = [](int x) { return static_cast<int>(static_cast<long double>(x) * 1.5L); };
    const auto random = [](int x) { return x + (std::rand() < 0 ? 1 : 0); };
    CHECK_RESULT(a.map(fibonacci), {55, 2});
    CHECK_RESULT(a.map(look_up), {100, 30});
    CHECK_RESULT(a.map(extended), {15, 4});
    CHECK_ERROR(TraceError, "compiled rand", a.map([&](auto x) { return compiled(random)(x); }));

    const FreshContext context({.require_device = true});
    const CLArray<int> b{10, 3};
    CHECK_ERROR(TraceError, "require_device recursive", b.map(fibonacci));
    CHECK_ERROR(TraceError, "instruction", b.map(extended));
    CHECK_ERROR(TraceError, "calls rand", b.map(random));
}

TEST_CASE("another rounding mode, or a device without doubles, is left to the host", "[compiled_functions]") {
    const auto third = [](float x) { return x / 3; };
    const CLArray<float> one{1};
    one.wait();
    std::fesetround(FE_DOWNWARD);
    const CLView<float> rounded_down = one.map(third);
    std::fesetround(FE_TONEAREST);
    CHECK_RESULT(rounded_down, {std::nextafter(third(1), 0.0F)});

    const FreshContext context({}, device_without_fp64());
    CHECK_RESULT(CLArray<float>{3}.map([](float x) { return static_cast<float>(x * 0.1); }), {0.3F});
    CHECK(context.stats().host_functions > 0);
}

TEST_CASE("a product and a sum round as they were compiled", "[compiled_functions][kernels]") {
    const auto residue = [](float x) {
        float total = 0;
        for (int k = 0; k < static_cast<int>(x); ++k) total += x * x - 1e4F;
        return total;
    };
    const std::vector<float> values = tabulate(100, [](Long i) { return 99.5F + static_cast<float>(i) / 97; });
    CHECK_RESULT(CLArray<float>(values).map(residue), mapped(values, residue));
}
