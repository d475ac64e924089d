#pragma once
// A sparse matrix on the device. One work-item takes one strand: a short row, or a piece of a long one. The entries of
// a slice of neighbouring strands are interleaved, so that a GPU reads them side by side.

#include "graph/node.hpp"
#include "ops/vocabulary.hpp"

#include <clcoll/detail/core/sparse.hpp>

#include <vector>

namespace clcoll::detail {

namespace ops::in_parts {
struct SparseParts;
}

struct Strands {
    /// The strands of a slice are 2^slice_shift. Entry k of one lies k times that far from its first.
    int slice_shift = 0;
    /// For each slice, its first entry.
    NodePtr starts;
    NodePtr lengths;
    /// If they have two bytes, they count from the strand's own number. Memory limits the product, so that is faster.
    NodePtr columns;
    /// Null where they only add up what the level before gave.
    NodePtr values;
};

struct SparseData {
    std::shared_ptr<runtime::Engine> engine;
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    /// If the rows are short and alike, one level of them as they are. Else they are cut into pieces, which are sorted
    /// by length, and each further level adds up the pieces of the rows that still have several.
    std::vector<Strands> levels;
    /// Null in the first case. Else, for each row, where its total is among the results of all levels.
    NodePtr places;
    /// In place of those, in a context with several devices.
    std::shared_ptr<const ops::in_parts::SparseParts> parts;
};

/// Entries on the host. Each is its row, its column, and then the words that its value takes.
using EntryWords = std::vector<std::int64_t>;

inline std::size_t words_of_entry(const HostLayout& layout) { return 2 + (layout.stride + 7) / 8; }

/// Reads a matrix back from one device.
EntryWords entries_of(const SparseData& matrix, const HostLayout& layout);

/// Throws `UsageError`, naming the row at fault.
void check_csr(const Csr& csr);

} // namespace clcoll::detail
