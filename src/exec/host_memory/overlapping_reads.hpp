#pragma once
// OpenCL leaves a command undefined if two of its buffers lie over the same host memory. So the borrowed ranges of a
// stage that overlap, as `v` and `v` moved on by one do, are read through one buffer. An integrated GPU reads
// every range so, since its buffers are whole pages.

#include "graph/stage.hpp"

namespace clcoll::detail::exec {

struct OverlappingRead {
    std::size_t source;
    array::FiberPtr fiber;
    /// In values of the source's own type.
    std::int64_t offset;
};

/// One for each source that is read in place through such a buffer. Those at `output` are left to share that.
SmallVector<OverlappingRead, 2> join_overlapping_reads(const graph::Stage& stage, const array::FiberPtr& output);

} // namespace clcoll::detail::exec
