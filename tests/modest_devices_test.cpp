// Devices that lack what OpenCL leaves optional, or have limits that it does not report.

#include "runtime/devices/compiler_probe.hpp"
#include "runtime/devices/device_info.hpp"
#include "skeletons/tuning.hpp"
#include "support/host_inputs.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using detail::runtime::DeviceInfo;
using Long = std::int64_t;

Device altered(const Device& device, const std::function<void(DeviceInfo&)>& change) {
    const auto info = std::make_shared<DeviceInfo>(clcoll_info(device));
    change(*info);
    return Device(info);
}

/// With one compute unit, the skeletons whose grids are fixed stay within the limit.
Device gpu_with_few_groups() {
    return altered(device_posing_as_gpu(), [](DeviceInfo& info) {
        info.ptx_level = 0;
        info.compute_units = 1;
        info.max_groups = 16;
    });
}

/// Gives the result, and checks that its stage took several launches.
template <class Compute>
auto in_pieces(const Compute& compute) {
    const Meter meter;
    auto result = compute().eval();
    CHECK(meter(&Stats::launches) > 1);
    return result;
}

Device without_wide_atomics(const Device& device) {
    return altered(device, [](DeviceInfo& info) { info.has_int64_atomics = false; });
}

} // namespace

TEST_CASE("every skeleton runs a grid that is too large for one launch", "[modest_devices]") {
    const ScopedContext use{Context(std::vector{gpu_with_few_groups()})};
    constexpr Long rows = 601;
    constexpr Long columns = 523;
    constexpr Long n = rows * columns;
    const Words words = random_words(n);
    const auto at = [&](Long row, Long column) {
        return words[static_cast<std::size_t>((row + rows) % rows * columns + (column + columns) % columns)];
    };
    const WordArray flat(words);
    const CLArray<Word, 2> matrix = flat.reshape({rows, columns});

    CHECK_RESULT(in_pieces([&] { return flat.map(stir); }), mapped(words, stir));
    CHECK_RESULT(in_pieces([&] {
                     CLArray<Word, 2> visits({rows, columns});
                     parallel_for({rows, columns}, [&](auto i, auto j) {
                         visits(i, j) = loop(2).fold(visits(i, j), [&](auto s, auto) { return s + matrix(i, j); });
                     });
                     return visits;
                 }),
                 mapped(words, [](Word x) { return 2 * x; }));
    CHECK_RESULT(in_pieces([&] {
                     WordArray totals(7);
                     parallel_for(n, [&](auto i) { loop(2).for_each([&](auto) { atomic_add(totals, i % 7, 1U); }); });
                     return totals;
                 }),
                 tabulate(7, [](Long k) { return static_cast<Word>((n + 6 - k) / 7 * 2); }));
    CHECK_RESULT(in_pieces([&] { return matrix.transpose(); }),
                 tabulate(n, [&](Long i) { return at(i % rows, i / rows); }));
    CHECK_RESULT(
        in_pieces(
            [&] { return matrix.stencil(1, Boundary::wrap, [](auto near) { return near(-1, 0) ^ near(0, 1); }); }),
        tabulate(n, [&](Long i) { return at(i / columns - 1, i % columns) ^ at(i / columns, i % columns + 1); }));
    const auto diagonal = [](auto near) {
        return loop(5).map([&](auto k) { return near(k - 2, k - 2) & 255U; }).sum();
    };
    CHECK_RESULT(in_pieces([&] { return cast<Word>(matrix.stencil(2, Boundary::wrap, diagonal)); }),
                 tabulate(n, [&](Long i) {
                     Word total = 0;
                     for (Long k = -2; k <= 2; ++k) total += at(i / columns + k, i % columns + k) & 255U;
                     return total;
                 }));
    CHECK_RESULT(in_pieces([&] { return flat.reshape({columns, rows}).reduce_axis(1, 0U); }),
                 tabulate(columns, [&](Long row) {
                     return std::accumulate(words.begin() + row * rows, words.begin() + (row + 1) * rows, 0U);
                 }));
    CHECK_RESULT(in_pieces([&] { return flat.take(n - 1).reshape({2, n / 2}).reduce_axis(0, 0U); }),
                 tabulate(n / 2, [&](Long i) {
                     return at(i / columns, i % columns) + words[static_cast<std::size_t>(n / 2 + i)];
                 }));
    CHECK_RESULT(flat.sort(by_low_bits), stably_sorted(words, by_low_bits));

    Words totals(4);
    for (const Word word : words) totals[word & 3U] += word;
    CHECK_RESULT(flat.map([](auto x) { return std::pair{x & 3U, x}; }).reduce_by_key().get<1>(), totals);

    const CLArray<Word, 2> tall = flat.take(rows * 32).reshape({rows, 32});
    const CLArray<Word, 2> wide = flat.take(32 * columns).reshape({32, columns});
    CHECK_RESULT(in_pieces([&] { return matmul(tall, wide); }), tabulate(n, [&](Long i) {
                     Word total = 0;
                     for (Long k = 0; k < 32; ++k)
                         total += words[static_cast<std::size_t>(i / columns * 32 + k)] * at(k, i % columns);
                     return total;
                 }));
}

TEST_CASE("a parallel_for with a loop passes 2^32 work-items", "[modest_devices][needs_gpu]") {
    SKIP_UNLESS(has_real_gpu(), "it needs a GPU");
    const Device limited = altered(profile_device(), [](DeviceInfo& info) { info.max_groups = 1 << 21; });
    for (const Device& device : {profile_device(), limited}) {
        const FreshContext context({}, device);
        CLArray<int> last_column(65536);
        parallel_for({65536, 65537}, [&](auto i, auto j) {
            if (j == 65536) loop(3).for_each([&](auto) { atomic_add(last_column, i, 1); });
        });
        CHECK_RESULT(last_column, std::vector(65536, 3));
    }
}

TEST_CASE("a handwritten grid that a GPU cannot count is refused", "[modest_devices]") {
    const FreshContext context({}, gpu_with_few_groups());
    const Kernel clear("kernel void clear(global int* out) { out[0] = 0; }", "clear");
    CLArray<int> out(1);
    CHECK_ERROR(UsageError, "2^32", clear.launch(Long{1} << 32, 64, writes(out)));
}

TEST_CASE("a kernel has at most 255 arguments, however many bytes they may take", "[modest_devices]") {
    const Device roomy = altered(profile_device(), [](DeviceInfo& info) {
        info.ptx_level = 0;
        info.max_argument_bytes = 32764;
    });
    const FreshContext context({}, roomy);
    CHECK(detail::skeletons::most_direct_arguments(*clcoll_engine(Context::current())) < 255);
    const auto mix = [](auto x) {
        for (Long k = 0; k < 260; ++k) x = (x ^ scrambled(k)) + (x >> 1);
        return x;
    };
    CHECK_RESULT(WordArray{1, 2}.map(mix), {mix(1U), mix(2U)});

    std::vector<WordArray> arrays;
    arrays.reserve(260);
    for (Word k = 0; k < 260; ++k) arrays.push_back(WordArray{k, 1});
    const auto total_at = [&arrays](auto i) {
        Expr<Word> total = 0U;
        for (const WordArray& array : arrays) total += array[i];
        return total;
    };
    CHECK_RESULT(iota(2).map(total_at), {259 * 130, 260});
}

TEST_CASE("atomics on 64 bits work on a device that has none", "[modest_devices]") {
    for (const Device& device : {profile_device(), device_posing_as_gpu()}) {
        const FreshContext context({}, without_wide_atomics(device));
        constexpr Long n = 100'000;
        constexpr Long large = 3'000'000'019;
        CLArray<Long> sums(20'000); // Too long for a CPU's private copies.
        parallel_for(n, [&](auto i) { atomic_add(sums, i % 2, select(i % 2 == 0, large, -large)); });
        CHECK_RESULT(sums.take(3), {n / 2 * large, -n / 2 * large, 0});
        CHECK_RESULT(CLArray<Long>{1, 2}.scatter(repeat(1, n), repeat(large, n), std::plus<>{}), {1, 2 + n * large});

        CLArray<Long> extremes(2);
        CLArray<double> halves(1);
        CLArray<Long> next(1);
        CLArray<int> taken(n);
        parallel_for(n, [&](auto i) {
            atomic_min(extremes, 0, -i * large);
            atomic_max(extremes, 1, i * large);
            atomic_add(halves, 0, 0.5);
            taken[atomic_add(next, 0, 1)] = 1;
        });
        CHECK_RESULT(extremes, {-(n - 1) * large, (n - 1) * large});
        CHECK_RESULT(halves, {n / 2.0});
        CHECK_RESULT(taken, std::vector(n, 1));
    }
}

TEST_CASE("integers have a mean and a variance on a device without doubles", "[modest_devices]") {
    const FreshContext context({}, device_without_fp64());
    const CLArray<int> a{-7, 2, 4, 3};
    CHECK_RESULT(a.mean(), 0.5);
    CHECK_RESULT(a.variance(), 19.25);
    CHECK_RESULT((a > 2).mean(), 0.5);
    const CLView<int> positive = a.filter([](auto x) { return x > 0; });
    CHECK_RESULT(positive.mean(), 3);
    CHECK(is_close(positive.variance().get(), 2.0 / 3, 1e-15));
    CHECK_RESULT(zip(a, CLArray<float>{1, 2, 3, 4}).mean(), {0.5, 2.5f});
    CHECK_ERROR(UsageError, "empty", positive.drop(3).mean().get());
    CHECK_ERROR(EvaluationError, "zero", (1 / (a - 2)).mean().get());

    // Neither the sums nor the squares fit in 64 bits, and a double cannot tell the first elements apart.
    constexpr Long most = std::numeric_limits<Long>::max();
    const CLArray<Long> high{most, most - 1, most - 2, most - 3};
    CHECK_RESULT(high.mean(), 0x1p63);
    CHECK_RESULT(high.variance(), 1.25);
    const CLArray<Long> apart{most, -most - 1};
    CHECK_RESULT(apart.mean(), -0.5);
    CHECK_RESULT(apart.variance(), 0x1p126);
    const CLArray<std::uint64_t> unsigned_apart{0, ~std::uint64_t{0}};
    CHECK_RESULT(unsigned_apart.mean(), 0x1p63);
    CHECK_RESULT(unsigned_apart.variance(), 0x1p126);
}

TEST_CASE("integers have a mean if only some devices have doubles", "[modest_devices]") {
    const ScopedContext use{Context(std::vector{profile_device(), device_without_fp64()})};
    CHECK_RESULT(CLArray<int>({-7, 2, 4, 3}).mean(), 0.5);
}

TEST_CASE("a device that cannot run clcoll's kernels is refused with the reason", "[modest_devices]") {
    const auto context_with = [](const std::function<void(DeviceInfo&)>& change) {
        return Context(std::vector{altered(profile_device(), change)});
    };
    CHECK_ERROR(UsageError, "1.1 1.2", context_with([](DeviceInfo& info) { info.language_level = 11; }));
    CHECK_ERROR(UsageError, "64-bit", context_with([](DeviceInfo& info) { info.has_int64 = false; }));
    CHECK_ERROR(UsageError, "big-endian", context_with([](DeviceInfo& info) { info.is_little_endian = false; }));
    CHECK_ERROR(UsageError, "65,535", context_with([](DeviceInfo& info) { info.faults.ends_loops_early = true; }));
    CHECK_ERROR(UsageError, "miscompiles",
                context_with([](DeviceInfo& info) { info.faults.loses_struct_copies = true; }));
}

TEST_CASE("the probe finds the faults of Mesa's compiler, and none in others", "[modest_devices]") {
    const DeviceInfo info = clcoll_info(profile_device());
    const auto faults = detail::runtime::probe_compiler(info.id);

    const bool is_mesa = info.platform == "rusticl";
    CHECK(faults.loses_struct_copies == is_mesa);
    CHECK(faults.ends_loops_early == (is_mesa && info.driver_version.starts_with("22.")));
    if (is_mesa) CHECK_ERROR(DeviceError, "miscompiles", Context::best());
}

TEST_CASE("joins and groups need no atomics on 64 bits", "[modest_devices]") {
    for (const Device& device : {device_posing_as_cpu(), device_posing_as_gpu()}) {
        const ScopedContext use{Context(std::vector{without_wide_atomics(device)})};
        const CLArray<int> keys = iota(140'000) % 3000 * 100'003;
        CHECK_RESULT(get<2>(join(keys.zip_with_index(), zip(keys.take(1000), repeat(1, 1000)))).sum(), 47'000);
        CHECK_RESULT(keys.count([](auto key) { return key == 0; }), cast<int>(keys.is_in(iota(5))).sum().get());
        CHECK_RESULT(get<1>(keys.group_by(std::identity{}).aggregate(agg::count())).minmax(), {46, 47});
    }
}
