#pragma once

#include "ops/vocabulary.hpp"

#include <clcoll/detail/core/algorithms.hpp>

#include <optional>

namespace clcoll::detail::ops {

/// The elements, in the order of their first `key_count` fibers.
NodePtr sort_by_leading_fibers(NodePtr input, std::size_t key_count);
/// Whether it is so short that one group of the merge sort takes it, unless its elements are large.
bool is_sorted_in_one_launch(const graph::Node& input);
/// For any order, of whole elements or of their first `key_count` fibers.
NodePtr merge_sorted(NodePtr input, const Order& order, bool wants_positions,
                     std::optional<std::size_t> key_count = std::nullopt);
/// As `argsort`, but in the narrowest type that holds the positions.
NodePtr sorted_positions(NodePtr input, const Order& order);

} // namespace clcoll::detail::ops
