#pragma once
// The entry points that take a user's function. Each runs its namesake on the device, or gives the same result from the
// host if the function is compiled and the device cannot run it.

#include <clcoll/detail/core/shapes.hpp>

#include <functional>

namespace clcoll::detail::api {

/// The arguments are the inputs' fibers, side by side.
NodePtr map(std::span<NodePtr> inputs, const Callback& f, std::size_t result_count);
/// `hand_on` gives the input again, without its handle's share in it. It is called when `f`, which may read through
/// that handle, is done.
NodePtr map_last_use(NodePtr input, const std::function<NodePtr()>& hand_on, const Callback& f,
                     std::size_t result_count);
NodePtr filter(NodePtr input, const Callback& keep);
NodePtr generate(const Extents& extents, const Callback& element, std::size_t result_count, const NodePtr& like);
std::pair<NodePtr, NodePtr> partition(NodePtr input, const Callback& test);
NodePtr unique(NodePtr input, const Callback& are_equal);
NodePtr flat_map(NodePtr input, const Callback& count, const Callback& element, std::size_t result_count);

NodePtr fold(const NodePtr& input, const NodePtr& init, const Operator& op);
/// Whether `op` is seen to add two totals field by field.
bool adds_fields(const Operator& op);
NodePtr scan(NodePtr input, const Operator& op, const NodePtr& init);
NodePtr reduce_segments(NodePtr input, NodePtr offsets, const NodePtr& init, const Operator& op);
NodePtr scan_segments(NodePtr input, NodePtr offsets, const Operator& op);
NodePtr scatter(NodePtr input, NodePtr indices, NodePtr values, const Operator& op);
Shaped fold_along(Shaped input, std::int64_t axis, const NodePtr& init, const Operator& op);
NodePtr scan_along(Shaped input, std::int64_t axis, const Operator& op);

/// Keys of which neither precedes the other are one key.
NodePtr reduce_by_key(NodePtr input, std::size_t key_count, const Order& order, const Operator& op);
/// Gives keys that are equal the same fields.
NodePtr with_common_keys(NodePtr input, const Callback& are_equal);

NodePtr sort(NodePtr input, const Order& order);
NodePtr sort_by_keys(NodePtr input, NodePtr keys, const Order& order);
Shaped sort_along(Shaped input, const LineOrder& wanted, const Order& order);
NodePtr argsort(NodePtr input, const Order& order);
NodePtr top_k(NodePtr input, std::int64_t k, const Order& order);
NodePtr search_sorted(NodePtr sorted, NodePtr needles, const Order& order, bool wants_upper_bound);
/// The reduction `kind`, from `min` to `argmax`, under a comparator. Of equal elements the first counts.
NodePtr extreme(NodePtr input, Reduction kind, const Callback& less);

} // namespace clcoll::detail::api
