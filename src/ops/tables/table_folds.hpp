#pragma once
// Folds by key in a table, for built-in operators that commute.

#include "ops/folds/combiner.hpp"
#include "ops/tables/table.hpp"

namespace clcoll::detail::ops {

/// Whether the input is long enough to pay for the waits, and the device and the operator allow it.
bool suits_table(const graph::Node& input, std::size_t key_count, const Combiner* op);

struct FoldedInTable {
    /// In the order of their keys. Null if no table would do, or a sort is faster.
    NodePtr rows;
    /// Otherwise a key may have a row from each of a CPU's cores.
    bool has_each_key_once = true;
};

/// Without an operator there are only keys. Waits.
FoldedInTable fold_in_table(NodePtr input, std::size_t key_count, const Combiner* op);

/// A table of the keys alone, in which they can be looked up. Waits.
Table set_of(NodePtr keys);

} // namespace clcoll::detail::ops
