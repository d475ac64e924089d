// What only an MPI context has. Run it with mpirun, in the profile `ranks`.

#include "runtime/engine.hpp"
#include "support/checks.hpp"
#include "support/ranks.hpp"

#include <clcoll/mpi.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <list>
#include <optional>
#include <ranges>

using namespace clcoll;
using namespace test;

namespace {

/// While it lives, rank 1 can map only a little more memory.
class ScarceHostMemory {
public:
    ScarceHostMemory() {
        getrlimit(RLIMIT_AS, &before_);
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        const rlimit scarce{pages * static_cast<rlim_t>(getpagesize()) + 32 * mebibyte, before_.rlim_max};
        if (own_rank() == 1) setrlimit(RLIMIT_AS, &scarce);
    }
    ~ScarceHostMemory() { setrlimit(RLIMIT_AS, &before_); }

private:
    rlimit before_{};
};

} // namespace

TEST_CASE("each rank gives and takes its own share", "[ranks]") {
    // Rank r has r elements, which count on from those of the ranks before it.
    const std::int64_t rank = own_rank();
    const std::int64_t first = rank * (rank - 1) / 2;
    const std::vector<std::int64_t> own = tabulate(rank, [&](std::int64_t i) { return first + i; });
    const Meter meter;
    const CLArray<std::int64_t> all = mpi::from_local(std::list(own.begin(), own.end()));
    CHECK(mpi::local_offset(all) == first);
    CHECK(mpi::local(all * 2) == mapped(own, [](std::int64_t x) { return x * 2; }));
    CHECK(meter(&Stats::bytes_uploaded) == rank * 8);
    CHECK_RESULT(all, tabulate(device_count() * (device_count() - 1) / 2, [](std::int64_t i) { return i; }));
}

TEST_CASE("a rank reads its share only if no part has failed", "[ranks]") {
    const CLArray<int> divisors = mpi::from_local(std::vector{own_rank() == 1 ? 0 : 1});
    CHECK_ERROR(EvaluationError, "zero rank 1", mpi::local(7 / divisors));
}

TEST_CASE("one rank's memory limit stops all", "[ranks]") {
    const FreshContext context({.memory_limit = own_rank() == 1 ? mebibyte : 0});
    CHECK_ERROR(OutOfMemory, "rank 1", CLArray<int>(iota(0, 1 << 22)).sum().get());
    CHECK_RESULT(iota(0, 4).sum(), 6);
}

TEST_CASE("one rank that runs out of host memory stops all", "[ranks]") {
    using detail::runtime::Bytes;
    const FreshContext context;
    detail::runtime::Transport& transport = *clcoll_engine(Context::current())->team()->transport;
    // More than the C library keeps in reserve for a thread.
    constexpr std::int64_t large = 80 * mebibyte;
    const Bytes message(own_rank() == 0 ? large : 0);
    std::vector<Bytes> to_rank_1(static_cast<std::size_t>(device_count()));
    to_rank_1[1] = message;
    const CLArray<char> bytes = mpi::from_local(std::vector<char>(own_rank() == 1 ? large : 1));
    {
        const ScarceHostMemory scarce;
        CHECK_ERROR(OutOfMemory, "rank 1", transport.all_gather(message));
        CHECK_ERROR(OutOfMemory, "rank 1", transport.all_to_all(std::move(to_rank_1)));
        CHECK_ERROR(OutOfMemory, "rank 1", mpi::from_local(std::views::iota(0, own_rank() == 1 ? 20 << 20 : 1)));
        CHECK_ERROR(OutOfMemory, "rank 1", mpi::local(bytes));
    }
    CHECK_RESULT(iota(0, 4).sum(), 6);
}

TEST_CASE("a call that only one rank makes fails once the others are done", "[ranks]") {
    {
        const FreshContext context;
        const CLArray<int> a{1, 2, 3};
        if (own_rank() == 0) {
            CHECK_ERROR(UsageError, "out of step rank 1", a.sum().get());
            CHECK_ERROR(UsageError, "out of step", a.to_vector());
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_RESULT(iota(0, 4).sum(), 6);
}

TEST_CASE("ranks may drop a context at different times", "[ranks]") {
    std::optional<Context> early(new_context());
    if (own_rank() == 0) early.reset();
    const FreshContext later;
    CHECK_RESULT(iota(0, 4).sum(), 6);
}

TEST_CASE("another thread may use a context only if MPI was started for that", "[ranks]") {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    const CLArray<int> a{1, 2, 3};
    std::future<std::int64_t> total = std::async(std::launch::async, [&] { return a.sum().get(); });
    if (level >= MPI_THREAD_SERIALIZED) {
        CHECK(total.get() == 6);
    } else {
        CHECK_ERROR(UsageError, "MPI_Init_thread MPI_THREAD_SERIALIZED", total.get());
    }
    CHECK_RESULT(a.sum(), 6);
}

TEST_CASE("integers have a mean if one rank has no doubles", "[ranks]") {
    const FreshContext context({}, own_rank() == 1 ? device_without_fp64() : profile_device());
    CHECK_RESULT(CLArray<int>({-7, 2, 4, 3}).mean(), 0.5);
}

TEST_CASE("a sort leaves each rank its share, and needs room for few", "[ranks]") {
    constexpr std::int64_t share = 1 << 17;
    const FreshContext context;
    const std::int64_t first = own_rank() * share;
    const CLArray<std::uint32_t> sorted =
        mpi::from_local(tabulate(share, [&](std::int64_t i) { return scrambled(first + i); })).sort();
    const std::vector<std::uint32_t> own = mpi::local(sorted);
    CHECK(is_close(static_cast<double>(own.size()), share, 0.1));
    CHECK(context.stats().peak_bytes < 5 * share * 4);

    std::vector<std::uint32_t> all = tabulate(share * device_count(), scrambled);
    std::ranges::sort(all);
    CHECK(std::equal(own.begin(), own.end(), all.begin() + mpi::local_offset(sorted)));
}

TEST_CASE("stores that come out differently on each rank give one array", "[ranks]") {
    const int outcome = static_cast<int>(own_rank()) + 1; // Stands for the winner of a race.
    CLArray<int> winners(600);
    parallel_for(600, [&](auto i) { winners[i] = outcome; });
    CHECK_RESULT(winners, std::vector(600, 1));
    CHECK_RESULT(winners.sum(), 600);
}

TEST_CASE("ranks with different kinds of device take the first one's collected results", "[ranks]") {
    const FreshContext context;
    clcoll_engine(Context::current())->team()->homes_round_alike = false;
    const int limit = static_cast<int>(own_rank()) + 2; // Stands for another rounding.
    const auto is_low = [=](auto x) { return x < limit; };
    const auto [low, high] = iota(0, 6).partition(is_low);
    CHECK_RESULT(low, {0, 1});
    CHECK_RESULT(high, {2, 3, 4, 5});
    CHECK_RESULT(CLFilteredArray<int>(iota(0, 6).filter(is_low)).sum(), 1);
}

TEST_CASE("data that differs between ranks is refused on all of them", "[ranks]") {
    const std::int64_t n = own_rank() == 1 ? 7 : 5;
    CHECK_ERROR(UsageError, "5 7 mpi::from_local", CLArray<int>(std::vector<int>(n)));
    CHECK_ERROR(UsageError, "5 7 mpi::from_local", iota(n).sum().get());
    const std::vector<int> own(device_threshold, own_rank() == 1 ? 7 : 5);
    CHECK_ERROR(UsageError, "same elements rank 1 mpi::from_local", CLArray<int>(own));
    CHECK_ERROR(UsageError, "same elements", borrow(own).max().get());
    CHECK(clcoll::reduce(own) == own[0] * device_threshold);
    CHECK_ERROR(UsageError, "same elements",
                SparseMatrix<float>(1, 8, std::vector{0, 1}, std::vector{n}, std::vector{1.0F}));
    CHECK_ERROR(UsageError, "column rank 1",
                SparseMatrix<float>(1, 6, std::vector{0, 1}, std::vector{n}, std::vector{1.0F}));
    CHECK_RESULT(iota(4).sum(), 6);
}

TEST_CASE("a context may span some of the ranks", "[ranks]") {
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, own_rank() / 2, 0, &pair);
    const ScopedContext use(mpi::context(pair));
    MPI_Comm_free(&pair);
    CHECK_RESULT(mpi::from_local(std::vector{own_rank() + 1}).sum(), own_rank() < 2 ? 3 : own_rank() + 1);
}

TEST_CASE("misuse of MPI contexts is refused on every rank", "[ranks]") {
    CHECK_ERROR(UsageError, "MPI_COMM_NULL", mpi::context(MPI_COMM_NULL));
    CHECK_ERROR(UsageError, "weights", mpi::context(MPI_COMM_WORLD, {.weights = {1}}));
    std::vector<double> weights(device_count(), 1);
    weights[0] += static_cast<double>(own_rank());
    CHECK_ERROR(UsageError, "same weights", mpi::context(MPI_COMM_WORLD, {.weights = weights}));
    const ScopedContext use(Context::best());
    CHECK_ERROR(UsageError, "mpi::context", mpi::from_local(std::vector{1}));
    CHECK_ERROR(UsageError, "mpi::context", mpi::local(iota(3)));
}
