#include "ranks.hpp"

#ifdef TEST_HAS_MPI

#include <clcoll/mpi.hpp>

#include <cstdlib>

namespace {

MPI_Comm world() {
    int provided = 0;
    [[maybe_unused]] static const int started =
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) | std::atexit([] { MPI_Finalize(); });
    return MPI_COMM_WORLD;
}

int ask(int (*query)(MPI_Comm, int*)) {
    int answer = 0;
    query(world(), &answer);
    return answer;
}

} // namespace

int test::rank_count() { return ask(MPI_Comm_size); }
int test::own_rank() { return ask(MPI_Comm_rank); }

clcoll::Context test::context_of_ranks(const clcoll::Device& device, const clcoll::ContextOptions& options) {
    return clcoll::mpi::context(world(), device, options);
}

#else

#include <stdexcept>

int test::rank_count() { return 1; }
int test::own_rank() { return 0; }

clcoll::Context test::context_of_ranks(const clcoll::Device& /*device*/, const clcoll::ContextOptions& /*options*/) {
    throw std::invalid_argument("the profile `ranks` needs a build with CLCOLL_MPI=ON");
}

#endif
