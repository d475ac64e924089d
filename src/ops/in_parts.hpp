#pragma once
// The algorithms that run on all the devices of a team. The others collect their input on one.

#include "ops/scans/scans.hpp"
#include "split/operations.hpp"

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/detail/core/sparse.hpp>
#include <clcoll/detail/core/tables.hpp>

namespace clcoll::detail::ops::in_parts {

// folds/folds_in_parts.cpp
NodePtr fold(const NodePtr& input, const NodePtr& init, const ops::Combiner& op);
NodePtr scan(const NodePtr& input, const ops::Scan& scan);
NodePtr histogram(const NodePtr& input, std::int64_t bins);

// sorts/sorts_in_parts.cpp
NodePtr sort(const NodePtr& input, const Order& order);
NodePtr sort_by_keys(const NodePtr& input, const NodePtr& keys);
NodePtr reduce_by_key(const NodePtr& input, std::size_t key_count, const ops::Combiner& op);
NodePtr distinct(const NodePtr& input);

// tables/tables_in_parts.cpp
NodePtr join(const Join& join);
NodePtr aggregate(const NodePtr& input, std::size_t key_count, std::span<const Aggregate> aggregates);

// axes/stencils_in_parts.cpp
/// Rows beyond an edge are moved one by one, so a wider stencil does better to read a whole copy of its input.
inline constexpr std::int64_t widest_halo = 256;
/// `apply` gives the stencil of `rows` rows from `first_row` on, of an array that has `radius` more on either side.
NodePtr stencil(const Shaped& input, std::int64_t radius, Boundary boundary, std::span<const NodePtr> captures,
                const std::function<NodePtr(NodePtr extended, std::int64_t first_row, std::int64_t rows)>& apply);

// sparse/sparse_in_parts.cpp
struct SparseParts;
std::shared_ptr<const SparseParts> upload_sparse(const graph::EnginePtr& leader, const Csr& csr);
std::vector<std::int64_t> entries_of(const SparseParts& matrix, const HostLayout& layout);
NodePtr sparse_product(const SparseParts& matrix, const NodePtr& x, const Callback& multiply,
                       std::span<const Type> result_types);

} // namespace clcoll::detail::ops::in_parts
