// Each drop-in against its namesake, on the host and on the device, and the choice between the two.

#include "support/host_inputs.hpp"
#include "support/subprocess.hpp"

#include <cerrno>
#include <cfenv>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

using namespace clcoll;
using namespace test;

/// Stands for the policy of <execution>, which needs TBB.
namespace execution {
struct parallel_policy {};
} // namespace execution

namespace {

using Long = std::int64_t;

/// It has no CLCOLL_STRUCT, and has padding.
struct Order {
    friend bool operator==(const Order&, const Order&) = default;

    std::uint8_t kind;
    double price;
    int count;
};

void on_host_and_device(const std::function<void(const Words&)>& check) {
    for (const bool on_device : {false, reads_code}) {
        CAPTURE(on_device);
        const FreshContext context({.require_device = on_device});
        for (const Long n : {0, 1, 3001}) check(mapped(random_words(n), [](Word x) { return x % 1000; }));
        CHECK((context.stats().launches > 0) == on_device);
    }
}

/// Where an algorithm's result points, or the result itself.
template <class X>
auto position_in(Words& v, const X& result) {
    if constexpr (std::same_as<X, Words::iterator>) {
        return result - v.begin();
    } else if constexpr (requires { result.first; }) {
        return std::pair(result.first - v.begin(), result.second - v.begin());
    } else {
        return result;
    }
}

double heavy(double x) {
    for (int k = 0; k < 40; ++k) x = std::cos(x) + std::exp(-x);
    return x;
}

const ChildProgram cheap_call("only_cheap_call", [] {
    std::vector<float> v(1 << 22, 1);
    const Meter meter;
    clcoll::transform(v.begin(), v.end(), v.begin(), [](float x) { return x * 2 + 1; });
    return v.back() == 3 && meter.new_kernels() == 0 ? 0 : 1;
});

const ChildProgram required_by_environment("required_by_environment", [] {
    std::vector<int> v{1, 2};
    const Meter meter;
    clcoll::for_each(v, [](int& x) { x *= 2; });
    return v.back() == 4 && meter(&Stats::launches) > 0 ? 0 : 1;
});

} // namespace

// Both work on a copy `v` of the input, and must give the same result and leave the same elements before it.
#define CHECK_AS_STD(name, ...)                                                                                        \
    do {                                                                                                               \
        const auto outcome = [&](const auto& algorithm) {                                                              \
            Words v = in;                                                                                              \
            const auto result = algorithm(v.begin(), v.end() __VA_OPT__(, ) __VA_ARGS__);                              \
            const auto position = position_in(v, result);                                                              \
            if constexpr (std::same_as<decltype(result), const Words::iterator>) v.erase(result, v.end());             \
            return std::pair(position, v);                                                                             \
        };                                                                                                             \
        INFO(#name);                                                                                                   \
        CHECK((outcome([](auto... x) { return clcoll::name(x...); }) ==                                                \
               outcome([](auto... x) { return std::name(x...); })));                                                   \
    } while (false)

TEST_CASE("folds and scans equal those of std", "[drop_ins]") {
    on_host_and_device([](const Words& in) {
        const auto hash = [](Word s, Word x) { return s * 31 + x; };
        const auto halved = [](Word x) { return x / 2.0; };
        CHECK_AS_STD(accumulate, Long{5});
        CHECK_AS_STD(accumulate, 5U, hash);
        CHECK_AS_STD(inner_product, in.rbegin(), 0.5);
        CHECK_AS_STD(inner_product, in.begin(), 1U, std::bit_xor<Word>(), hash);
        CHECK_AS_STD(partial_sum, v.begin());
        CHECK_AS_STD(partial_sum, v.begin(), hash);
        CHECK_AS_STD(exclusive_scan, v.begin() + 0, 7U, [](Word s, Word x) { return std::max(s, x); });
        CHECK_AS_STD(transform_inclusive_scan, v.begin(), std::plus<>(), halved, 0.0);
        CHECK_AS_STD(transform_inclusive_scan, v.begin(), std::plus<>(), stir);
        CHECK_AS_STD(transform_exclusive_scan, v.begin(), 3U, std::plus<>(), stir);
    });
}

TEST_CASE("searches equal those of std", "[drop_ins]") {
    on_host_and_device([](const Words& in) {
        const auto by_hundreds = [](Word a, Word b) { return a / 100 < b / 100; };
        for (const Word limit : {990U, 2000U}) {
            const auto is_high = [limit](Word x) { return x > limit; };
            CHECK_AS_STD(find_if, is_high);
            CHECK_AS_STD(any_of, is_high);
            CHECK_AS_STD(none_of, is_high);
            CHECK_AS_STD(all_of, std::not_fn(is_high));
        }
        CHECK_AS_STD(count, 7U);
        CHECK_AS_STD(min_element);
        CHECK_AS_STD(max_element, by_hundreds);
        CHECK_AS_STD(minmax_element, by_hundreds);
    });
}

TEST_CASE("minmax_element leaves NaNs to the host", "[drop_ins]") {
    SKIP_UNLESS_CODE_IS_READ();
    std::vector<float> values = tabulate(1 << 20, [](Long i) { return static_cast<float>(i * 7919 % 1000); });
    const auto check = [&](auto less) {
        const auto found = clcoll::minmax_element(values.begin(), values.end(), less);
        const auto expected = std::minmax_element(values.begin(), values.end());
        CHECK(found.first - expected.first == 0);
        CHECK(found.second - expected.second == 0);
    };
    {
        const FreshContext context({.require_device = true});
        check(std::less<>());
        CHECK(context.stats().launches > 0);
        values[values.size() - 3] = std::numeric_limits<float>::quiet_NaN();
        CHECK_ERROR(TraceError, "is given a NaN", check(std::less<>()));
    }
    const FreshContext context;
    check(std::less<>());
    check([](auto a, auto b) { return a < b; });
}

TEST_CASE("selections equal those of std", "[drop_ins]") {
    on_host_and_device([](const Words& in) {
        CHECK_AS_STD(remove_if, has_low_bit);
        CHECK_AS_STD(unique);
        CHECK_AS_STD(unique, [](Word a, Word b) { return a < b + 300 && b < a + 300; });
        Words own = in;
        Words expected = in;
        CHECK(clcoll::stable_partition(own, has_low_bit) - own.begin() ==
              std::stable_partition(expected.begin(), expected.end(), has_low_bit) - expected.begin());
        CHECK_RESULT(own, expected);
        clcoll::replace_if(own.begin(), own.end(), has_low_bit, 4U);
        std::replace_if(expected.begin(), expected.end(), has_low_bit, 4U);
        CHECK_RESULT(own, expected);
        clcoll::stable_sort(own.begin(), own.end(), by_low_bits);
        CHECK_RESULT(own, stably_sorted(expected, by_low_bits));
    });
}

TEST_CASE("a plain struct needs no CLCOLL_STRUCT", "[drop_ins]") {
    SKIP_UNLESS_CODE_IS_READ();
    on_host_and_device([](const Words& in) {
        std::vector<Order> own =
            mapped(in, [](Word x) { return Order{static_cast<std::uint8_t>(x), x / 4.0, static_cast<int>(x % 7)}; });
        std::vector<Order> expected = own;
        const auto discount = [](Order& order) { order.price -= order.kind % 2 == 0 ? order.count : 0; };
        const auto by_count = [](const Order& a, const Order& b) { return a.count < b.count; };
        const auto add_value = [](double total, const Order& order) { return total + order.price * order.count; };
        clcoll::for_each(own.begin(), own.end(), discount);
        std::for_each(expected.begin(), expected.end(), discount);
        clcoll::sort(own.begin(), own.end(), by_count);
        std::stable_sort(expected.begin(), expected.end(), by_count);
        CHECK(own == expected);
        CHECK(clcoll::accumulate(own, 0.0, add_value) == std::accumulate(own.begin(), own.end(), 0.0, add_value));
    });
}

TEST_CASE("the host's sort is stable at every length, on any input", "[drop_ins]") {
    const auto by_high_bits = [](Word a, Word b) { return a >> 12 < b >> 12; };
    for (const Word n : {0U, 1U, 2U, 8U, 9U, 17U, 100U, 512U, 513U, 2048U, 2049U, 4095U}) {
        for (const Word step : {0U, 1U, 37U, 100U}) {
            std::vector<Word> own(n);
            for (Word i = 0; i < n; ++i) own[i] = (i * step % 101) << 12 | i;
            const std::vector<Word> expected = stably_sorted(own, by_high_bits);
            clcoll::sort(own, by_high_bits);
            CHECK(own == expected);
        }
    }
}

TEST_CASE("any other element, and any state, stays on the host", "[drop_ins]") {
    std::vector<std::string> words{"pear", "fig", "apple"};
    clcoll::sort(words.begin(), words.end());
    CHECK(clcoll::accumulate(words.begin(), words.end(), std::string()) == "applefigpear");
    std::vector<std::unique_ptr<int>> owners;
    clcoll::transform(words.begin(), words.end(), std::back_inserter(owners),
                      [](const std::string& s) { return std::make_unique<int>(s.size()); });
    CHECK(clcoll::remove_if(owners.begin(), owners.end(), [](const auto& p) { return *p == 3; }) == owners.begin() + 2);
    std::istringstream text("3 8 5");
    CHECK(*clcoll::find_if(std::istream_iterator<int>(text), std::istream_iterator<int>(),
                           [](int x) { return x > 4; }) == 8);

    struct Summing {
        void operator()(Word x) { total += x; }
        std::uint64_t total = 0;
    };
    Words many = random_words(past_threshold);
    CHECK(clcoll::for_each(many.begin(), many.end(), Summing{}).total == total_of(many));
    const FreshContext context({.require_device = true});
    CHECK_ERROR(TraceError, "trivially copyable", clcoll::sort(words));
}

TEST_CASE("a function that reads the output sees each result", "[drop_ins]") {
    SKIP_UNLESS_CODE_IS_READ();
    const Words in = random_words(past_threshold);
    Words out;
    const auto running = [&out](Word x) { return out.empty() ? x : out.back() + x; };
    clcoll::transform(in.begin(), in.end(), std::back_inserter(out), running);
    CHECK_RESULT(out, running_totals(in));

    Words chain(1 << 22, 1);
    clcoll::transform(std::views::iota(1, 1 << 22), chain.begin() + 1, [&chain](int i) { return chain[i - 1] + 1; });
    CHECK(chain.back() == chain.size());
    Words backwards{1, 2, 3};
    clcoll::transform(backwards.rbegin(), backwards.rend(), backwards.rbegin(),
                      [&](Word x) { return x + backwards.back(); });
    CHECK_RESULT(backwards, {7, 8, 6});

    const FreshContext context({.require_device = true});
    CHECK_ERROR(TraceError, "reads memory", clcoll::transform(in, std::back_inserter(out), running));
}

TEST_CASE("a search does not fail on what lies past its answer", "[drop_ins]") {
    SKIP_UNLESS_CODE_IS_READ();
    const FreshContext context({.require_device = true});
    const std::vector<int> v{50, 2, 0};
    CHECK(clcoll::find_if(v, [](int x) { return 100 / x > 10; }) == v.begin() + 1);
    const auto takes_long = [](int x) {
        int steps = 0;
        for (; x != 1; ++steps) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        return steps > 20;
    };
    CHECK_ERROR(TraceError, "might not end", clcoll::any_of(v, takes_long));
}

TEST_CASE("streams, move iterators and other unusual arguments work as in std", "[drop_ins]") {
    std::vector<int> v{3, 1, 2};
    clcoll::sort(v.begin(), v.end(), [](int& a, int& b) { return a < b; });
    std::ostringstream text;
    clcoll::partial_sum(v.begin(), v.end(), std::ostream_iterator<int>(text, " "));
    CHECK(text.str() == "1 3 6 ");

    std::vector<std::unique_ptr<int>> from;
    from.reserve(v.size());
    for (const int x : v) from.push_back(std::make_unique<int>(x));
    std::vector<std::unique_ptr<int>> to;
    clcoll::copy_if(std::move_iterator(from.begin()), std::move_iterator(from.end()), std::back_inserter(to),
                    [](const auto& p) { return *p != 2; });
    CHECK((from[0] == nullptr && *from[1] == 2));
    clcoll::transform(std::move_iterator(to.begin()), std::move_iterator(to.end()), v.begin(),
                      [](std::unique_ptr<int> p) { return -*p; });
    CHECK_RESULT(v, {-1, -3, 3});

    const int rows[2][2]{{1, 2}, {4, 3}};
    CHECK(clcoll::count_if(rows, rows + 2, [](const int(&row)[2]) { return row[0] < row[1]; }) == 1);
    volatile int ports[]{1, 2};
    CHECK(clcoll::accumulate(ports, ports + 2, 0) == 3);
}

TEST_CASE("threads hand errno and the flags of floats to the caller", "[drop_ins]") {
    std::vector<double> v(1 << 20, 2);
    for (const std::size_t bad : {std::size_t{5}, v.size() / 2, v.size() - 5}) {
        std::ranges::fill(v, 2);
        v[bad] = -1;
        errno = 0;
        std::feclearexcept(FE_ALL_EXCEPT);
        clcoll::transform(v, v, [](double x) { return std::log(x); });
        const int error = errno;
        CHECK(std::fetestexcept(FE_INVALID) != 0);
        CHECK(error == EDOM);
    }
}

TEST_CASE("a parallel policy lets a function that cannot be read use threads", "[drop_ins]") {
    std::vector<int> v(1 << 18);
    std::mutex mutex;
    std::set<std::thread::id> threads;
    // Waits for a second thread, so that the test does not depend on how soon that starts.
    const auto meet = [&](int& x) {
        for (const Deadline deadline; !deadline.has_passed(); std::this_thread::yield()) {
            const std::lock_guard lock(mutex);
            threads.insert(std::this_thread::get_id());
            if (threads.size() > 1) break;
        }
        ++x;
    };
    clcoll::for_each(execution::parallel_policy{}, v.begin(), v.end(), meet);
    CHECK(threads.size() > 1);
    CHECK(clcoll::count(execution::parallel_policy{}, v.begin(), v.end(), 1) == std::ssize(v));
}

TEST_CASE("costly work moves to the device once that would have paid for a build", "[drop_ins]") {
    SKIP_UNLESS_CODE_IS_READ();
    const std::vector<double> in(device_threshold, 0.5);
    std::vector<double> out(in.size());
    const Meter meter;
    int calls = 0;
    for (; meter(&Stats::launches) == 0 && calls < 500; ++calls) {
        clcoll::transform(in, out, [](double x) { return heavy(x); });
        REQUIRE(is_close(out.back(), heavy(0.5), 1e-12));
    }
    CHECK(calls > 1);
    CHECK(calls < 500);
}

TEST_CASE("a program's only, cheap call builds nothing", "[drop_ins]") {
    CHECK(ChildProcess(cheap_call).finish().status == 0);
}

TEST_CASE("CLCOLL_REQUIRE_DEVICE sends the shortest call to the device", "[drop_ins]") {
    SKIP_UNLESS_CODE_IS_READ();
    CHECK(ChildProcess(required_by_environment, {{"CLCOLL_REQUIRE_DEVICE", "1"}}).finish().status == 0);
    CHECK(ChildProcess(required_by_environment, {{"CLCOLL_REQUIRE_DEVICE", "0"}}).finish().status == 1);
}
