#pragma once

#include "ops/tables/table.hpp"

namespace clcoll::detail::ops {

/// The rows of a collection by their keys, for functions to read. Values of up to eight bytes lie in the table itself.
class Index {
public:
    /// Stores the rows, and waits. The more `lookups` there will be, the larger an array may take a hash table's place.
    Index(NodePtr rows, std::size_t key_count, std::int64_t lookups);

    /// If so, nothing can be looked up.
    bool has_repeated_key() const { return table_->has_repeated_key(); }
    const NodePtr& rows() const { return rows_; }
    /// Whether a row has the key, and then its values.
    Row find(RowView key) const;

private:
    NodePtr rows_;
    /// Null if the table has the values, and not the numbers of their rows.
    NodePtr values_;
    std::optional<Table> table_;
};

/// A view of `rows` with the key's verdict and values from `index` after their own fibers.
NodePtr with_matches(const NodePtr& rows, std::size_t key_count, const Index& index);

/// Throws `UsageError` if a table cannot be made of so many rows.
void require_table_size(const graph::Node& rows);

} // namespace clcoll::detail::ops
