// Describes a plan without running it.

#include "codegen/emit.hpp"
#include "exec/bound_stage.hpp"
#include "exec/host_memory/borrowed.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/fuser.hpp"
#include "skeletons/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <unordered_set>
#include <vector>

namespace clcoll::detail {
namespace {

class Explainer {
public:
    void add_stages(const graph::Node& node, graph::Wanted wanted, std::string_view reason, bool is_limited = false) {
        const graph::Stage stage =
            node.is_filtered() ? graph::plan_compaction(node, wanted, is_limited) : graph::plan_store(node, wanted);
        for (const graph::Source& source : stage.sources) {
            if (source.origin == nullptr || !seen_.insert(source.origin).second) continue;
            source.borrowed() != nullptr                     ? add_borrowed(source)
            : source.origin->as<graph::Sharded>() != nullptr ? add_sharded(source)
                                                             : add_barrier(*source.origin, stage);
        }
        if (!node.is_filtered() && stage.kernel->values().empty()) return;
        const std::size_t number = ++stage_count_;
        summary_ +=
            fmt::format("stage {}: {} of {}{} elements; reads {} and writes {} buffers; {}{}{}\n", number,
                        node.is_filtered() ? "compaction" : "map", node.length.count ? "up to " : "", node.length.bound,
                        stage.buffer_count, stage.kernel->values().size(),
                        stage.kernel->traversal.cached.empty() ? "" : "uses local memory; ",
                        graph::team_of(node) != nullptr && !node.is_scalar ? "runs on all parts; " : "", reason);
        sources_ += fmt::format("\n// ---- stage {} ----\n{}", number,
                                skeletons::source_for(*exec::engine_of(node), *stage.kernel));
    }

    void add_cuts(const graph::Node& node) {
        if (!walked_.insert(&node).second) return;
        for (const NodePtr& input : node.inputs) add_cuts(*input);
        const graph::Stored* stored = node.as<graph::Stored>();
        for (std::size_t k = 0; stored != nullptr && k < stored->fibers.size(); ++k) {
            const std::shared_ptr<array::Producer> producer = stored->fibers[k]->producer();
            if (producer && producers_.insert(producer).second) held_ += producer->explain();
        }
        if (stored != nullptr && stored->cut_reason != nullptr)
            summary_ += fmt::format("an input was stored early: {}\n", stored->cut_reason);
        if (stored != nullptr && stored->collected_by != nullptr)
            summary_ += fmt::format("an array lies on one device, where {} collected it\n", stored->collected_by);
    }

    std::string text() const {
        const bool is_stored = stage_count_ == 0 && !borrows_ && held_.empty();
        return fmt::format("{}{}{}{}", summary_, is_stored ? "already stored: no kernel is needed\n" : "", held_,
                           sources_);
    }

private:
    void add_sharded(const graph::Source& source) {
        const std::vector<std::int64_t>& bounds = source.origin->as<graph::Sharded>()->bounds;
        std::vector<std::int64_t> lengths(bounds.size() - 1);
        std::transform(bounds.begin() + 1, bounds.end(), bounds.begin(), lengths.begin(), std::minus<>());
        summary_ += fmt::format("an array lies in parts of {}{}", fmt::join(lengths, ", "),
                                source.walk == graph::Walk::scattered
                                    ? ", and is read out of order, for which every device may need a copy\n"
                                    : "\n");
    }

    void add_borrowed(const graph::Source& source) {
        summary_ +=
            fmt::format("{} borrowed elements are {}\n", source.origin->length.bound,
                        exec::is_read_in_place(source)          ? "read in place"
                        : source.walk == graph::Walk::scattered ? "uploaded whole, since they are not read in order"
                                                                : "streamed");
        borrows_ = true;
    }

    void add_barrier(const graph::Node& barrier, const graph::Stage& reader) {
        std::vector<char> wanted(barrier.types.size());
        for (const graph::Source& source : reader.sources) {
            if (source.origin == &barrier && source.origin_fiber != graph::Source::count_fiber)
                wanted[source.origin_fiber] = 1;
        }
        add_stages(*barrier.inputs[0], wanted,
                   fmt::format("not fused with the next: {}", barrier.as<graph::Barrier>()->reason),
                   exec::limit_of(barrier).has_value());
    }

    std::unordered_set<const graph::Node*> seen_;
    std::unordered_set<const graph::Node*> walked_;
    std::unordered_set<std::shared_ptr<array::Producer>> producers_;
    std::string held_;
    std::size_t stage_count_ = 0;
    bool borrows_ = false;
    std::string summary_;
    std::string sources_;
};

} // namespace

std::string explain(const NodePtr& input) {
    Explainer explainer;
    explainer.add_cuts(*input);
    explainer.add_stages(*input, {}, "gives the result");
    return explainer.text();
}

std::string source_of(const FunctionPtr& function, std::span<const Type> params) {
    const graph::NodeList captures = graph::take_captures(*function, 0);
    graph::Fuser fuser;
    fuser.start(std::ranges::all_of(captures, [](const NodePtr& capture) { return graph::has_checks(*capture); }));
    ir::IdList arguments;
    for (const Type type : params)
        arguments.push_back(fuser.graph().leaf(Op::param, type, static_cast<ir::Id>(arguments.size())));
    graph::Stage stage;
    ir::Kernel kernel;
    kernel.outputs.emplace_back(ir::output::Arrays{fuser.call(*function, as_span(arguments), as_span(captures))});
    kernel.length = kernel.values()[0];
    fuser.finish(std::move(kernel), stage);
    return codegen::function_source(*stage.kernel, params, as_span(stage.constants));
}

} // namespace clcoll::detail
