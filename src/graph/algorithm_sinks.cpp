#include "graph/algorithm_sinks.hpp"

#include "graph/fuser.hpp"
#include "ir/scratch.hpp"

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
    AlgorithmSink(const Node& node, ir::Sink sink) {
        fuser->start(has_checks(node));
        row = fuser->row_of(node);
        kernel.sink = sink;
        kernel.length = fuser->length_of(node);
        stage_.bound = node.length.bound;
    }

    enum class Which : std::uint8_t { first, second, third };

    /// One of the structs of values that a skeleton passes to the stage's functions.
    IdList params(Which which) {
        IdList ids;
        for (const Id value : kernel.values) {
            const Id slot = 2 * static_cast<Id>(ids.size()) + (which == Which::second ? 1 : 0);
            ids.push_back(graph.add({Op::param, graph.type(value), which == Which::third, {0, slot, 0}}));
        }
        return ids;
    }

    Id position() { return graph.leaf(Op::index, Type::i64); }

    Id if_present(Id value, Id otherwise) {
        return row.presence == ir::no_id ? value : graph.branch(row.presence, value, otherwise);
    }

    void add_field(Id value, std::uint64_t identity_bits) {
        kernel.fold.identity.push_back(graph.literal(graph.type(value), identity_bits));
        kernel.values.push_back(if_present(value, kernel.fold.identity.back()));
    }

    /// Adds the monoid's fields, which start at `first_fiber` of the row. Earlier fields keep their left operand.
    void add_monoid(const Monoid& monoid, std::size_t first_fiber) {
        const auto earlier = static_cast<std::ptrdiff_t>(kernel.values.size());
        for (std::size_t k = 0; k < monoid.identity.size(); ++k)
            add_field(row.values[first_fiber + k], monoid.identity[k].bits);
        const IdList a = params(Which::first);
        const IdList b = params(Which::second);
        IdList both(a.begin() + earlier, a.end());
        both.insert(both.end(), b.begin() + earlier, b.end());
        kernel.fold.combine = call(monoid.combine, both);
        kernel.fold.combine.insert(kernel.fold.combine.begin(), a.begin(), a.begin() + earlier);
        kernel.fold.is_sum = monoid.is_sum;
        kernel.fold.restarts = monoid.restarts;
        kernel.fold.commutes = monoid.commutes;
        kernel.fold.is_steady = monoid.is_steady;
    }

    IdList call(const Closure& closure, const IdList& arguments) {
        return fuser->call(*closure.function, as_span(arguments), as_span(closure.captures));
    }

    Stage finish() {
        fuser->finish(stage_);
        return std::move(stage_);
    }

private:
    Stage stage_;

public:
    ir::Scratch<Fuser> fuser;
    ir::Graph& graph = fuser->graph();
    ir::Kernel& kernel = stage_.kernel;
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

} // namespace

Type position_type(const Node& node) { return std::in_range<std::uint32_t>(node.length.bound) ? Type::u32 : Type::i64; }

Stage plan_scan(const Node& node, const Monoid& monoid, const Closure& emit, std::span<const NodePtr> targets) {
    AlgorithmSink sink(node, ir::Sink::scan);
    sink.add_monoid(monoid, 0);
    IdList arguments;
    for (const Which which : {Which::first, Which::second, Which::third}) {
        for (const Id id : sink.params(which)) arguments.push_back(id);
    }
    for (const Id id : as_span(sink.row.values).subspan(monoid.identity.size())) arguments.push_back(id);
    arguments.push_back(sink.position());
    sink.kernel.targets = sink.fuser->set_targets(targets);
    if (targets.empty()) {
        sink.kernel.fold.finish = sink.call(emit, arguments);
    } else {
        sink.kernel.statements = sink.call(emit, arguments)[0];
    }
    return sink.finish();
}

MergeSortPlan plan_merge_sort(const Node& node, const Closure& precedes, bool wants_positions) {
    const std::size_t fibers = node.types.size();
    std::vector<char> moves = fibers_read_by(*precedes.function, fibers);
    std::int64_t carried_bytes = 0;
    for (std::size_t k = 0; k < fibers; ++k) carried_bytes += moves[k] != 0 ? 0 : ir::byte_size(node.types[k]);
    const bool gives_positions = wants_positions || carried_bytes > max_carried_bytes;
    if (!gives_positions) moves.assign(fibers, 1);

    AlgorithmSink sink(node, ir::Sink::merge_sort);
    for (std::size_t k = 0; k < fibers; ++k) {
        if (moves[k] != 0) sink.kernel.values.push_back(sink.row.values[k]);
    }
    if (gives_positions) sink.kernel.values.push_back(sink.graph.convert(position_type(node), sink.position()));
    IdList arguments;
    for (const Which which : {Which::first, Which::second}) {
        const IdList moved = sink.params(which);
        for (std::size_t k = 0, next = 0; k < fibers; ++k)
            arguments.push_back(moves[k] != 0 ? moved[next++] : sink.graph.literal(node.types[k], 0));
    }
    sink.kernel.fold.combine = sink.call(precedes, arguments);
    const IdList sorted = sink.params(Which::first);
    sink.kernel.fold.finish = gives_positions ? IdList{sorted.back()} : sorted;
    return {sink.finish(), gives_positions};
}

Stage plan_key_table(const Node& node, std::size_t key_count, const Monoid& monoid) {
    AlgorithmSink sink(node, ir::Sink::key_table);
    sink.kernel.key_count = static_cast<Id>(key_count);
    sink.add_field(sink.graph.literal(true), 0);
    for (std::size_t k = 0; k < key_count; ++k) sink.add_field(sink.row.values[k], 0);
    sink.add_monoid(monoid, key_count);
    return sink.finish();
}

Stage plan_histogram(const Node& node, std::int64_t bins, std::int64_t first) {
    AlgorithmSink sink(node, ir::Sink::histogram);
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
    sink.kernel.values.push_back(
        sink.if_present(graph.branch(is_valid, graph.convert(Type::u32, found), if_invalid), none));
    sink.kernel.targets.push_back(Type::i64);
    return sink.finish();
}

} // namespace clcoll::detail::graph
