#include <clcoll/clcoll.hpp>
#include <clcoll/mpi.hpp>

#include <iostream>

int main(int argc, char** argv) try {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const clcoll::ScopedContext use(clcoll::mpi::context(MPI_COMM_WORLD));
    const bool is_right = clcoll::mpi::from_local(std::vector{7}).to_vector() == std::vector{7, 7};
    MPI_Finalize();
    return is_right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
