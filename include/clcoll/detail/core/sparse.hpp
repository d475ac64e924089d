#pragma once
// The compiled sparse product.

#include <clcoll/detail/core/shapes.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <variant>

namespace clcoll::detail {

/// A matrix as the device holds it.
struct SparseData;

struct Csr {
    std::int64_t rows;
    std::int64_t cols;
    std::span<const std::int64_t> row_offsets;
    std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>> columns;
    HostLayout layout;
    const void* values;
    std::int64_t value_count;
};

/// Throws `UsageError` unless `csr` is well formed.
std::shared_ptr<const SparseData> upload_sparse(const Csr& csr);
/// `multiply` takes an entry and an element of `x`.
NodePtr sparse_product(const SparseData& matrix, NodePtr x, const Callback& multiply,
                       std::span<const Type> result_types);
/// The same for a matrix `x`.
NodePtr sparse_product(const SparseData& matrix, Shaped x, const Callback& multiply,
                       std::span<const Type> result_types);
/// `layout` is that of the entries.
std::shared_ptr<const SparseData> transpose_sparse(const SparseData& matrix, const HostLayout& layout);
Context context_of(const SparseData& matrix);

} // namespace clcoll::detail
