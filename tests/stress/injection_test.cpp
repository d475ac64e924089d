// Fails each allocation, build and command of an operation in turn.

#include "faulty_driver.hpp"
#include "machine.hpp"

#include <optional>
#include <set>

namespace fuzz {
namespace {

using faulty_driver::Fault;
using test::FreshContext;

/// A refused allocation makes the pool give up its idle buffers, which would hide the operation's own from the driver.
void empty_pools() {
    faulty_driver::arm(Fault::allocation, 0);
    CHECK_ERROR(OutOfMemory, "clCreateBuffer", CLArray<char>(3 * test::mebibyte / 2).wait());
    faulty_driver::disarm();
}

/// Says whether the call got as far as the fault.
template <class Expected>
bool strike(const Call& call, Index length, Fault fault, int spared) {
    Machine machine(length);
    if (fault == Fault::allocation) empty_pools();
    const test::Meter meter;
    faulty_driver::arm(fault, spared);
    std::string outcome;
    try {
        outcome = test::difference_from_error<Expected>("", [&] {
            machine.run(call);
            machine.check_slots();
        });
    } catch (const std::exception& other) {
        outcome = std::string("the wrong error: ") + other.what();
    }
    const bool has_struck = faulty_driver::disarm();
    CAPTURE(call.step->name, call.seed, length, fault, spared);
    // A function that reads host memory runs on the host if the device has no room.
    const bool has_recovered =
        std::same_as<Expected, OutOfMemory> && meter(&Stats::host_functions) > 0 && !outcome.empty();
    CHECK(outcome == (has_struck && !has_recovered ? "" : "nothing was thrown"));
    CHECK_NOTHROW(machine.check_slots());
    return has_struck;
}

template <class Expected>
int strike_each(const Call& call, Index length, Fault fault) {
    for (int spared = 0;; ++spared) {
        std::optional<FreshContext> without_kernels;
        if (fault == Fault::build) without_kernels.emplace();
        const bool has_struck = strike<Expected>(call, length, fault, spared);
        CHECK(Context::current().stats().bytes_in_use == 0);
        if (!has_struck) return spared;
    }
}

void strike_everywhere(const Call& call, Index length) {
    const std::int64_t references = faulty_driver::references();
    {
        const FreshContext context;
        if (strike_each<DeviceError>(call, length, Fault::enqueue) == 0) {
            const FreshContext transfers_by_commands({.portable_kernels = true});
            CHECK(strike_each<DeviceError>(call, length, Fault::enqueue) > 0);
        }
        strike_each<OutOfMemory>(call, length, Fault::allocation);
        strike_each<OutOfMemory>(call, length, Fault::late_allocation);
        strike_each<BuildError>(call, length, Fault::build);
    }
    drop_strict_context();
    CAPTURE(call.step->name);
    CHECK(faulty_driver::references() == references);
}

} // namespace

TEST_CASE("a failure in a common operation loses and leaks nothing", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const std::set<std::string> common{"upload", "map in place", "filter in place",  "write an element",
                                       "sum",    "Kernel",       "iterate_on_device"};
    for (const Step& step : all_steps()) {
        if (common.contains(step.name)) strike_everywhere({&step, 1}, test::affordable(20'000));
    }
}

TEST_CASE("a failure in any operation loses and leaks nothing", "[injection_everywhere]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    for (Word seed = 0; seed < test::seed_count(1); ++seed) {
        for (const Step& step : all_steps()) {
            strike_everywhere({&step, seed}, seed % 2 == 0 ? 300 : test::affordable(20'000));
        }
    }
}

TEST_CASE("a fused update that cannot be enqueued runs when its result is used", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const FreshContext context;
    for (int spared = 0; spared < 3; ++spared) {
        CLArray<Word> a(std::vector{1U, 2U, 3U});
        CLArray<Word> b;
        CLScalar<Word> top;
        faulty_driver::arm(Fault::enqueue, spared);
        CHECK_ERROR(DeviceError, "", fuse([&] {
                        a += 1U;
                        top = a.max();
                        b = a * top;
                    }));
        CHECK(faulty_driver::disarm());
        CHECK_RESULT(b, {8, 12, 16});
        CHECK_RESULT(a, {2, 3, 4});
        CHECK_RESULT(top, 4);
    }
    CHECK(context.stats().bytes_in_use == 0);
}

TEST_CASE("the result of a kernel that fails is never read", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    for (const Index length : {3, 100'000}) {
        const FreshContext context;
        const CLArray<Word> a(length, 1U);
        a.wait(); // Else its own launch might still wait for a build, and be the one that fails.
        faulty_driver::arm(Fault::execution, 0);
        CHECK_ERROR(DeviceError, "kernel", (a + 1U).to_vector());
        CHECK_ERROR(DeviceError, "kernel", context.finish());
        CHECK(faulty_driver::disarm());
    }
}

TEST_CASE("a kernel with a lower group limit than its device names the remedy", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const Device device = test::device_posing_as_gpu();
    const auto incremented = [&](int max_group_size) {
        const FreshContext context({.max_group_size = max_group_size}, device);
        return (CLArray<int>{1, 2} + 1).to_vector();
    };
    faulty_driver::limit_groups(16);
    CHECK_ERROR(DeviceError, "max_group_size 16", incremented(0));
    CHECK_RESULT(incremented(16), {2, 3});
    faulty_driver::limit_groups(0);
}

} // namespace fuzz
