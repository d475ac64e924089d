// What only an MPI context has. Run it with mpirun, in the profile `ranks`.

#include "runtime/engine.hpp"
#include "support/checks.hpp"
#include "support/ranks.hpp"

#include <clcoll/mpi.hpp>

#include <list>

using namespace clcoll;
using namespace test;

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
