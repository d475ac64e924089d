// Parallel efficiency: the same work on 1, 2, 4 and more of a job's ranks. Give each rank one core, or one GPU.

#include "harness/numbers.hpp"
#include "harness/timing.hpp"
#include "rows/workloads.hpp"

#include <clcoll/clcoll.hpp>
#include <clcoll/mpi.hpp>

#include <cmath>
#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

using namespace clcoll;

constexpr int rounds = 21;

/// One row in one context: the work, and whether what it last gave this rank is right.
struct Trial {
    std::function<void()> run;
    std::function<bool()> is_right;
};

Trial stream(std::uint32_t n) {
    const auto total = std::make_shared<std::uint64_t>();
    const auto hash = [](auto i) { return bench::mix(i); };
    const auto is_kept = [](auto x) { return x % 3 == 0; };
    const auto is_right = [=] {
        std::uint64_t expected = 0;
        for (std::uint32_t i = 0; i < n; ++i) expected += is_kept(hash(i)) ? hash(i) : 0;
        return *total == expected;
    };
    return {[=, numbers = iota(0U, n)] { *total = numbers.map(hash).filter(is_kept).sum().get(); }, is_right};
}

Trial cosine(std::uint32_t n) {
    const auto out = std::make_shared<CLArray<float>>();
    const auto run = [=, numbers = iota(static_cast<std::int32_t>(n)).eval()] {
        *out = numbers.map([](auto i) { return cos(i / 100.0F); });
        out->wait();
    };
    const auto is_right = [=] {
        constexpr double opencl_accuracy = 4 * std::numeric_limits<float>::epsilon();
        std::int64_t i = mpi::local_offset(*out);
        return std::ranges::all_of(mpi::local(*out), [&](float value) {
            return std::abs(value - std::cos(double{static_cast<float>(i++) / 100.0F})) <= opencl_accuracy;
        });
    };
    return {run, is_right};
}

struct Job {
    int rank = 0;
    int size = 0;
};

/// Of the first 1, 2, 4 and so on ranks; one for each that has this rank.
std::vector<std::optional<Context>> contexts_of(Job job) {
    std::vector<std::optional<Context>> contexts;
    for (int ranks = 1; ranks <= job.size; ranks *= 2) {
        MPI_Comm some = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, job.rank < ranks ? 0 : MPI_UNDEFINED, 0, &some);
        contexts.emplace_back();
        if (some == MPI_COMM_NULL) continue;
        contexts.back() = mpi::context(some);
        MPI_Comm_free(&some);
    }
    return contexts;
}

/// Until the last rank is done.
double time_one_run(const Trial& trial) {
    trial.run(); // Untimed, to wake the device's threads.
    MPI_Barrier(MPI_COMM_WORLD);
    const bench::Clock::time_point start = bench::Clock::now();
    trial.run();
    double microseconds = bench::microseconds_since(start);
    MPI_Allreduce(MPI_IN_PLACE, &microseconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return microseconds;
}

/// Each number of ranks runs together, and then apart: each on an array of a share's length, in a context of its own.
/// That is the most the machine allows. All take turns, so that a drifting load falls on all alike.
void measure(Job job, const std::string& name, Trial (*prepare)(std::uint32_t), std::uint32_t n) {
    const Context alone = mpi::context(MPI_COMM_SELF);
    std::vector<Trial> trials;
    for (const std::optional<Context>& together : contexts_of(job)) {
        const std::uint32_t share = n >> (trials.size() / 2);
        for (const bool is_apart : {false, true}) {
            const ScopedContext use(is_apart ? alone : together.value_or(alone));
            trials.push_back(together ? prepare(is_apart ? share : n) : Trial{[] {}, [] { return true; }});
        }
    }
    std::vector<std::vector<double>> times(trials.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t k = 0; k < trials.size(); ++k) times[k].push_back(time_one_run(trials[k]));
    }
    for (const Trial& trial : trials) {
        if (!trial.is_right()) throw std::runtime_error(name + " gave a wrong result");
    }
    for (std::size_t k = 0; job.rank == 0 && k < trials.size(); k += 2) {
        const int ranks = 1 << (k / 2);
        const double ideal = bench::median(times[0]) / ranks;
        std::printf("%-6s %10u elements %3d ranks %10.0f us %5.1f%%, apart %5.1f%%\n", name.c_str(), n, ranks,
                    bench::median(times[k]), 100 * ideal / bench::median(times[k]),
                    100 * ideal / bench::median(times[k + 1]));
    }
}

double parse_scale(int argc, char** argv) {
    if (argc > 2) throw std::invalid_argument("usage: mpirun -n RANKS clcoll_ranks [SCALE]");
    const std::string text = argc > 1 ? argv[1] : "1";
    if (const std::optional<double> scale = bench::positive_number(text, 16.0)) return *scale;
    throw std::invalid_argument("SCALE takes a number above 0 and at most 16; got '" + text + "'");
}

} // namespace

int main(int argc, char** argv) try {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    Job job;
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.size);
    const double scale = parse_scale(argc, argv);
    if (job.rank == 0) std::cout << "Median times and parallel efficiency, on " << Context::best() << '\n';
    measure(job, "stream", stream, static_cast<std::uint32_t>(scale * (1U << 25)));
    measure(job, "cos", cosine, static_cast<std::uint32_t>(scale * 10'000'000));
    MPI_Finalize();
    return 0;
} catch (const std::exception& error) {
    std::cerr << "clcoll_ranks: " << error.what() << '\n';
    return MPI_Abort(MPI_COMM_WORLD, 1);
}
