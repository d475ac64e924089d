#pragma once
// Some work is cut into parts: that of a context with several devices or ranks, and that which streams borrowed memory
// in chunks. src/split does the cutting, and runs each part through the code here, which knows one device and one pass.

#include "exec/reductions.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"

#include <atomic>

namespace clcoll::detail::exec {

class Splitter {
public:
    virtual NodePtr store(const NodePtr& input) const = 0;
    virtual NodePtr store_masked(const NodePtr& input, const char* cut_reason) const = 0;
    /// For a node of one device.
    virtual StoredFibers store_fibers(const graph::Node& node, graph::Wanted wanted) const = 0;
    virtual NodePtr reduce(const NodePtr& input, const ReductionPlan& plan) const = 0;

    // These are for a team.
    virtual void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n,
                             const NodePtr& source) const = 0;
    /// What `member` reads for a node of its team that a function has captured; `capture` itself if it is no such
    /// member.
    virtual NodePtr capture_for(const NodePtr& capture, const graph::EnginePtr& member) const = 0;

protected:
    ~Splitter() = default;
};

/// src/split sets it when it makes a team or a borrowed node, before which nothing needs it.
inline constinit std::atomic<const Splitter*> splitter{nullptr};

/// Null if the node's work is one pass on one device.
inline const Splitter* splitter_of(const graph::Node& node) {
    return graph::team_of(node) != nullptr || node.estimate.streamed_bytes > 0 ? splitter.load() : nullptr;
}

} // namespace clcoll::detail::exec
