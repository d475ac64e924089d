#include "graph/recording.hpp"

#include "graph/fuser.hpp"
#include "ir/scratch.hpp"
#include "ir/structure.hpp"
#include "ir/watch.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace clcoll::detail::graph {
namespace {

using ir::Id;

/// Copies a function, with ordinary statements for its watches. What it adds needs only constants and the position,
/// which are the same inside any loop. The fuser joins equal nodes later.
class WatchLowering {
public:
    WatchLowering(const Watching& watching, std::span<const Keeping> keepings, std::size_t first_output)
        : first_output_(first_output) {
        locate(watching);
        for (const Keeping& keeping : keepings)
            sites_.push_back({argument(keeping.stride), argument(keeping.step_stride), argument(keeping.capacity)});
        std::vector<Id> ids;
        for (const ir::Node& original : watching.function.nodes) {
            const ir::Node node = original.renamed(ids.data());
            const bool is_left_out = node.op == Op::store && watching.targets.empty();
            ids.push_back(node.op == Op::watch ? record(node) : is_left_out ? list({}) : push(node));
        }
        lowered.results = {ids[watching.function.results[0]]};
        lowered.loop_depth = watching.function.loop_depth;
        lowered.rounds_each_operation = watching.function.rounds_each_operation;
        // Vectors would only slow the build.
        lowered.prefers_scalars = true;
    }

    ir::Function lowered;

private:
    struct Site {
        Id stride;
        Id step_stride;
        Id capacity;
    };

    Id push(const ir::Node& node) {
        lowered.nodes.push_back(node);
        return static_cast<Id>(lowered.nodes.size() - 1);
    }

    Id argument(std::int64_t value) { return push(ir::known_node(Op::constant, Type::i64, to_bits(value))); }
    Id number(std::int64_t value) { return push(ir::known_node(Op::literal, Type::i64, to_bits(value))); }
    Id integer(Op op, Id a, Id b) { return push({op, Type::i64, 0, {a, b, 0}}); }
    Id test(Op op, Id a, Id b = 0) { return push({op, Type::boolean, 0, {a, b, 0}}); }
    Id is_multiple(Id a, Id of) { return test(Op::equal, integer(Op::modulo, a, of), number(0)); }

    Id list(const ir::IdList& items) {
        Id rest = push({Op::nothing, Type::none});
        for (std::size_t k = items.size(); k-- > 0;) rest = push({Op::link, Type::none, 0, {items[k], rest, 0}});
        return rest;
    }

    Id when(Id condition, const ir::IdList& statements) {
        return push({Op::when, Type::none, 0, {condition, list(statements), list({})}});
    }

    std::uint16_t output(std::size_t k) const {
        return static_cast<std::uint16_t>((first_output_ + k) | ir::trusted_bit);
    }

    /// The function's own variables are named upwards from zero.
    Id variable() { return push({Op::variable, Type::i64, 0, {0, --last_variable_, 0}}); }

    Id update(Op op, Ledger ledger, Id site, Id value, Id old = ir::no_id) {
        return push({op, Type::none, output(ledger), {old != ir::no_id ? old : variable(), site, value}});
    }

    void locate(const Watching& watching) {
        element_ = push({Op::index, Type::i64});
        std::int64_t span = 1;
        for (Id outer = 0; outer + 1 < watching.extents.size(); ++outer) {
            span *= watching.extents[watching.extents.size() - 1 - outer];
            const Id coordinate = push({Op::coordinate, Type::i64, 0, {0, outer, 0}});
            element_ = integer(Op::add, element_, integer(Op::multiply, coordinate, argument(span)));
        }
        element_ = integer(Op::add, element_, argument(watching.first));
        const Id columns = argument(watching.columns > 0 ? watching.columns : std::numeric_limits<std::int64_t>::max());
        row_ = integer(Op::divide, element_, columns);
        column_ = integer(Op::modulo, element_, columns);
    }

    /// Every value is counted, so that sampling hides no NaN.
    Id record(const ir::Node& watch) {
        const Id value = watch.words[1];
        const Id site = number(watch.tag);
        const Id one = number(1);
        ir::IdList statements{update(Op::atomic_add, times_reached, site, one)};
        if (ir::is_float(lowered.nodes[value].type)) {
            const Id earliness = integer(Op::subtract, number(std::numeric_limits<std::int64_t>::max()), element_);
            statements.push_back(
                when(test(Op::logical_not, test(Op::isfinite, value)),
                     {when(test(Op::isnan, value), {update(Op::atomic_add, nan_count, site, one)}),
                      when(test(Op::isinf, value), {update(Op::atomic_add, infinity_count, site, one)}),
                      update(Op::atomic_max, first_not_finite, site, earliness)}));
        }
        statements.push_back(keep(watch));
        return when(push(ir::known_node(Op::literal, Type::boolean, 1)), statements);
    }

    Id keep(const ir::Node& watch) {
        const Site site = sites_[watch.tag];
        ir::IdList place = ir::items_of(as_span(lowered.nodes), watch.words[0]);
        Id is_sampled = test(Op::bit_and, is_multiple(row_, site.stride), is_multiple(column_, site.stride));
        for (const Id step : place) is_sampled = test(Op::bit_and, is_sampled, is_multiple(step, site.step_stride));
        place.insert(place.begin(), element_);

        const std::size_t places = ledger_count + 2 * std::size_t{watch.tag};
        const Id slot = variable();
        ir::IdList stores{push({Op::store, Type::none, output(places + 1), {slot, watch.words[1], 0}})};
        const Id start = integer(Op::multiply, slot, number(std::ssize(place)));
        for (std::size_t k = 0; k < place.size(); ++k) {
            const Id at = integer(Op::add, start, number(static_cast<std::int64_t>(k)));
            stores.push_back(push({Op::store, Type::none, output(places), {at, place[k], 0}}));
        }
        const Id kept = when(is_sampled, {update(Op::atomic_add, times_sampled, number(watch.tag), number(1), slot),
                                          when(test(Op::less, slot, site.capacity), stores)});
        return when(test(Op::less, number(0), site.capacity), {kept});
    }

    std::size_t first_output_;
    std::vector<Site> sites_;
    Id element_ = 0;
    Id row_ = 0;
    Id column_ = 0;
    Id last_variable_ = ir::no_id;
};

} // namespace

bool reads_its_stores(const ir::Function& function) {
    return std::ranges::any_of(function.nodes,
                               [](const ir::Node& node) { return node.touches_output() && node.op != Op::store; });
}

Stage plan_recording(const Watching& watching, std::span<const Keeping> keepings) {
    Stage stage;
    ir::Kernel kernel;
    ir::output::Updates updates;
    kernel.traversal.rank = static_cast<Id>(watching.extents.size());
    stage.bound = watching.like.length.bound;
    const ir::Scratch<Fuser> fuser;
    // Always checked, since a watch computes values that the function itself may leave unused.
    fuser->start(true);
    updates.targets = fuser->set_targets(watching.targets);
    const WatchLowering lowering(watching, keepings, updates.targets.size());
    updates.targets.insert(updates.targets.end(), ledger_count, Type::i64);
    for (const ir::WatchSite& site : watching.function.watches->sites)
        updates.targets.insert(updates.targets.end(), {Type::i64, site.type});

    FusedElement arguments;
    if (watching.inputs.empty()) arguments.values = fuser->position_within(watching.extents);
    for (const NodePtr& input : watching.inputs) {
        const FusedElement row = fuser->row_of(*input);
        arguments.values.insert(arguments.values.end(), row.values.begin(), row.values.end());
        if (row.presence != ir::no_id) arguments.presence = row.presence;
    }
    updates.statements = fuser->call(lowering.lowered, as_span(arguments.values), watching.captures)[0];
    if (arguments.presence != ir::no_id) {
        ir::Graph& graph = fuser->graph();
        const Id guarded =
            graph.add({Op::when, Type::none, 0, {arguments.presence, updates.statements, graph.nothing()}});
        updates.statements = graph.list({&guarded, 1});
    }
    kernel.outputs.emplace_back(std::move(updates));
    kernel.length = fuser->length_of(watching.like);
    fuser->finish(std::move(kernel), stage);
    // The watches of its inputs are recorded for the stage that it stands beside.
    stage.fused = nullptr;
    return stage;
}

} // namespace clcoll::detail::graph
