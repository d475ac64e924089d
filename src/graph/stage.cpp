// The sinks that store.

#include "graph/stage.hpp"

#include "graph/fuser.hpp"
#include "graph/plan_cache.hpp"
#include "ir/scratch.hpp"

#include <algorithm>

namespace clcoll::detail::graph {
namespace {

using ir::Id;

class StoreSink {
public:
    StoreSink(const Node& node, Stage& stage, bool may_use_grid = false) : node_(node), stage_(stage) {
        fuser_->start(has_checks(node));
        if (may_use_grid && !node.length.count && !node.is_scalar) fuser_->locator().offer_grid(node.length.bound);
        row = fuser_->row_of(node);
        kernel_.length = fuser_->length_of(node);
        stage_.bound = node.length.bound;
    }

    void skip() { stage_.results.emplace_back(); }

    /// Equal fibers are written once and shared.
    void write(Id value) { stage_.results.push_back({Result::From::output, ir::place_in(values, value)}); }

    void pass_or_write(Id value, Id presence) {
        const std::optional<Source> source = fuser_->copied_source(value);
        if (source && can_pass(*source, fuser_->graph()[value].op)) {
            stage_.results.push_back({Result::From::source, passed_.size()});
            passed_.push_back(*source);
            return;
        }
        ir::Graph& graph = fuser_->graph();
        write(presence == ir::no_id ? value : graph.branch(presence, value, graph.literal(graph.type(value), 0)));
    }

    void finish(ir::Output output) {
        kernel_.outputs.push_back(std::move(output));
        fuser_->finish(std::move(kernel_), stage_);
        for (Result& result : stage_.results) {
            if (result.from == Result::From::source) result.index += stage_.buffer_count;
        }
        stage_.sources.insert(stage_.sources.end(), passed_.begin(), passed_.end());
    }

    FusedElement row;
    /// Those that are to be written.
    ir::IdList values;

private:
    /// A short prefix is copied after all, so that it does not keep a long array's memory.
    bool can_pass(const Source& source, Op read) const {
        if (read == Op::uniform) return node_.is_scalar;
        if (source.borrowed() != nullptr) return true;
        const std::int64_t capacity = source.fiber != nullptr ? (*source.fiber)->capacity : source.origin->length.bound;
        return capacity / 2 <= node_.length.bound;
    }

    const Node& node_;
    Stage& stage_;
    ir::Kernel kernel_;
    ir::Scratch<Fuser> fuser_;
    SmallVector<Source> passed_;
};

bool is_wanted(Wanted wanted, std::size_t fiber) { return wanted.empty() || wanted[fiber] != 0; }

Stage fuse_store(const Node& node, Wanted wanted) {
    Stage stage;
    StoreSink sink(node, stage, true);
    for (std::size_t k = 0; k < node.types.size(); ++k) {
        if (is_wanted(wanted, k)) {
            sink.pass_or_write(sink.row.values[k], sink.row.presence);
        } else {
            sink.skip();
        }
    }
    if (node.is_filtered()) sink.pass_or_write(sink.row.presence, ir::no_id);
    sink.finish(ir::output::Arrays{sink.values});
    return stage;
}

Stage fuse_overwrite(const Node& node) {
    Stage stage;
    StoreSink sink(node, stage);
    sink.finish(ir::output::Arrays{.values = sink.row.values, .is_shifted = true});
    return stage;
}

Stage fuse_compaction(const Node& node, Wanted wanted, bool is_limited) {
    Stage stage;
    StoreSink sink(node, stage);
    for (std::size_t k = 0; k < node.types.size(); ++k) {
        if (is_wanted(wanted, k)) {
            sink.write(sink.row.values[k]);
        } else {
            sink.skip();
        }
    }
    sink.finish(ir::output::Survivors{sink.row.presence, sink.values, sink.values, is_limited});
    return stage;
}

Stage fuse_partition(const Node& node) {
    Stage stage;
    StoreSink sink(node, stage);
    const ir::IdList values(sink.row.values.begin() + 1, sink.row.values.end());
    ir::IdList twice = values;
    twice.insert(twice.end(), values.begin(), values.end());
    sink.finish(ir::output::Survivors{sink.row.values[0], values, twice});
    return stage;
}

Stage fuse_statements(const ir::Function& body, std::span<const std::int64_t> extents,
                      std::span<const NodePtr> captures, std::span<const NodePtr> targets, const Node* like,
                      bool runs_in_order) {
    Stage stage;
    ir::Kernel kernel;
    stage.bound = product_of(extents);
    const ir::Scratch<Fuser> fuser;
    fuser->start(has_checks(*targets[0]));
    kernel.traversal.rank = static_cast<Id>(extents.size());
    const SmallVector<Type> types = fuser->set_targets(targets);
    const ir::IdList position = fuser->position_within(extents);
    kernel.outputs.emplace_back(
        ir::output::Updates{fuser->call(body, as_span(position), captures)[0], types, runs_in_order});
    kernel.prefers_scalars = runs_in_order;
    kernel.length = like != nullptr ? fuser->length_of(*like) : fuser->graph().constant(stage.bound);
    fuser->finish(std::move(kernel), stage);
    return stage;
}

} // namespace

Stage plan_store(const Node& node, Wanted wanted) { return planned<fuse_store>(node, wanted); }

Stage plan_overwrite(const Node& node) { return planned<fuse_overwrite>(node); }

Stage plan_compaction(const Node& node, Wanted wanted, bool is_limited) {
    return planned<fuse_compaction>(node, wanted, is_limited);
}

Stage plan_partition(const Node& node) { return planned<fuse_partition>(node); }

Stage plan_statements(const ir::Function& body, std::span<const std::int64_t> extents,
                      std::span<const NodePtr> captures, std::span<const NodePtr> targets, const Node* like,
                      bool runs_in_order) {
    return planned<fuse_statements>(body, extents, captures, targets, like, runs_in_order);
}

} // namespace clcoll::detail::graph
