// Random chains of lazy operations, against range-v3.

#include "support/checks.hpp"

#include <range/v3/algorithm/max_element.hpp>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/concat.hpp>
#include <range/v3/view/drop.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/transform.hpp>
#include <range/v3/view/zip_with.hpp>

#include <random>

using namespace clcoll;
using namespace test;

namespace {

namespace views = ranges::views;

enum class Step { map, branch, filter, index, zip_reversed, stride, take, drop, reverse, concat, gather, store, mask };
constexpr unsigned step_count = static_cast<unsigned>(Step::mask) + 1;

/// The same elements on both sides. Unsigned, so that the host's arithmetic wraps too.
struct Pipeline {
    CLView<unsigned> device;
    std::vector<unsigned> host;
};

template <class Range>
Pipeline both(const CLView<unsigned>& device, Range&& host) {
    return {device, ranges::to<std::vector<unsigned>>(std::forward<Range>(host))};
}

Pipeline extended(const Pipeline& pipeline, Step step, unsigned k) {
    const CLView<unsigned>& device = pipeline.device;
    const std::vector<unsigned>& host = pipeline.host;
    const std::int64_t n = std::ssize(host);

    const auto affine = [k](auto x) { return x * (k | 1U) + k; };
    const auto branch = [k](auto x) { return (x & 4U) != 0U ? x ^ k : x * 3U + 1U; };
    const auto keep = [k](auto x) { return ((x * 2'654'435'761U) >> 29) <= k % 7; };
    const auto combine = [](auto x, auto y) { return x * 31U + cast<unsigned>(y); };

    switch (step) {
    case Step::map: return both(device.map(affine), host | views::transform(affine));
    case Step::branch: return both(device.map(branch), host | views::transform(branch));
    case Step::filter: return both(device.filter(keep), host | views::filter(keep));
    case Step::index:
        return both(device.zip_with_index().map(combine), views::zip_with(combine, host, views::iota(0U)));
    case Step::zip_reversed:
        return both(device.zip(device.reverse()).map(combine), views::zip_with(combine, host, host | views::reverse));
    case Step::stride:
        return both(device.slice(k % 5, n, 2 + k % 2), host | views::drop(k % 5) | views::stride(2 + k % 2));
    case Step::take: return both(device.take(n - n / 8), host | views::take(n - n / 8));
    case Step::drop: return both(device.drop(k % 19), host | views::drop(k % 19));
    case Step::reverse: return both(device.reverse(), host | views::reverse);
    case Step::concat:
        return both(concat(device.take(k % 99), device), views::concat(host | views::take(k % 99), host));
    case Step::gather:
        return both(device.gather(device % cast<unsigned>(device.count())),
                    host | views::transform([&host](unsigned x) { return host[x % host.size()]; }));
    case Step::store: return {device.eval(), host};
    case Step::mask: return {CLFilteredArray<unsigned>(device), host};
    }
    return pipeline;
}

void check_sink(const Pipeline& pipeline, unsigned sink) {
    const auto& [device, host] = pipeline;
    const auto as_affine = [](auto x) { return std::pair{x | 1U, x >> 3}; };
    const std::pair init{1U, 2U};
    if (sink == 0) {
        CHECK_RESULT(device.sum(), ranges::accumulate(host, std::uint64_t{0}));
    } else if (sink == 1) {
        CHECK_RESULT(device.map(as_affine).reduce(init, compose),
                     ranges::accumulate(host | views::transform(as_affine), init, compose));
    } else if (sink == 2 && !host.empty()) {
        CHECK_RESULT(device.argmax(), ranges::max_element(host) - host.begin());
    }
    CHECK_RESULT(device, host);
}

} // namespace

TEST_CASE("random pipelines agree with range-v3", "[random_pipelines][kernels]") {
    for (unsigned seed = 0; seed < seed_count(step_count); ++seed) {
        std::mt19937 random(seed);
        const auto draw = [&random] { return static_cast<unsigned>(random()); };

        // Every step occurs under some seed, and every other seed has a filter somewhere before it.
        std::vector<Step> steps = tabulate(3, [&](std::int64_t) { return static_cast<Step>(draw() % step_count); });
        if (seed % 2 == 0) steps[draw() % 2] = Step::filter;
        steps.insert(steps.begin() + 2, static_cast<Step>(seed % step_count));
        const std::vector<unsigned> constants = mapped(steps, [&](Step) { return draw(); });

        for (const std::int64_t n : edge_sizes()) {
            CAPTURE(seed, steps, constants, n);
            const std::vector<unsigned> input = tabulate(n, scrambled);
            Pipeline pipeline{CLArray<unsigned>(input), input};
            for (std::size_t i = 0; i < steps.size(); ++i) pipeline = extended(pipeline, steps[i], constants[i]);
            check_sink(pipeline, seed % 3);
        }
    }
}
