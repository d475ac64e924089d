#pragma once

#include "graph/estimate.hpp"
#include "graph/stage.hpp"

namespace clcoll::detail::exec {

struct StoredFibers {
    array::FiberList fibers;
    /// Only for a filtered node.
    array::FiberPtr count;
    std::int64_t bound = 0;
};

/// Computes the wanted fibers, compacted if the node is filtered.
StoredFibers store_fibers(const graph::Node& node, graph::Wanted wanted = {});

/// The same for a barrier.
StoredFibers store_input_of(const graph::Node& barrier, graph::Wanted wanted);
/// How many elements that keeps at most, if it stops there.
std::optional<std::int64_t> limit_of(const graph::Node& barrier);

/// As `store_fibers`, in one stage, however much borrowed memory that fetches.
StoredFibers store_at_once(const graph::Node& node, graph::Wanted wanted = {});
/// Every position and the mask, in one stage too.
StoredFibers store_with_mask(const graph::Node& node);

/// The stored twin of `node`, which holds nothing of the graph behind it.
NodePtr stored_like(const graph::Node& node, StoredFibers data, const char* cut_reason = nullptr);

/// A scalar is a value, so one that reads borrowed memory is stored now. So is one with a loop, which would else run
/// again for every element that uses it. Anything else stays as it is.
NodePtr settled(NodePtr node);

/// `input`, stored now if building more on it would pass a limit of fusion.
NodePtr within_limits(NodePtr input, graph::Use use = graph::Use::in_step);

} // namespace clcoll::detail::exec
