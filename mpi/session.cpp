#include "session.hpp"

#include "runtime/process/fork.hpp"

#include <clcoll/errors.hpp>

#include <mpi.h>

#include <string>

namespace clcoll::detail {
namespace {

bool is_running() {
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started != 0 && has_ended == 0;
}

/// The threads that clcoll and the drivers start never call MPI, so only the caller's matters.
bool admits_this_thread() {
    int level = MPI_THREAD_SINGLE;
    int is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    return is_main != 0 || level >= MPI_THREAD_SERIALIZED;
}

} // namespace

bool may_call_mpi() { return !runtime::is_forked_child() && is_running() && admits_this_thread(); }

void require_mpi() {
    runtime::refuse_in_forked_child();
    if (!is_running()) throw UsageError("an MPI context can be made and used only between MPI_Init and MPI_Finalize");
    if (!admits_this_thread()) {
        throw UsageError("only the thread that started MPI may use an MPI context; for others, start it with "
                         "MPI_Init_thread and MPI_THREAD_SERIALIZED");
    }
}

void check_mpi(int code) {
    if (code == MPI_SUCCESS) return;
    std::string text(MPI_MAX_ERROR_STRING, ' ');
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw DeviceError("MPI failed: " + text.substr(0, static_cast<std::size_t>(length)));
}

} // namespace clcoll::detail
