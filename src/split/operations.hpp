#pragma once
// The basic operations on the arrays of a team.

#include "exec/splitter.hpp"
#include "split/parts.hpp"

#include <clcoll/detail/core/kernel.hpp>

namespace clcoll::detail::split {

// splitter.cpp
/// The engine that stands for the team.
graph::EnginePtr lead(Team team);

// arrays.cpp
NodePtr store(const NodePtr& input);
NodePtr store_masked(const NodePtr& input);
void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n, const NodePtr& source);
/// Runs `work` while each of the arrays is whole, and on the engine of its process's home.
void with_arrays_at_home(const char* operation, const graph::EnginePtr& leader, std::span<NodePtr* const> arrays,
                         const std::function<void(Distributor&)>& work);

// team_transfers.cpp
NodePtr upload(const graph::EnginePtr& leader, const HostLayout& layout, const void* elements, std::int64_t n);
std::int64_t download(const NodePtr& input, const HostOutput& output);
void wait_for(const NodePtr& input);

// reductions.cpp
using PlanFor = std::function<exec::ReductionPlan(std::size_t member)>;
/// Each part gives an accumulator, and those are joined in the order of the parts.
NodePtr reduce_parts(Split& split, const PlanFor& plan_for);
NodePtr reduce(const NodePtr& input, const exec::ReductionPlan& plan);

// kernels.cpp
using Launch = std::function<void(std::span<const KernelArgument>, std::int64_t part_size)>;
void launch_at_home(const graph::EnginePtr& leader, std::span<const KernelArgument> given, const Launch& launch);
void launch_per_part(const NodePtr& array, std::span<const KernelArgument> given, const Launch& launch);

} // namespace clcoll::detail::split
