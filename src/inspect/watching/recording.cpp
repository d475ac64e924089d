#include "inspect/watching/recording.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "skeletons/each/each.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

namespace clcoll::detail::inspect {
namespace {

/// One launch of the recording kernel. It has copies of the function's targets, so that the real ones stay as they are.
class RecordingPass {
public:
    RecordingPass(const graph::Watching& watching, std::span<const graph::Keeping> keepings)
        : engine_(*watching.like.engine) {
        const std::vector<ir::WatchSite>& sites = watching.function.watches->sites;
        for (const NodePtr& target : watching.targets) {
            for (const array::FiberPtr& fiber : exec::fibers_of(target))
                outputs_.push_back(array::copy_of(engine_, *fiber));
        }
        first_ = outputs_.size();
        for (int k = 0; k < graph::ledger_count; ++k)
            outputs_.push_back(array::make_zeros(engine_, Type::i64, std::ssize(sites)));
        for (std::size_t k = 0; k < sites.size(); ++k) {
            const auto width = static_cast<std::int64_t>(1 + sites[k].depth);
            outputs_.push_back(array::make_fiber(engine_, Type::i64, keepings[k].capacity * width));
            outputs_.push_back(array::make_fiber(engine_, sites[k].type, keepings[k].capacity));
        }
        const graph::Stage stage = graph::plan_recording(watching, keepings);
        const exec::BoundStage bound(watching.like, stage);
        skeletons::run_each(engine_, bound.job(), watching.extents, as_span(outputs_));
    }

    bool has_failed() const { return array::first_failure(engine_, *outputs_[first_]).failure != 0; }

    std::vector<std::int64_t> ledger(graph::Ledger which) const {
        return read<std::int64_t>(first_ + which, outputs_[first_ + which]->capacity);
    }

    void read_samples(std::size_t site, std::int64_t n, Samples& samples) const {
        const std::size_t places = first_ + graph::ledger_count + 2 * site;
        samples.places = read<std::int64_t>(places, n * static_cast<std::int64_t>(samples.width()));
        const std::vector<std::byte> values = read<std::byte>(places + 1, n);
        samples.values.resize(static_cast<std::size_t>(n));
        for (std::size_t k = 0; k < samples.values.size(); ++k)
            samples.values[k] = number_at(samples.type, values.data(), k);
    }

private:
    template <class T>
    std::vector<T> read(std::size_t output, std::int64_t n) const {
        const HostLayout layout = array::run_layout(outputs_[output]->type);
        std::vector<T> host(array::bytes_of(layout, n) / sizeof(T));
        array::download_unchecked(engine_, {&outputs_[output], 1}, 0, n, layout, host.data());
        return host;
    }

    runtime::Engine& engine_;
    array::FiberList outputs_;
    std::size_t first_ = 0;
};

/// Each site's run, with its counts and no samples yet.
std::vector<Samples> count_values(const graph::Watching& watching, bool is_table) {
    const std::vector<ir::WatchSite>& sites = watching.function.watches->sites;
    const RecordingPass pass(watching, std::vector<graph::Keeping>(sites.size()));
    const auto reached = pass.ledger(graph::times_reached);
    const auto nans = pass.ledger(graph::nan_count);
    const auto infinities = pass.ledger(graph::infinity_count);
    const auto earliness = pass.ledger(graph::first_not_finite);
    const bool has_failed = pass.has_failed();
    std::vector<Samples> runs;
    runs.reserve(sites.size());
    for (std::size_t k = 0; k < sites.size(); ++k) {
        runs.push_back({.device = watching.like.engine->timeline_device(),
                        .type = sites[k].type,
                        .depth = sites[k].depth,
                        .first = watching.first,
                        .count = watching.like.length.bound,
                        .columns = watching.columns,
                        .whole = watching.part.whole,
                        .is_of_rank = watching.part.is_of_rank,
                        .tally = {reached[k], nans[k], infinities[k],
                                  earliness[k] > 0 ? std::numeric_limits<std::int64_t>::max() - earliness[k] : -1},
                        .is_table = is_table,
                        .has_failed = has_failed});
    }
    return runs;
}

} // namespace

void record(Recorder& recorder, const graph::Watching& watching, bool is_table) {
    if (watching.like.length.bound == 0) return;
    const std::vector<ir::WatchSite>& sites = watching.function.watches->sites;
    std::vector<Samples> runs = count_values(watching, is_table);
    // A site has one for as long as its samples are wanted and not yet had.
    std::vector<std::optional<Sampler>> samplers(sites.size());
    for (std::size_t k = 0; k < sites.size(); ++k) {
        if (recorder.count(sites[k], runs[k]))
            samplers[k].emplace(runs[k], runs[k].tally.reached, recorder.max_samples);
    }
    while (std::ranges::any_of(samplers, [](const auto& sampler) { return sampler.has_value(); })) {
        std::vector<graph::Keeping> keepings(sites.size());
        for (std::size_t k = 0; k < sites.size(); ++k) {
            if (!samplers[k]) continue;
            runs[k].sampling = samplers[k]->proposal();
            keepings[k] = {runs[k].sampling.stride, runs[k].sampling.step_stride,
                           std::min(runs[k].tally.reached, recorder.max_samples)};
        }
        const RecordingPass pass(watching, keepings);
        const std::vector<std::int64_t> sampled = pass.ledger(graph::times_sampled);
        for (std::size_t k = 0; k < sites.size(); ++k) {
            if (!samplers[k] || !samplers[k]->settles_for(sampled[k])) continue;
            samplers[k].reset();
            // Counting alone does not compute an integer.
            runs[k].has_failed = runs[k].has_failed || pass.has_failed();
            runs[k].is_cut_short = sampled[k] > keepings[k].capacity;
            pass.read_samples(k, std::min(sampled[k], keepings[k].capacity), runs[k]);
            recorder.keep(sites[k], std::move(runs[k]));
        }
    }
}

} // namespace clcoll::detail::inspect
