// clcoll_costs: what clcoll costs besides the time of its kernels.

#include "costs/costs.hpp"
#include "harness/program.hpp"

namespace bench {
namespace {

struct Cost {
    const char* name;
    const char* work;
    void (*measure)(const Options&, RowReport&);
};

constexpr Cost costs[] = {
    {"host-time", "a cached a.map(f).filter(g).map(h).sum(), beyond the driver's calls", measure_host_time},
    {"builds", "one program run twice, starting with an empty kernel cache", measure_second_process},
    {"compile", "a 20-line user program at -O2", measure_compile_time},
    {"stream-memory", "peak device memory of the stream row", measure_stream_memory},
    {"long-scope", "one fuse of 10,000 and of 100,000 statements on short arrays", measure_long_scopes},
    {"ten-times", "time and peak device memory at ten times the size", measure_ten_times},
};

std::vector<PlannedRow> plan_costs(const Options& options, const DeviceDescription& /*device*/) {
    std::vector<PlannedRow> planned;
    for (const Cost& cost : costs) {
        if (!options.wants_row(cost.name)) continue;
        planned.push_back({{cost.name, cost.work}, [&](RowReport& row) { cost.measure(options, row); }});
    }
    return planned;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    bench::Usage usage{"clcoll_costs", "Measures what clcoll costs besides the time of its kernels.", {}};
    for (const bench::Cost& cost : bench::costs) usage.rows.emplace_back(cost.name);
    return bench::run_program(argc, argv, usage, bench::plan_costs);
}
