#pragma once
// Whether MPI may be called, here and now.

namespace clcoll::detail {

bool may_call_mpi();
/// Throws `UsageError` with the reason, unless it may.
void require_mpi();

/// Throws `DeviceError` if a call has failed.
void check_mpi(int code);

} // namespace clcoll::detail
