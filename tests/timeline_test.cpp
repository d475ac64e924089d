#include "support/checks.hpp"
#include "support/subprocess.hpp"

#include "timeline/layout.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <numeric>

using namespace clcoll;
using detail::timeline::Kind;
using detail::timeline::Recording;
using detail::timeline::Span;

namespace {

std::vector<Span> spans_of(const Recording& recording, Kind kind) {
    std::vector<Span> spans;
    for (const auto& span : recording.snapshot().spans) {
        if (span->kind == kind) spans.push_back(*span);
    }
    return spans;
}

CLArray<float> stepped(const CLArray<float>& x) {
    return x.map([](auto v) { return watch("stepped", v + 1); });
}

bool profiles(cl_command_queue queue) {
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
    return (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
}

/// Two launches between an upload and a download, checked against the host's clock.
void check_round_trip(bool is_estimated) {
    const Recording recording(100);
    const std::int64_t before = detail::timeline::now();
    CHECK_RESULT(stepped(stepped(CLArray<float>(std::vector<float>(1000, 1)))), std::vector<float>(1000, 3));
    const std::int64_t read = detail::timeline::now();

    const std::vector<Span> launches = spans_of(recording, Kind::launch);
    // An estimate comes from a command on another queue, which the read did not wait for.
    const std::int64_t after = is_estimated ? detail::timeline::now() : read;
    REQUIRE(launches.size() == 2);
    const Span upload = spans_of(recording, Kind::upload).at(0);
    const Span download = spans_of(recording, Kind::download).at(0);
    CHECK(upload.bytes == 4000);
    CHECK(launches[0].bytes == 8000);
    CHECK(download.bytes == 4000);
    CHECK(launches[0].name == "map");
    CHECK(launches[0].is_estimated == is_estimated);
    CHECK(std::ranges::count(launches[1].after, launches[0].id) == 1);
    CHECK(download.after == std::vector{launches[1].id});
    const std::vector times{before,          upload.start,      upload.end,      launches[0].start,
                            launches[0].end, launches[1].start, launches[1].end, after};
    CAPTURE(is_estimated, times);
    CHECK(std::ranges::is_sorted(times));
    CHECK(launches[0].start < launches[1].end);
    CHECK(download.end <= spans_of(recording, Kind::wait).back().end);
    CHECK(std::ranges::count(spans_of(recording, Kind::wait), std::vector{launches[1].id}, &Span::after) == 1);
}

// tests/pages/report.mjs runs this one too, with CLCOLL_TRACE, and looks at what it writes.
const test::ChildProgram write_pages("write_pages", [] {
    try {
        const ScopedContext use(test::new_context());
        const std::string hostile = "</script><!-- \"'\\ <img src=x onerror=alert(1)> \xff";
        {
            Report report(hostile);
            CLArray<float> x{1, test::not_a_number, 3, test::infinity};
            const Kernel kernel(
                "// " + hostile + "\r\nkernel void twice(global float* x) { x[get_global_id(0)] *= 2; }", "twice");
            kernel.launch(4, 1, writes(x));
            report.plot(stepped(x), hostile);
            report.plot(CLArray<std::pair<int, double>>{{1, 1e308}, {2, -1e308}}, "pairs");
            report.plot(CLArray<int>(), "empty");
            watch("plain " + hostile, 5);
            for (const std::int64_t more : {1, 1025}) watch("wide", (std::int64_t{1} << 60) + more);
            report.save("small.html");
        }
        {
            Report report("Steps");
            const CLArray<unsigned> sorted = cast<unsigned>(iota(70'000)).reverse().sort();
            // Element 1 doubles three times, and element 2 forty times.
            const auto doubled = [](auto n) {
                return loop(n).fold(1.0f, [](auto x, auto) { return watch("doubled", x * 2); });
            };
            report.plot(CLArray<int>{1, 3, 40}.map(doubled), "powers");
            report.save("steps.html");
        }
        Report report("A million");
        std::vector<float> ramp(1 << 20);
        std::iota(ramp.begin(), ramp.end(), 0.0f);
        ramp[777'777] = test::not_a_number;
        const CLArray<float> x = stepped(stepped(CLArray<float>(ramp)));
        report.plot(x, "plot");
        report.image(x.reshape({1024, 1024}), "image");
        report.save("large.html");
        return EXIT_SUCCESS;
    } catch (const Error& error) {
        std::cerr << error.what();
        return EXIT_FAILURE;
    }
});

} // namespace

TEST_CASE("queues that did not profile are timed while a recording runs, and only then", "[timeline][simulated]") {
    const test::OneDevice can_share_its_queue;
    const Context context = Context::current();
    const CLArray<float> queued_before = stepped(CLArray<float>{1, 2});
    check_round_trip(false);
    CHECK_RESULT(stepped(queued_before), {3, 4});
    CHECK_FALSE(profiles(context.native()));
    // That handle must stay good, so its queue is not replaced.
    cl_command_queue shared = context.native();
    const ScopedContext use(Context::adopt(shared));
    check_round_trip(true);
    CHECK(Context::current().native() == shared);
}

TEST_CASE("work stays in order while recordings start and stop", "[timeline]") {
    CLArray<float> x(std::vector<float>(100'000));
    for (int k = 0; k < 20; ++k) {
        x = stepped(x);
        const Recording recording(10);
        x = stepped(x);
    }
    CHECK_RESULT(x, std::vector<float>(100'000, 40));
}

TEST_CASE("the host waits for a large transfer too, which a CPU maps", "[timeline]") {
    const test::FreshContext context;
    const Recording recording(100);
    CHECK(stepped(CLArray<float>(std::vector<float>(1 << 22))).to_vector().back() == 1);
    const std::vector<Span> waits = spans_of(recording, Kind::wait);
    for (const Kind kind : {Kind::upload, Kind::download})
        CHECK(std::ranges::count(waits, std::vector{spans_of(recording, kind).at(0).id}, &Span::after) == 1);
}

TEST_CASE("a full recording only counts", "[timeline]") {
    CLArray<float> x = stepped(CLArray<float>{0});
    const Recording recording(5);
    for (int k = 0; k < 12; ++k) x = stepped(x);
    CHECK(recording.snapshot().spans.size() == 5);
    CHECK(recording.snapshot().dropped == 7);
}

TEST_CASE("each device of a context has its own spans, builds or loads included", "[timeline]") {
    const Context earlier = test::new_context();
    const ScopedContext use(Context(std::vector{test::profile_device(), test::profile_device()}));
    const Recording recording(100);
    CHECK_RESULT(stepped(CLArray<float>(std::vector<float>(1 << 20))), std::vector<float>(1 << 20, 1));
    const std::vector<Span> launches = spans_of(recording, Kind::launch);
    REQUIRE(launches.size() == 2);
    const detail::timeline::Layout layout(recording.snapshot());
    CHECK(std::set{layout.number_of(*launches[0].device), layout.number_of(*launches[1].device)} ==
          std::set<std::int64_t>{1, 2});
    CHECK(launches[0].bytes + launches[1].bytes == 8 * test::mebibyte);
    CHECK(spans_of(recording, Kind::build).size() + spans_of(recording, Kind::cache_load).size() == 2);
    std::int64_t uploaded = 0;
    for (const Span& upload : spans_of(recording, Kind::upload)) uploaded += upload.bytes;
    CHECK(uploaded == 4 * test::mebibyte);
}

TEST_CASE("a parallel_for's bytes count what it reads and what it stores", "[timeline]") {
    const test::OneDevice one_run_for_each_launch;
    const CLArray<float> x(std::vector<float>(1000, 1));
    CLArray<double> stored(std::vector<double>(1000));
    CLArray<int> updated(std::vector<int>(10));
    const Recording recording(100);
    parallel_for(1000, [&](auto i) {
        stored[i] = x[i];
        atomic_add(updated, i % 10, 1);
    });
    CHECK(spans_of(recording, Kind::launch).at(0).bytes == 4000 + 8000 + 2 * 40);
}

TEST_CASE("a launch that writes an unknown number of elements has no bytes", "[timeline]") {
    const test::OneDevice one_run_for_each_launch;
    const CLArray<float> x{1, -2, 3};
    const auto is_positive = [](auto v) { return v > 0; };
    const Recording recording(100);
    CHECK_RESULT(x.filter(is_positive), {1, 3});
    CHECK_RESULT(x.filter(is_positive).inclusive_scan(), {1, 4});
    const std::vector<Span> launches = spans_of(recording, Kind::launch);
    REQUIRE(launches.size() >= 2);
    for (const Span& launch : launches) CHECK(launch.bytes == 0);
}

TEST_CASE("each launch of a radix sort is named for its step, on a GPU too", "[timeline]") {
    for (const Device& device : {test::device_posing_as_cpu(), test::device_posing_as_gpu()}) {
        const ScopedContext use(Context(std::vector{device}, {.portable_kernels = true}));
        const Recording recording(100);
        const std::vector<std::uint8_t> bytes(5000, 7);
        CHECK_RESULT(CLArray<std::uint8_t>(bytes).sort(), bytes);
        std::vector<std::string> names;
        for (const Span& launch : spans_of(recording, Kind::launch)) names.push_back(launch.name);
        const std::vector<std::string> steps{"radix sort: survey", "radix sort: plan", "radix sort: count, byte 0",
                                             "radix sort: offsets, byte 0", "radix sort: move, byte 0"};
        CHECK(names == (device.is_gpu() ? steps : std::vector<std::string>{"radix sort: whole"}));
    }
}

TEST_CASE("a trace file that cannot be written is an error at the start", "[timeline]") {
    const test::Outcome outcome = test::ChildProcess(write_pages, {{"CLCOLL_TRACE", "/dev/null/trace.json"}}).finish();
    CHECK(outcome.status == EXIT_FAILURE);
    CHECK(test::missing_words(outcome.output, "CLCOLL_TRACE /dev/null/trace.json directory").empty());
}
