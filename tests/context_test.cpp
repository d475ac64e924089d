// Choosing devices, and which context an array belongs to.

#include "split/shares.hpp"
#include "support/checks.hpp"

#include <algorithm>
#include <cctype>
#include <thread>

using namespace clcoll;
using namespace test;

namespace {

std::vector<Device> devices_where(bool (*keep)(const Device&)) { return filtered(device_list(), keep); }

} // namespace

TEST_CASE("the default context is on a GPU if there is one", "[context][needs_default_device]") {
    SKIP_UNLESS(std::getenv("CLCOLL_DEVICE") == nullptr, "CLCOLL_DEVICE chooses the device");
    CHECK(Context::best().devices().front().is_gpu() == !device_list(device::gpu).empty());
}

TEST_CASE("the default context is shared", "[context]") {
    CHECK(Context::best() == Context::best());
    REQUIRE(Context::best().devices().size() == 1);
    CHECK(Context::best(device::any) != Context::best());

    const Context limited = Context::best(ContextOptions{.memory_limit = mebibyte});
    CHECK(limited != Context::best());
    CHECK(limited.devices() == Context::best().devices());
    CHECK(limited.options().memory_limit == mebibyte);
}

TEST_CASE("a context prints its device", "[context]") {
    std::ostringstream out;
    out << Context::current();
    CHECK(contains(out.str(), profile_device().name()));
}

TEST_CASE("device filters select and combine", "[context]") {
    const std::vector<Device> all = device_list();
    REQUIRE_FALSE(all.empty());
    CHECK(device_list(device::gpu) == devices_where([](const Device& d) { return d.is_gpu(); }));
    CHECK(device_list(device::cpu && device::fp64) ==
          devices_where([](const Device& d) { return d.is_cpu() && d.has_fp64(); }));
    CHECK(device_list(device::gpu || !device::gpu) == all);
    CHECK(device_list(device::any || device::cpu) == all);
    CHECK(device_list(!device::any).empty());
    CHECK(device_list([](const Device& d) { return d.compute_units() > 0 && d.memory_bytes() > 0; }) == all);
    CHECK(device_list(device::count(1)) == std::vector{all.front()});
    CHECK(device_list(device::count(0)).empty());
}

TEST_CASE("name and platform match a part, ignoring case", "[context]") {
    const Device first = device_list().front();
    std::string part = first.name().substr(1);
    std::ranges::transform(part, part.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    CHECK(device_list(device::name(part) && device::platform(first.platform())).at(0) == first);
    CHECK(device_list(device::name("no such device")).empty());
    CHECK(device_list(device::platform("no such platform")).empty());
}

TEST_CASE("a count applies after the predicates it is joined with", "[context]") {
    const std::vector devices{device_without_fp64(), profile_device(), profile_device()};
    const std::vector<Device> chosen = (device::count(1) && device::fp64).select(devices);
    REQUIRE(chosen.size() == 1);
    CHECK(chosen.front().has_fp64());
}

TEST_CASE("a context needs a device and sensible options", "[context]") {
    CHECK_ERROR(UsageError, "", Context(device::name("no such device")));
    CHECK_ERROR(UsageError, "", Context::best(!device::any));
    CHECK_ERROR(UsageError, "", Context(std::vector<Device>()));
    CHECK_ERROR(UsageError, "memory_limit", new_context({.memory_limit = -1}));
    CHECK_ERROR(UsageError, "max_group_size", new_context({.max_group_size = -1}));
    CHECK_ERROR(UsageError, "weights", new_context({.weights = {1, 2, 3, 4}}));
    CHECK(Context(device::count(1)).devices() == device_list(device::count(1)));
}

TEST_CASE("like devices get equal shares, and others by bandwidth unless they are far slower", "[context]") {
    using Shares = std::vector<double>;
    const Device one = profile_device();
    CHECK(Context(std::vector{one, one}).shares() == Shares{0.5, 0.5});
    CHECK(Context(std::vector{one, one}, {.weights = {1, 3}}).shares() == Shares{0.25, 0.75});
    const std::vector<std::string> kinds{"fast", "slow", "slowest"};
    CHECK(detail::split::choose_shares({}, kinds, [] { return Shares{3000, 1000, 100}; }) == Shares{0.75, 0.25, 0});
}

TEST_CASE("several devices have no one queue or buffer to share", "[context]") {
    const ScopedContext use(Context(std::vector(2, profile_device())));
    CLArray<int> a{1, 2};
    CHECK_ERROR(UsageError, "several devices", Context::current().native());
    CHECK_ERROR(UsageError, "several devices", a.native());
    CHECK_RESULT(a, {1, 2});
}

TEST_CASE("scoped contexts nest, and belong to one thread", "[context]") {
    const Context outer = Context::current();
    {
        const Context inner = new_context();
        const ScopedContext use(inner);
        CHECK(Context::current() == inner);
        bool other_thread_has_default = false;
        std::thread([&] { other_thread_has_default = Context::current() == Context::best(); }).join();
        CHECK(other_thread_has_default);
    }
    CHECK(Context::current() == outer);
}

TEST_CASE("arrays and sources bind the current context, and keep it alive", "[context]") {
    CLArray<int> array;
    CLView<int> source;
    {
        const FreshContext context;
        array = CLArray<int>{1, 2};
        source = iota(2);
        CHECK(array.context() == context);
        CHECK(source.context() == context);
    }
    const Meter on_current_context;
    CHECK_RESULT(array + source, {1, 3});
    CHECK(on_current_context(&Stats::launches) == 0);
}

TEST_CASE("contexts do not mix, but to copies between them", "[context]") {
    const Context other = new_context();
    CLArray<int> here{1, 0};
    const CLArray<int> there = here.to(other);
    CHECK(there.context() == other);
    CHECK_RESULT(there, {1, 0});

    CHECK_ERROR(UsageError, "context", here + there);
    CHECK_ERROR(UsageError, "context", concat(here, there));
    CHECK_ERROR(UsageError, "context", here.gather(there));
    CHECK_ERROR(UsageError, "context", here + there.sum());
    CHECK_ERROR(UsageError, "context", equal(here, there));
    CHECK_ERROR(UsageError, "context", here.assign(0, there));
    const Context three(std::vector(3, profile_device()));
    CHECK_ERROR(UsageError, "contexts with 2 more", here + here.to(three));

    CHECK_RESULT(here + there.sum().to(Context::current()), {2, 1});
    CHECK_RESULT(here.filter([](auto x) { return x > 0; }).to(other), {1});
}

TEST_CASE("bytes_in_use follows the arrays, and peak_bytes its highest value", "[context]") {
    const FreshContext context;
    CLArray<int> a(1'000'000);
    CHECK(context.stats().bytes_in_use >= 4'000'000);
    CHECK(context.stats().bytes_in_use <= 4'500'000);
    a = CLArray<int>();
    context.finish();
    CHECK(context.stats().bytes_in_use == 0);
    CHECK(context.stats().peak_bytes >= 4'000'000);
}
