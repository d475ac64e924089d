#pragma once
// Arithmetic on lengths, done by the host where it knows them and by a scalar node where it does not.

#include "graph/node.hpp"

namespace clcoll::detail::graph {

NodePtr count_node(const Length& length);

/// The length of a zip. A difference throws now, or when the result is read.
Length equal_length(const Length& a, const Length& b);
Length shorter_length(const Length& a, const Length& b);
Length total_length(const Length& a, const Length& b);
/// A boolean scalar.
NodePtr lengths_are_equal(const Length& a, const Length& b);

struct SliceBounds {
    std::int64_t start = 0;
    /// Replaces `start` if the length is on the device.
    NodePtr device_start;
    Length length;
};

/// NumPy's rules for `[from:to:step]`.
SliceBounds slice_bounds(const Length& length, std::int64_t from, std::int64_t to, std::int64_t step);

} // namespace clcoll::detail::graph
