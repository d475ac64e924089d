// clcoll_bench: the rows, their sizes and their targets.

#include "harness/program.hpp"
#include "libraries/peers.hpp"
#include "rows/rows.hpp"

#include <clcoll/host_algorithms.hpp>

#include <algorithm>
#include <iostream>
#include <stdexcept>

namespace bench {
namespace {

/// A bound on the ratio against the fastest of `peers`.
struct Target {
    std::vector<std::string> peers;
    double ratio;
    /// Compares speeds on a GPU too.
    bool is_speed_up = false;
};

/// A row on one class of device. Size 0 means that the class has no such row.
struct Setting {
    std::uint32_t size = 0;
    std::vector<Target> targets = {};
};

/// Rows that share a name are selected together.
struct Row {
    std::string name;
    std::string work;
    RowFunction race;
    Setting gpu;
    Setting cpu;
};

const Setting& setting_of(const Row& row, DeviceClass device_class) {
    return device_class == DeviceClass::gpu ? row.gpu : row.cpu;
}

template <WholeProgram Program>
std::vector<Measurement> heat(const Race& race) {
    return race_heat(Program, race);
}

using LineKind = LineProgram::Kind;

template <LineKind Kind, std::uint32_t Length, int Axis = 1>
std::vector<Measurement> lines(const Race& race) {
    return race_lines({Kind, Length, Axis}, race);
}

template <TableProgram Program, TableRows Rows = TableRows::usual>
std::vector<Measurement> tables(const Race& race) {
    return race_tables(Program, Rows, race);
}

std::vector<Row> all_rows() {
    constexpr std::uint32_t gpu_size = 1U << 28;
    constexpr std::uint32_t cpu_size = 1U << 25;
    const auto against = [](const char* peer, double ratio) { return Target{{peer}, ratio}; };
    const auto against_host = [](double ratio) { return Target{{"serial", "tbb"}, ratio}; };
    const auto against_compilers = [](double ratio) { return Target{{"jax", "torch"}, ratio}; };
    const Target plain_cuda = against("plain-cuda", 1.15);
    const auto against_copy = [&](double ratio) { return against("cuda-copy", ratio); };
    const auto against_cusparse = [](double ratio) { return Target{{"cusparse-alg1", "cusparse-alg2"}, ratio}; };
    constexpr auto threshold = static_cast<std::uint32_t>(clcoll::device_threshold);
    const char* const host_cosine = "cos(i / 100.0f) from one std::vector into another";
    const Target beside_usual = against("clcoll-usual", 2);
    const Target beside_tenth = against("clcoll-tenth", 13);
    const Target near_serial = against("serial", 0.8);
    const auto host_on_cpu = [&](std::uint32_t size, std::vector<Target> targets) {
        return Row{"host", host_cosine, race_host_cosine, {}, {size, std::move(targets)}};
    };
    // clang-format off
    return {
        {"cos", "cos(i / 100.0f) of an int array", race_cosine,
         {10'000'000},                          {10'000'000, {against_host(1.8)}}},
        {"vector_cos", "cos(x) of floats from 0.5 to 1.5", race_vector_cos,
         {},                                    {1U << 24, {against("libmvec", 1.0)}}},
        {"pow", "pow(x, 2.4f) of the same", race_power,
         {},                                    {1U << 24, {against("libmvec", 1.0)}}},
        {"exp_log_f64", "exp(x) * log(x) of such doubles", race_exp_log,
         {},                                    {1U << 24, {against("libmvec", 1.0)}}},
        {"map", "a = b * 2 + 1", race_map,
         {gpu_size, {against("thrust", 1.00)}}, {cpu_size, {against_host(0.95)}}},
        {"axpy", "a += b + c * d", race_axpy,
         {gpu_size, {against("cub", 1.03)}},    {cpu_size, {against_host(0.95)}}},
        {"dot", "dot(a, b), read on the host", race_dot,
         {gpu_size, {against("thrust", 1.02)}}, {cpu_size, {against_host(0.95)}}},
        {"stream", "iota(n).map(h).filter(x % 3 == 0).sum()", race_stream,
         {1U << 30, {against("cub", 1.02)}},    {cpu_size, {against_host(1.0), against("range-v3", 3)}}},
        {"compact", "the odd values of a stored h(i)", race_compact,
         {gpu_size, {against("cub", 1.00)}},    {cpu_size, {against_host(3), against("branch-free", 1.3)}}},
        {"small", "dot(a, b), read on the host", race_dot,
         {1024, {against("thrust", 1.00)}},     {}},
        {"query", "filter on three of eight fields, sum a product of two others", race_query,
         {gpu_size, {against("thrust", 0.70)}}, {}},
        {"summary", "five reductions of one array, read on the host", race_summary,
         {gpu_size, {against_compilers(0.80)}}, {cpu_size, {against_host(1.0)}}},
        {"standardize", "(x - x.mean()) / sqrt(x.variance())", race_standardize,
         {gpu_size, {against_compilers(0.97)}}, {}},
        {"store_and_norm", "y = x * 0.5 + 1, and dot(y, y) read on the host", race_store_and_norm,
         {gpu_size, {against_compilers(0.90)}}, {}},
        {"two_outputs", "sin(x) * x and cos(x) * x", race_two_outputs,
         {gpu_size, {against_compilers(0.97)}}, {}},
        {"drawdown", "a running maximum less x, and the largest of that", race_drawdown,
         {gpu_size, {against("jax", 0.35)}},    {}},
        {"softmax_128", "softmax of rows of 128", lines<LineKind::softmax, 128>,
         {gpu_size, {against_compilers(1.00)}}, {}},
        {"softmax_4096", "softmax of rows of 4,096", lines<LineKind::softmax, 4096>,
         {gpu_size, {against_compilers(0.90)}}, {}},
        {"softmax_10", "softmax of rows of 10", lines<LineKind::softmax, 10>,
         {gpu_size, {against_compilers(1.15)}}, {}},
        {"softmax", "softmax of rows of 1,000", lines<LineKind::softmax, 1000>,
         {gpu_size, {against_compilers(1.15)}}, {1U << 24, {against("libmvec", 1.0)}}},
        {"softmax_100000", "softmax of rows of 100,000", lines<LineKind::softmax, 100'000>,
         {gpu_size, {against_compilers(1.15)}}, {}},
        {"softmax_axis_0", "softmax of columns of 128", lines<LineKind::softmax, 128, 0>,
         {gpu_size, {against_compilers(1.15)}}, {}},
        {"softmax_axis_0", "softmax of columns of 4,096", lines<LineKind::softmax, 4096, 0>,
         {gpu_size, {against_compilers(1.15)}}, {}},
        {"softmax_half", "softmax of rows of 4,096 halves", lines<LineKind::half_softmax, 4096>,
         {gpu_size},                            {1U << 24}},
        {"layer_norm", "rows of 1,024 less their means, over their deviations", lines<LineKind::layer_norm, 1024>,
         {gpu_size, {against_compilers(0.95)}}, {1U << 24}},
        {"row_sort_1024", "each row of 1,024 sorted", lines<LineKind::sort, 1024>,
         {gpu_size / 4, {against_compilers(0.70)}}, {1U << 22}},
        {"join", "a join with a table of 1/32 the rows, and a sum of products", tables<TableProgram::join>,
         {gpu_size / 2, {against("plain-cuda", 1.05)}}, {1U << 24}},
        {"distinct", "how many of 2^20 keys occur", tables<TableProgram::distinct>,
         {gpu_size / 2, {against("plain-cuda", 1.05)}}, {1U << 24}},
        {"group_mean_1m", "the mean of the floats of each of 2^20 keys", tables<TableProgram::group_mean>,
         {gpu_size / 2, {against("jax", 1.20)}}, {1U << 24}},
        {"median", "of floats", tables<TableProgram::median>,
         {gpu_size, {against("jax", 0.12)}},    {1U << 24, {against("serial", 4)}}},
        {"group_fine", "the mean of floats whose last bits differ in size", tables<TableProgram::group_mean, TableRows::fine_values>,
         {gpu_size / 2},                        {}},
        {"skewed", "join where one key has half the rows", tables<TableProgram::join, TableRows::skewed>,
         {gpu_size / 2, {beside_usual}}, {}},
        {"skewed", "distinct where one key has half the rows", tables<TableProgram::distinct, TableRows::skewed>,
         {gpu_size / 2, {beside_usual}}, {}},
        {"skewed", "group_mean where one key has half the rows", tables<TableProgram::group_mean, TableRows::skewed>,
         {gpu_size / 2, {beside_usual}}, {}},
        {"skewed", "median where one value has half the rows", tables<TableProgram::median, TableRows::skewed>,
         {gpu_size, {beside_usual}}, {}},
        {"wide_keys", "join of keys that are multiples of 2^32", tables<TableProgram::join, TableRows::wide_keys>,
         {gpu_size / 2, {beside_usual}}, {}},
        {"wide_keys", "distinct of keys that are multiples of 2^32", tables<TableProgram::distinct, TableRows::wide_keys>,
         {gpu_size / 2, {beside_usual}}, {}},
        {"wide_keys", "group_mean of keys that are multiples of 2^32", tables<TableProgram::group_mean, TableRows::wide_keys>,
         {gpu_size / 2, {beside_usual}}, {}},
        {"tenfold", "join beside a tenth of the rows", tables<TableProgram::join, TableRows::beside_a_tenth>,
         {gpu_size / 2, {beside_tenth}}, {}},
        {"tenfold", "distinct beside a tenth of the rows", tables<TableProgram::distinct, TableRows::beside_a_tenth>,
         {gpu_size / 2, {beside_tenth}}, {}},
        {"tenfold", "group_mean beside a tenth of the rows", tables<TableProgram::group_mean, TableRows::beside_a_tenth>,
         {gpu_size / 2, {beside_tenth}}, {}},
        {"tenfold", "median beside a tenth of the rows", tables<TableProgram::median, TableRows::beside_a_tenth>,
         {gpu_size, {beside_tenth}}, {}},
        {"heat_256", "2,000 steps of 5 points on a torus", heat<WholeProgram::heat_2000_steps>,
         {256 * 256, {against("plain-cuda", 1.30)}}, {256 * 256}},
        {"heat_256", "the same under plain iterate", heat<WholeProgram::heat_from_host>,
         {256 * 256},                           {256 * 256}},
        {"heat_4096", "200 steps of 5 points on a torus", heat<WholeProgram::heat_200_steps>,
         {4096 * 4096, {against("jax", 0.45)}}, {}},
        {"cg_small", "200 iterations of conjugate gradients, 3 diagonals, floats", race_small_cg,
         {1U << 14, {against("jax", 0.80)}},    {1U << 14}},
        {"kmeans", "one Lloyd step, points in 3-D to 256 centres", race_kmeans,
         {1U << 23, {plain_cuda}},              {1U << 21, {against_host(0.9)}}},
        {"nbody", "softened gravity, where an element is a pair of bodies", race_nbody,
         {64'000U * 64'000U, {plain_cuda}},     {16'384 * 16'384, {against_host(0.9)}}},
        {"mandelbrot", "escape counts of a square image, up to 1024 iterations", race_mandelbrot,
         {4096 * 4096, {plain_cuda}},           {512 * 512, {against_host(0.9)}}},
        {"monte_carlo", "a European call over paths of 64 normal draws, read on the host", race_monte_carlo,
         {1U << 23, {plain_cuda}},              {1U << 17, {against_host(0.9)}}},
        {"scan", "inclusive sums of uint32", race_scan,
         {gpu_size, {against("cub", 1.00)}},    {cpu_size, {against_host(0.95)}}},
        {"sort", "uint32 keys", race_sort,
         {gpu_size, {against("cub", 1.20)}},    {1U << 24, {against_host(2), against("vqsort", 1.4)}}},
        {"sort_pairs", "uint32 keys with uint32 values, stable", race_sort_pairs,
         {gpu_size, {against("cub", 1.20)}},    {}},
        {"sort_compare", "fractions compared by cross-multiplying, stable", race_sort_compare,
         {gpu_size, {against("cub", 1.00)}},    {}},
        {"group_16", "reduce_by_key of uint32, 16 unsorted keys", race_group_16,
         {gpu_size, {against("thrust", 0.15)}}, {}},
        {"group_1m", "reduce_by_key of uint32, 2^20 unsorted keys", race_group_1m,
         {gpu_size, {against("thrust", 1.00)}}, {}},
        {"histogram", "256 bins, uniform int32 samples", race_histogram,
         {gpu_size, {against("cub", 1.10)}},    {}},
        {"histogram_one", "256 bins, every int32 sample in one", race_histogram_one,
         {gpu_size, {against("cub", 1.10)}},    {}},
        {"top_k", "the 100 largest uint32, beside a sum of them all", race_top_k,
         {gpu_size, {against("clcoll-sum", 3)}}, {}},
        {"segments", "sums of uint32 over one huge segment among many tiny ones", race_segments,
         {gpu_size, {against("cub", 1.00)}},    {}},
        {"segments_even", "sums of uint32 over segments of 256", race_even_segments,
         {gpu_size},                            {}},
        {"axis_0", "sum_axis(0) of a square of floats", race_axis_0,
         {gpu_size, {against_copy(0.65)}},      {cpu_size, {against_host(0.9)}}},
        {"axis_1", "sum_axis(1) of a square of floats", race_axis_1,
         {gpu_size, {against_copy(0.65)}},      {cpu_size, {against_host(0.9)}}},
        {"axis_short", "sum_axis(1) of rows of 16 floats", race_axis_short,
         {gpu_size, {against_copy(0.65)}},      {cpu_size, {against_host(0.9)}}},
        {"transpose", "a square of floats, stored", race_transpose,
         {gpu_size},                            {}},
        {"stencil_1d", "21 taps over floats, clamped", race_stencil_1d,
         {gpu_size, {against_copy(1.25)}},      {cpu_size, {against_host(0.9)}}},
        {"stencil_2d", "5 points over a square of floats, clamped", race_stencil_2d,
         {gpu_size, {against_copy(1.25)}},      {cpu_size, {against_host(0.9)}}},
        {"spmv", "CSR of doubles on 7 diagonals, where an element is a row", race_spmv,
         {1U << 24, {against_cusparse(1.00)}},  {1U << 21, {against_host(0.9)}}},
        {"spmv_skewed", "CSR of doubles, power-law rows of mean length 16, random columns", race_spmv_skewed,
         {1U << 22, {against_cusparse(1.25)}},  {1U << 20, {against_host(0.9)}}},
        {"cg", "100 iterations of conjugate gradients, 3-D Poisson, doubles", race_cg_100,
         {1U << 24, {against_cusparse(0.70)}},  {}},
        {"cg", "10 iterations of conjugate gradients, 3-D Poisson, doubles", race_cg_10,
         {},                                    {100 * 100 * 100, {against_host(1.0)}}},
        {"cg_shuffled", "10 such iterations with the grid's points shuffled, so that the matrix has no band", race_shuffled_cg,
         {1U << 24},                            {100 * 100 * 100}},
        {"matmul", "the product of two squares of floats", race_matmul,
         {1U << 24, {against("cublas", 1.35)}}, {1U << 20, {against("clblast", 1.0), against("openblas", 0.9)}}},
        {"host", "x * 2 + 1 from one std::vector into another", race_host_map,
         {gpu_size, {against("thrust", 0.50)}}, {}},
        host_on_cpu(1'000, {near_serial}),
        host_on_cpu(10'000, {near_serial}),
        host_on_cpu(threshold - 1, {near_serial}),
        host_on_cpu(threshold, {near_serial}),
        host_on_cpu(100'000, {near_serial}),
        host_on_cpu(1'000'000, {near_serial}),
        host_on_cpu(10'000'000, {near_serial, against_host(1.8)}),
        {"host_cos", host_cosine, race_host_cosine,
         {10'000'000, {{.peers = {"serial"}, .ratio = 15, .is_speed_up = true}}}, {}},
        {"host_reduce", "the sum of a std::vector of floats", race_host_reduce,
         {gpu_size},                            {cpu_size}},
        {"upload", "an array from a std::vector of floats", race_upload,
         {gpu_size},                            {cpu_size}},
        {"download", "an array of floats into an existing std::vector", race_download,
         {gpu_size},                            {cpu_size}},
    };
    // clang-format on
}

/// Unmeasured unless every peer of the target ran: the missing one could be the fastest.
Finding judge(const Target& target, const std::vector<Measurement>& measurements, DeviceClass device_class) {
    const bool by_time = device_class == DeviceClass::gpu && !target.is_speed_up;
    Finding finding{by_time ? "time over " : "speed over ", std::nullopt, by_time ? Bound::at_most : Bound::at_least,
                    target.ratio};
    if (target.peers.size() > 1) finding.what += "the faster of ";
    std::vector<double> times;
    for (const std::string& peer : target.peers) {
        finding.what += (peer == target.peers.front() ? "" : " and ") + peer;
        const auto found = std::ranges::find(measurements, peer, &Measurement::library);
        if (found != measurements.end() && found->fault.empty()) times.push_back(found->median_microseconds);
    }
    const Measurement& clcoll = measurements.front();
    if (times.size() == target.peers.size() && clcoll.fault.empty()) {
        const double fastest = std::ranges::min(times);
        finding.value = by_time ? clcoll.median_microseconds / fastest : fastest / clcoll.median_microseconds;
    }
    return finding;
}

std::vector<PlannedRow> plan_rows(const Options& options, const DeviceDescription& device) {
    const DeviceClass device_class = device.device_class;
    const auto libraries = std::make_shared<Libraries>(make_peers(options.peers, device, std::cout));
    libraries->insert(libraries->begin(), make_clcoll());

    std::vector<PlannedRow> planned;
    for (const Row& row : all_rows()) {
        const Setting& setting = setting_of(row, device_class);
        if (!options.wants_row(row.name) || setting.size == 0) continue;
        const std::uint32_t size = options.scaled(setting.size);
        const auto measure = [=, race = row.race, turns = options.repeats](RowReport& report) {
            report.measurements = race({*libraries, size, turns});
            for (const Target& target : setting.targets) {
                report.findings.push_back(judge(target, report.measurements, device_class));
            }
        };
        planned.push_back({{row.name, row.work, size}, measure});
    }
    for (const std::string& name : options.rows) {
        if (std::ranges::none_of(planned, [&](const PlannedRow& row) { return row.heading.name == name; })) {
            throw std::invalid_argument("row '" + name + "' does not run on a " + name_of(device_class) +
                                        "; choose another device with --device");
        }
    }
    std::cout << (device_class == DeviceClass::gpu
                      ? "Median times. A ratio is clcoll's time over the peer's: lower is better.\n"
                      : "Median times. A ratio is clcoll's speed over the peer's: higher is better.\n");
    return planned;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    bench::Usage usage{
        "clcoll_bench", "Times clcoll beside its peers, and checks every result.", {}, bench::peer_names()};
    for (const bench::Row& row : bench::all_rows()) {
        if (usage.rows.empty() || usage.rows.back() != row.name) usage.rows.push_back(row.name);
    }
    return bench::run_program(argc, argv, usage, bench::plan_rows);
}
