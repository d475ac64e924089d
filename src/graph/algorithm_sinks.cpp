#include "graph/algorithm_sinks.hpp"

#include "graph/monoid_builder.hpp"
#include "graph/plan_cache.hpp"
#include "ir/scratch.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace clcoll::detail::graph {
namespace {

using ir::Id;
using ir::IdList;

/// Beyond this many bytes that a comparator does not read, positions are cheaper to move than elements.
constexpr std::int64_t max_carried_bytes = 8;

class AlgorithmSink {
public:
    explicit AlgorithmSink(const Node& node) {
        fuser->start(has_checks(node));
        row = fuser->row_of(node);
        kernel_.length = fuser->length_of(node);
        stage_.bound = node.length.bound;
    }

    enum class Which : std::uint8_t { first, second, third };

    /// One of the structs of values that a skeleton passes to the stage's functions.
    IdList params(const IdList& values, Which which) {
        IdList ids;
        for (const Id value : values) {
            const Id slot = 2 * static_cast<Id>(ids.size()) + (which == Which::second ? 1 : 0);
            ids.push_back(graph.add({Op::param, graph.type(value), which == Which::third, {0, slot, 0}}));
        }
        return ids;
    }

    Id position() { return graph.leaf(Op::index, Type::i64); }

    Id if_present(Id value, Id otherwise) {
        return row.presence == ir::no_id ? value : graph.branch(row.presence, value, otherwise);
    }

    /// The row has the key's fibers and then an accumulator. A key table also has a field for whether it holds a key.
    ir::Monoid monoid_of(const Accumulation& accumulation, std::optional<std::size_t> key_count = std::nullopt) {
        MonoidBuilder builder(*fuser, row.presence);
        const Id* next = row.values.data();
        if (key_count) builder.add_key(graph.literal(true));
        for (std::size_t k = 0; k < key_count.value_or(0); ++k) builder.add_key(*next++);
        if (accumulation.counter != Counter::none)
            builder.add_counter(*next++, accumulation.counter == Counter::segments);
        const Id holds = accumulation.op.has_identity() ? ir::no_id : *next++;
        builder.add_operator(accumulation.op, holds, {next, accumulation.width});
        ir::Monoid monoid = builder.finish();
        monoid.laws.is_steady = accumulation.shows_each_total && !monoid.sums.empty();
        return monoid;
    }

    IdList call(const Closure& closure, const IdList& arguments) {
        return fuser->call(*closure.function, as_span(arguments), as_span(closure.captures));
    }

    template <std::convertible_to<ir::Output>... Outputs>
    Stage finish(Outputs... outputs) {
        (kernel_.outputs.emplace_back(std::move(outputs)), ...);
        fuser->finish(std::move(kernel_), stage_);
        return std::move(stage_);
    }

private:
    Stage stage_;
    ir::Kernel kernel_;

public:
    ir::Scratch<Fuser> fuser;
    ir::Graph& graph = fuser->graph();
    FusedElement row;
};

using Which = AlgorithmSink::Which;

/// Which fibers a function of two elements reads of either.
std::vector<char> fibers_read_by(const ir::Function& function, std::size_t fibers) {
    std::vector<char> is_needed(function.nodes.size());
    std::vector<char> is_read(fibers);
    for (const Id result : function.results) is_needed[result] = 1;
    for (std::size_t id = function.nodes.size(); id-- > 0;) {
        if (is_needed[id] == 0) continue;
        for (const Id operand : function.nodes[id].operands()) is_needed[operand] = 1;
        if (function.nodes[id].op == Op::param) is_read[function.nodes[id].slot() % fibers] = 1;
    }
    return is_read;
}

Stage fuse_merge_sort(const Node& node, const Closure& precedes, bool gives_positions, std::int32_t longest_line) {
    const std::size_t fibers = node.types.size();
    const std::vector<char> moves =
        gives_positions ? fibers_read_by(*precedes.function, fibers) : std::vector<char>(fibers, 1);
    AlgorithmSink sink(node);
    IdList values;
    for (std::size_t k = 0; k < fibers; ++k) {
        if (moves[k] != 0) values.push_back(sink.row.values[k]);
    }
    if (gives_positions) values.push_back(sink.graph.convert(position_type(node), sink.position()));
    IdList arguments;
    for (const Which which : {Which::first, Which::second}) {
        const IdList moved = sink.params(values, which);
        for (std::size_t k = 0, next = 0; k < fibers; ++k)
            arguments.push_back(moves[k] != 0 ? moved[next++] : sink.graph.literal(node.types[k], 0));
    }
    const Id is_before = sink.call(precedes, arguments)[0];
    const IdList sorted = sink.params(values, Which::first);
    return sink.finish(ir::output::Sorted{values, is_before, gives_positions ? IdList{sorted.back()} : sorted,
                                          longest_line == 0 && node.length.bound <= ir::output::Sorted::longest_short,
                                          longest_line});
}

Stage fuse_scan(const Node& node, const Accumulation& accumulation, const Closure& emit,
                std::span<const NodePtr> targets) {
    AlgorithmSink sink(node);
    const ir::Monoid monoid = sink.monoid_of(accumulation);
    IdList arguments;
    for (const Which which : {Which::first, Which::second, Which::third}) {
        for (const Id id : sink.params(monoid.terms, which)) arguments.push_back(id);
    }
    for (const Id id : as_span(sink.row.values).subspan(monoid.terms.size())) arguments.push_back(id);
    arguments.push_back(sink.position());
    const SmallVector<Type> types = sink.fuser->set_targets(targets);
    const IdList emitted = sink.call(emit, arguments);
    if (targets.empty()) return sink.finish(ir::output::Scan{monoid, emitted});
    return sink.finish(ir::output::Scan{monoid, {}}, ir::output::Updates{emitted[0], types});
}

Stage fuse_key_table(const Node& node, std::size_t key_count, const Accumulation& accumulation) {
    AlgorithmSink sink(node);
    return sink.finish(ir::output::KeyTable{sink.monoid_of(accumulation, key_count), key_count});
}

Stage fuse_table(const Node& node, std::span<const std::uint64_t> key_masks, std::span<const Op> updates) {
    AlgorithmSink sink(node);
    IdList values;
    for (const Id value : sink.row.values) {
        const std::uint64_t otherwise = values.empty() ? ir::output::Table::absent : 0;
        const bool is_fixed = !values.empty() && sink.graph[value].is_known();
        values.push_back(is_fixed ? value
                                  : sink.if_present(value, sink.graph.literal(sink.graph.type(value), otherwise)));
    }
    return sink.finish(
        ir::output::Table{values, {key_masks.begin(), key_masks.end()}, {updates.begin(), updates.end()}});
}

Stage fuse_histogram(const Node& node, std::int64_t bins, std::int64_t first) {
    AlgorithmSink sink(node);
    ir::Graph& graph = sink.graph;
    const Id found = sink.row.values[0];
    // A negative bin is a large one here, since there are fewer than 2^31.
    const Type compared = ir::byte_size(graph.type(found)) == 8 ? Type::u64 : Type::u32;
    const Id limit = graph.constant(compared, static_cast<std::uint64_t>(bins));
    const Id is_valid = graph.binary(Op::less, graph.convert(compared, found), limit);
    const Id none = graph.literal(~std::uint32_t{0});
    const Id if_invalid =
        has_checks(node)
            ? graph.unary(Op::bit_not,
                          graph.failure(Type::u32, ir::Failure::bad_bin,
                                        graph.binary(Op::add, sink.position(), graph.constant(first)), found, limit))
            : none;
    const Id bin = sink.if_present(graph.branch(is_valid, graph.convert(Type::u32, found), if_invalid), none);
    return sink.finish(ir::output::Histogram{{bin}});
}

} // namespace

Type position_type(const Node& node) { return std::in_range<std::uint32_t>(node.length.bound) ? Type::u32 : Type::i64; }

Stage plan_scan(const Node& node, const Accumulation& accumulation, const Closure& emit,
                std::span<const NodePtr> targets) {
    return planned<fuse_scan>(node, accumulation, emit, targets);
}

MergeSortPlan plan_merge_sort(const Node& node, const Closure& precedes, bool wants_positions,
                              std::int32_t longest_line) {
    const std::vector<char> is_read = fibers_read_by(*precedes.function, node.types.size());
    std::int64_t carried_bytes = 0;
    for (std::size_t k = 0; k < is_read.size(); ++k)
        carried_bytes += is_read[k] != 0 ? 0 : ir::byte_size(node.types[k]);
    const bool gives_positions = wants_positions || carried_bytes > max_carried_bytes;
    return {planned<fuse_merge_sort>(node, precedes, gives_positions, longest_line), gives_positions};
}

Stage plan_key_table(const Node& node, std::size_t key_count, const Accumulation& accumulation) {
    return planned<fuse_key_table>(node, key_count, accumulation);
}

Stage plan_table(const Node& node, std::span<const std::uint64_t> key_masks, std::span<const Op> updates) {
    return planned<fuse_table>(node, key_masks, updates);
}

Stage plan_histogram(const Node& node, std::int64_t bins, std::int64_t first) {
    return planned<fuse_histogram>(node, bins, first);
}

} // namespace clcoll::detail::graph
