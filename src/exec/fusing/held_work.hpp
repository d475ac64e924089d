#pragma once
// Inside `fuse`, stores, reductions and scans are held back, to be scheduled together. Their results are fibers without
// memory. Whatever needs such a fiber enqueues all that is held, so the other operations run as they do outside.

#include "exec/bound_stage.hpp"

#include <clcoll/detail/core/fuse.hpp>

namespace clcoll::detail::exec {

bool is_fusing();

/// The stage's outputs, or none if it has to be launched now.
array::FiberList hold_back(const BoundStage& stage);

/// Enqueues what this thread holds back. A step that cannot be enqueued throws when its result is used.
void enqueue_held_work();

/// Until the end of its scope, this thread holds nothing back.
class LaunchAtOnce {
public:
    LaunchAtOnce();
    ~LaunchAtOnce();
    LaunchAtOnce(const LaunchAtOnce&) = delete;
    LaunchAtOnce& operator=(const LaunchAtOnce&) = delete;

private:
    FuseScope* outer_;
};

} // namespace clcoll::detail::exec
