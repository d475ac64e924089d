#include "exec/bound_stage.hpp"

#include "array/transfer.hpp"
#include "exec/fusion_text.hpp"
#include "exec/host_memory/borrowed.hpp"
#include "exec/host_memory/overlapping_reads.hpp"
#include "exec/observer.hpp"
#include "exec/store.hpp"
#include "skeletons/compact/compact.hpp"

#include <algorithm>
#include <mutex>

namespace clcoll::detail::exec {

std::shared_ptr<runtime::Engine> engine_of(const graph::Node& node) {
    return node.engine ? node.engine : clcoll_engine(Context::current());
}

BoundStage::BoundStage(const graph::Node& node, const graph::Stage& stage, const array::FiberPtr& output)
    : stage_(stage), engine_(engine_of(node)), bound_(stage.bound) {
    for (const graph::Source& source : stage.sources) sources_.push_back(source.fiber);
    SmallVector<OverlappingRead, 2> overlapping;
    if (std::ranges::count(sources_, nullptr) > (engine_->info().is_integrated ? 0 : 1))
        overlapping = join_overlapping_reads(stage, output);
    for (const OverlappingRead& read : overlapping) {
        held_.resize(sources_.size());
        sources_[read.source] = &(held_[read.source] = read.fiber);
    }
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        const graph::Source& source = stage.sources[k];
        const bool is_borrowed = source.borrowed() != nullptr;
        if (sources_[k] == nullptr) is_borrowed ? fetch_like(source, output) : store_barrier(*source.origin);
        if (k < stage.buffer_count) inputs_.push_back({sources_[k]->get(), is_borrowed ? 0 : source.offset});
    }
    for (const OverlappingRead& read : overlapping) {
        if (read.offset == 0) continue;
        inputs_[read.source].offset = read.offset;
        is_shifted_ = true;
    }
    if (!stage.fused) return;
    plan_text_ = fusion_text(stage);
    show_observer(stage);
}

/// The fields of a struct go together, so that its memory is read once.
void BoundStage::fetch_like(const graph::Source& first, const array::FiberPtr& output) {
    SmallVector<graph::Source> alike;
    SmallVector<std::size_t> places;
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        const graph::Source& source = stage_.sources[k];
        if (!are_fetched_together(source, first)) continue;
        alike.push_back(source);
        places.push_back(k);
    }
    const array::FiberList fibers = fetch(as_span(alike), bound_, output);
    held_.resize(sources_.size());
    for (std::size_t k = 0; k < places.size(); ++k) sources_[places[k]] = &(held_[places[k]] = fibers[k]);
}

void BoundStage::store_barrier(const graph::Node& barrier) {
    graph::BarrierCache& cache = *barrier.as<graph::Barrier>()->cache;
    const std::lock_guard lock(cache.mutex);
    const auto fiber_for = [&](const graph::Source& source) -> const array::FiberPtr& {
        return source.origin_fiber == graph::Source::count_fiber ? cache.count : cache.fibers[source.origin_fiber];
    };
    if (barrier.estimate.borrows) forget_earlier_use(cache);
    cache.fibers.resize(barrier.types.size());
    SmallVector<char, 16> wanted;
    for (const array::FiberPtr& fiber : cache.fibers) wanted.push_back(fiber ? 1 : 0);
    bool is_missing = false;
    for (const graph::Source& source : stage_.sources) {
        if (source.origin != &barrier || fiber_for(source)) continue;
        is_missing = true;
        if (source.origin_fiber != graph::Source::count_fiber) wanted[source.origin_fiber] = 1;
    }
    // All fibers come from one run, so that they agree on which elements passed.
    if (is_missing) {
        StoredFibers stored = store_input_of(barrier, as_span(wanted));
        cache.fibers = std::move(stored.fibers);
        cache.count = std::move(stored.count);
    }
    held_.resize(sources_.size());
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        if (stage_.sources[k].origin == &barrier) sources_[k] = &(held_[k] = fiber_for(stage_.sources[k]));
    }
}

bool BoundStage::reads_foreign_memory() const {
    return std::ranges::any_of(stage_.sources, &graph::Source::borrowed) ||
           std::ranges::any_of(inputs_, &array::Fiber::is_foreign, &array::Input::fiber);
}

void BoundStage::tighten_bound(const graph::Node& node) {
    if (!node.length.count || skeletons::fits_unsized(*engine_, *stage_.kernel, bound_)) return;
    bound_ = std::min(bound_, array::read_count(*engine_, *store_fibers(*node.length.count).fibers[0]));
}

skeletons::Job BoundStage::job() const {
    if (is_shifted_) {
        ir::Kernel kernel = *stage_.kernel; // Only now, since a caller may change the stage once it is bound.
        for (ir::Node& node : kernel.nodes) {
            if (node.reads_buffer() && stage_.sources[node.slot()].borrowed() != nullptr &&
                inputs_[node.slot()].offset != 0)
                node.tag = 1;
        }
        shifted_kernel_ = ir::SharedKernel(std::move(kernel));
    }
    return {is_shifted_ ? shifted_kernel_ : stage_.kernel,
            as_span(inputs_),
            as_span(stage_.constants),
            bound_,
            stage_.grid,
            plan_text_};
}

array::FiberList BoundStage::passed_through() const {
    array::FiberList fibers;
    for (const graph::Result& result : stage_.results) {
        fibers.push_back(result.from == graph::Result::From::source ? source(result.index) : nullptr);
        if (fibers.back() && fibers.back()->is_foreign()) fibers.back() = array::copy_of(*engine_, *fibers.back());
    }
    return fibers;
}

void BoundStage::put_outputs(const array::FiberList& outputs, array::FiberList& results) const {
    for (std::size_t k = 0; k < results.size(); ++k) {
        if (stage_.results[k].from == graph::Result::From::output) results[k] = outputs[stage_.results[k].index];
    }
}

} // namespace clcoll::detail::exec
