#include "split/shares.hpp"

#include "array/fiber.hpp"
#include "exec/rows.hpp"
#include "graph/build.hpp"
#include "runtime/programs/disk_cache.hpp"

#include <clcoll/context.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

namespace clcoll::detail::split {
namespace {

/// A device this much slower than the fastest gets nothing: waiting for it, and the exchanges through the host, would
/// cost more than it adds.
constexpr double greatest_useful_gap = 4;

double measure_bandwidth(const Device& device) {
    constexpr std::int64_t most_elements = 1 << 25; // Past any cache.
    constexpr int rounds = 4;
    const graph::EnginePtr engine = runtime::Engine::create(device, {});
    const std::int64_t n = std::min(most_elements, device.memory_bytes() / 16);
    NodePtr values = graph::stored(engine, {{array::make_zeros(*engine, Type::f32, n)}}, {n, nullptr});
    const auto increment = [](exec::RowView x) { return exec::Row{exec::calc.binary(Op::add, x[0], 1)}; };
    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int round = 0; round < rounds; ++round) {
        const auto start = std::chrono::steady_clock::now();
        NodePtr next = exec::map_rows(nullptr, {values}, 1, increment);
        detail::assign(values, std::move(next));
        detail::wait_for(values);
        best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    }
    return static_cast<double>(2 * n) * sizeof(float) / best.count();
}

} // namespace

std::string kind_of(const Device& device) {
    return device.platform() + '\n' + device.name() + '\n' + device.driver_version() + '\n' +
           std::to_string(device.compute_units());
}

double bandwidth_of(const Device& device) {
    static std::mutex mutex;
    static auto& known = *new std::map<std::string, double>; // A static's destructor may still make a context.
    const std::lock_guard lock(mutex);
    const std::string key = "bandwidth\n" + kind_of(device);
    double& bandwidth = known[key];
    if (bandwidth > 0) return bandwidth;
    const runtime::DiskCache disk;
    if (const std::optional<std::string> saved = disk.load(key)) return bandwidth = std::stod(*saved);
    bandwidth = std::ceil(measure_bandwidth(device));
    disk.save(key, std::to_string(static_cast<std::int64_t>(bandwidth)));
    return bandwidth;
}

std::vector<double> choose_shares(std::vector<double> weights, std::span<const std::string> kinds,
                                  const std::function<std::vector<double>()>& bandwidths) {
    if (weights.empty() && std::ranges::count(kinds, kinds[0]) == std::ssize(kinds)) weights.assign(kinds.size(), 1);
    if (weights.empty()) {
        weights = bandwidths();
        const double least = std::ranges::max(weights) / greatest_useful_gap;
        std::ranges::replace_if(weights, [least](double weight) { return weight < least; }, 0.0);
    }
    const double largest = std::ranges::max(weights); // The sum of huge weights would overflow.
    for (double& weight : weights) weight /= largest;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
    return weights;
}

} // namespace clcoll::detail::split
