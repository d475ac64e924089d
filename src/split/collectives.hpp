#pragma once
// Keeps the processes of a team in step, also when one of them fails. In one process these only run what they are
// given.

#include "runtime/team.hpp"

#include <clcoll/errors.hpp>

#include <functional>

namespace clcoll::detail::split {

using runtime::Bytes;
using runtime::Team;

/// Runs `work` for each member of this process. If it throws in any process, all throw the same.
void on_members(Team& team, const std::function<void(std::size_t member)>& work);

/// Runs `work` once in each process. If it throws in any, all throw the same.
void on_processes(Team& team, const std::function<void()>& work);
/// Whether every process passes true.
bool holds_everywhere(Team& team, bool own);

/// Runs `allocate` once in each process, which takes about `bytes` of host memory, alike in all. If one lacks that
/// much, all throw.
void allocate_on_all(Team& team, std::size_t bytes, const std::function<void()>& allocate);

/// What `make` gives for each member, in whatever process.
std::vector<Bytes> gather_bytes(Team& team, const std::function<Bytes(std::size_t member)>& make);
std::vector<std::vector<std::int64_t>>
gather_lists(Team& team, const std::function<std::vector<std::int64_t>(std::size_t member)>& make);
/// The running totals of a number from each member, starting with 0.
std::vector<std::int64_t> gather_bounds(Team& team, const std::function<std::int64_t(std::size_t member)>& count);

/// No way of running an operation mends this.
class RanksDiffer : public UsageError {
public:
    using UsageError::UsageError;
};

/// Throws in every process, unless all pass the same.
void require_same_length(Team& team, std::int64_t n);

} // namespace clcoll::detail::split
