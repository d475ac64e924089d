#pragma once
// MPI, in the profile `ranks`. A build without it refuses that profile.

#include <clcoll/context.hpp>

namespace test {

// The first call starts MPI, which ends with the process.
int rank_count();
int own_rank();
clcoll::Context context_of_ranks(const clcoll::Device& device, const clcoll::ContextOptions& options);

} // namespace test
