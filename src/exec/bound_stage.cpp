#include "exec/bound_stage.hpp"

#include "algorithms/compact.hpp"
#include "array/transfer.hpp"
#include "exec/store.hpp"

#include <algorithm>
#include <mutex>

namespace clcoll::detail::exec {

std::shared_ptr<runtime::Engine> engine_of(const plan::Node& node) {
    return node.engine ? node.engine : clcoll_engine(Context::current());
}

BoundStage::BoundStage(const plan::Node& node, const plan::Stage& stage)
    : stage_(stage), engine_(engine_of(node)), bound_(stage.bound) {
    for (const plan::Source& source : stage.sources) sources_.push_back(source.fiber);
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        if (sources_[k] == nullptr) store_barrier(*stage.sources[k].barrier);
        if (k < stage.buffer_count) inputs_.push_back({sources_[k]->get(), stage.sources[k].offset});
    }
}

void BoundStage::store_barrier(const plan::Node& barrier) {
    plan::BarrierCache& cache = *barrier.as<plan::Barrier>()->cache;
    const std::lock_guard lock(cache.mutex);
    const auto fiber_for = [&](const plan::Source& source) -> const array::FiberPtr& {
        return source.barrier_fiber == plan::Source::count_fiber ? cache.count : cache.fibers[source.barrier_fiber];
    };
    cache.fibers.resize(barrier.types.size());
    SmallVector<char, 16> wanted;
    for (const array::FiberPtr& fiber : cache.fibers) wanted.push_back(fiber ? 1 : 0);
    bool is_missing = false;
    for (const plan::Source& source : stage_.sources) {
        if (source.barrier != &barrier || fiber_for(source)) continue;
        is_missing = true;
        if (source.barrier_fiber != plan::Source::count_fiber) wanted[source.barrier_fiber] = 1;
    }
    // All fibers come from one run, so that they agree on which elements passed.
    if (is_missing) {
        StoredFibers stored = store_fibers(*barrier.inputs[0], as_span(wanted));
        cache.fibers = std::move(stored.fibers);
        cache.count = std::move(stored.count);
    }
    from_barriers_.resize(sources_.size());
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        if (stage_.sources[k].barrier == &barrier) sources_[k] = &(from_barriers_[k] = fiber_for(stage_.sources[k]));
    }
}

void BoundStage::tighten_bound(const plan::Node& node) {
    if (!node.length.count || algorithms::fits_unsized(*engine_, stage_.kernel, bound_)) return;
    bound_ = std::min(bound_, array::read_count(*engine_, *store_fibers(*node.length.count).fibers[0]));
}

algorithms::Job BoundStage::job() const { return {stage_.kernel, as_span(inputs_), as_span(stage_.constants), bound_}; }

array::FiberList BoundStage::results(const array::FiberList& outputs) const {
    using From = plan::Result::From;
    array::FiberList fibers;
    for (const plan::Result& result : stage_.results) {
        fibers.push_back(result.from == From::output   ? outputs[result.index]
                         : result.from == From::source ? source(result.index)
                                                       : nullptr);
    }
    return fibers;
}

} // namespace clcoll::detail::exec
