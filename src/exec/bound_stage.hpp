#pragma once
// A stage with real data behind each source: the barriers it reads have been stored, and borrowed memory has been
// fetched. Where that is read in place, dropping the stage waits for its kernels.

#include "graph/stage.hpp"
#include "skeletons/stage_launcher.hpp"

#include <memory>

namespace clcoll::detail::exec {

class BoundStage {
public:
    /// `output` lies over host memory that the stage will write, and may also read at the same positions.
    BoundStage(const graph::Node& node, const graph::Stage& stage, const array::FiberPtr& output = nullptr);

    const std::shared_ptr<runtime::Engine>& engine() const { return engine_; }
    skeletons::Job job() const;
    const array::FiberPtr& source(std::size_t index) const { return *sources_[index]; }
    std::int64_t bound() const { return bound_; }
    /// Whether it reads borrowed memory, or memory that it shares with other OpenCL code.
    bool reads_foreign_memory() const;
    /// Waits for a length that is on the device if memory for its bound cannot be had.
    void tighten_bound(const graph::Node& node);
    /// An entry for each of the stage's results, which is null unless that is a source unchanged. None is foreign.
    array::FiberList passed_through() const;
    /// Fills in the other results that were wanted.
    void put_outputs(const array::FiberList& outputs, array::FiberList& results) const;

private:
    void store_barrier(const graph::Node& barrier);
    void fetch_like(const graph::Source& first, const array::FiberPtr& output);

    const graph::Stage& stage_;
    std::shared_ptr<runtime::Engine> engine_;
    std::int64_t bound_;
    /// By source: what was fetched, and what barriers stored, which another thread may replace in the barrier.
    array::FiberList held_;
    SmallVector<const array::FiberPtr*> sources_;
    SmallVector<skeletons::Input> inputs_;
    /// Whether borrowed ranges share a buffer, so that the kernel needs offsets for them.
    bool is_shifted_ = false;
    mutable ir::SharedKernel shifted_kernel_;
    std::string plan_text_;
};

/// The node's context, or the current one for a scalar made of host values.
std::shared_ptr<runtime::Engine> engine_of(const graph::Node& node);

} // namespace clcoll::detail::exec
