#include "speed_report.hpp"

#include "runtime/devices/device_info.hpp"

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <iomanip>
#include <ostream>

namespace clcoll::info {
namespace {

using Words = CLArray<std::uint32_t>;

double median_seconds(const std::function<void()>& run) {
    run(); // It builds the kernels.
    std::array<double, 5> seconds{};
    for (double& one : seconds) {
        const auto start = std::chrono::steady_clock::now();
        run();
        one = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

/// As many as a sort takes about a tenth of a second for, judging by a sample, within what the device holds.
std::uint32_t affordable_length(const std::function<Words(std::uint32_t)>& make) {
    constexpr std::uint32_t sample = 1 << 16;
    const Device device = Context::current().devices().front();
    const std::int64_t room =
        std::min(clcoll_info(device).max_allocation_bytes / 4, clcoll_info(device).memory_bytes / 32);
    const double seconds = median_seconds([words = make(sample)] { words.sort().wait(); });
    const double wanted = std::min({sample * 0.1 / seconds, static_cast<double>(room), 0x1p26});
    return std::bit_floor(std::max(static_cast<std::uint32_t>(wanted), sample));
}

} // namespace

void report_speed(std::ostream& out) {
    const auto make = [](std::uint32_t n) -> Words { return iota(0U, n).map([](auto i) { return i * 2654435761U; }); };
    const std::uint32_t n = affordable_length(make);
    const Words words = make(n);
    out << "    Millions of 32-bit elements a second, over " << n << ":\n";
    const auto row = [&](const char* name, const std::function<void()>& run) {
        out << "      " << std::left << std::setw(15) << name << std::flush;
        out << std::fixed << std::setprecision(1) << n / median_seconds(run) / 1e6 << '\n';
    };
    row("map", [&] { (words * 3U).eval().wait(); });
    row("sum", [&] { words.sum().get(); });
    row("filter", [&] { words.filter([](auto x) { return x >> 31 == 0; }).eval().wait(); });
    row("scan", [&] { words.inclusive_scan().eval().wait(); });
    row("sort", [&] { words.sort().wait(); });
}

} // namespace clcoll::info
