#pragma once
// The core's entry points again, for collections of a context with several devices. Those of one device hand over to
// these, which call them back for each part.

#include "exec/scans.hpp"
#include "team/parts.hpp"

#include <clcoll/detail/kernel_core.hpp>
#include <clcoll/detail/shapes_core.hpp>
#include <clcoll/detail/sparse_core.hpp>

namespace clcoll::detail::team {

// arrays.cpp
NodePtr store(const NodePtr& input);
NodePtr store_masked(const NodePtr& input);
NodePtr pick(const plan::Node& parted, std::size_t first_fiber, std::size_t fiber_count);
void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n, const NodePtr& source);
/// Runs `work` while each of the arrays is whole, and on the engine of its process's home.
void with_arrays_at_home(const char* operation, const plan::EnginePtr& leader, std::span<NodePtr* const> arrays,
                         const std::function<void(Localizer&)>& work);

// host.cpp
NodePtr upload(const plan::EnginePtr& leader, const HostLayout& layout, const void* elements, std::int64_t n);
std::int64_t download(const NodePtr& input, const HostOutput& output);
void wait_for(const NodePtr& input);

// folds.cpp
NodePtr reduce(const NodePtr& input, Reduction kind, std::span<const Type> result_types);
NodePtr fold(const NodePtr& input, const NodePtr& init, const exec::Combiner& op);
NodePtr count(const NodePtr& filtered);
NodePtr scan(const NodePtr& input, const exec::Scan& scan);
NodePtr histogram(const NodePtr& input, std::int64_t bins);

// sorts.cpp
NodePtr sort(const NodePtr& input, const Order& order);
NodePtr sort_by_keys(const NodePtr& input, const NodePtr& keys);
NodePtr reduce_by_key(const NodePtr& input, std::size_t key_count, const exec::Combiner& op);

// stencils.cpp
/// Rows beyond an edge are moved one by one, so a wider stencil does better to read a whole copy of its input.
inline constexpr std::int64_t widest_halo = 256;
/// `apply` gives the stencil of `rows` rows from `first_row` on, of an array that has `radius` more on either side.
NodePtr stencil(const Shaped& input, std::int64_t radius, Boundary boundary, std::span<const NodePtr> captures,
                const std::function<NodePtr(NodePtr extended, std::int64_t first_row, std::int64_t rows)>& apply);

// sparse.cpp
struct SparseParts;
std::shared_ptr<const SparseParts> upload_sparse(const plan::EnginePtr& leader, const Csr& csr);
NodePtr sparse_product(const SparseParts& matrix, const NodePtr& x, const Callback& multiply,
                       std::span<const Type> result_types);

// kernels.cpp
using Launch = std::function<void(std::span<const KernelArgument>, std::int64_t part_size)>;
void launch_at_home(const plan::EnginePtr& leader, std::span<const KernelArgument> given, const Launch& launch);
void launch_per_part(const NodePtr& array, std::span<const KernelArgument> given, const Launch& launch);

} // namespace clcoll::detail::team
