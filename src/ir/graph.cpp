#include "ir/graph.hpp"

#include <bit>

namespace clcoll::detail::ir {

namespace {

/// Needs no computing. A parameter or capture is not among them, since fusion may put anything in its place.
constexpr bool is_same_in_any_scope(Op op) {
    return arity(op) == 0 && op != Op::param && op != Op::captured && op != Op::variable;
}

} // namespace

void Graph::clear() {
    nodes_.clear();
    if (++generation_ == 0) {
        buckets_.assign(buckets_.size(), {});
        generation_ = 1;
    }
}

Id Graph::add(Node node) {
    const auto [first, second, third] = node.words;
    if (node.op == Op::convert && type(first) == node.type) return first;
    if (node.op == Op::convert && node.type == Type::bf16 && is_integer(type(first)) && byte_size(type(first)) >= 4)
        return convert(Type::bf16, convert(Type::f32, rounded_to_odd(first)));
    const bool computes =
        kind_of(node.op) != OpKind::structure && !is_atomic(node.op) && node.op != Op::min && node.op != Op::max;
    if (computes && is_short_float(type(first))) return in_floats(node);
    if (node.op == Op::outer && is_same_in_any_scope(nodes_[first].op)) return first;
    if (node.op == Op::select || node.op == Op::branch) {
        if (second == third || is_literal(first, 1)) return second;
        if (is_literal(first, 0)) return third;
        if (node.type == Type::boolean && is_literal(second, 1) && is_literal(third, 0)) return first;
    }
    return intern(node);
}

Id Graph::in_floats(Node node) {
    const Type result = node.type;
    for (Id& operand : node.operands()) {
        if (is_short_float(type(operand))) operand = convert(Type::f32, operand);
    }
    if (is_short_float(result)) node.type = Type::f32;
    return convert(result, intern(node));
}

Id Graph::rounded_to_odd(Id integer) {
    const Type own = type(integer);
    const Id size = unary(Op::fabs, convert(Type::f32, integer));
    Id dropped = literal(own, 0);
    for (const IntegerCut cut : integer_cuts) {
        dropped = select(binary(Op::greater_equal, size, literal(cut.from)), literal(own, cut.dropped), dropped);
        if (byte_size(own) == 4) break;
    }
    const Id carried = binary(Op::add, binary(Op::bit_and, integer, dropped), dropped);
    return binary(Op::bit_and, binary(Op::bit_or, integer, carried), unary(Op::bit_not, dropped));
}

Id Graph::constant(Type type, std::uint64_t bits) {
    nodes_.push_back(known_node(Op::constant, type, bits));
    return static_cast<Id>(nodes_.size() - 1);
}

Id Graph::variable(Type type) {
    const auto id = static_cast<Id>(nodes_.size());
    nodes_.push_back({Op::variable, type, 0, {0, id, 0}});
    return id;
}

void Graph::join_variables(Id a, Id b) { nodes_[name_of(b)].words[1] = name_of(a); }

Id Graph::name_of(Id variable) const {
    while (nodes_[variable].slot() != variable) variable = nodes_[variable].slot();
    return variable;
}

void Graph::settle_variables() {
    for (Id id = 0; id < nodes_.size(); ++id) {
        if (nodes_[id].op == Op::variable) nodes_[id].words[1] = name_of(id);
    }
}

Id Graph::list(std::span<const Id> items) {
    Id rest = nothing();
    for (std::size_t k = items.size(); k-- > 0;) rest = intern({Op::link, Type::none, 0, {items[k], rest, 0}});
    return rest;
}

Id Graph::failure(Type type, Failure kind, Id a, Id b, Id c) {
    const auto wide = [this](Id id) { return id != no_id ? convert(Type::i64, id) : literal(std::int64_t{0}); };
    return intern({Op::fail, type, static_cast<std::uint16_t>(kind), {wide(a), wide(b), wide(c)}});
}

Id Graph::checked(Id ok, Id value, Failure kind, Id a, Id b, Id c) {
    return branch(ok, value, failure(type(value), kind, a, b, c));
}

Id Graph::is_in_range(Id index, Id size) {
    return binary(Op::less, convert(Type::u64, index), convert(Type::u64, size));
}

Id Graph::checked_index(Id index, Id size, Id value) {
    return checked(is_in_range(index, size), value, Failure::bad_index, index, size);
}

inline Graph::Bucket& Graph::find(Node node) {
    struct Halves {
        std::uint64_t low, high;
        bool operator==(const Halves&) const = default;
    };
    const auto halves = std::bit_cast<Halves>(node);
    const std::uint64_t hash = (halves.low * 0x9e3779b97f4a7c15U + halves.high) * 0xd6e8feb86659fd93U;
    const std::size_t mask = buckets_.size() - 1;
    for (std::size_t at = hash >> static_cast<unsigned>(std::countl_zero(mask));; at = (at + 1) & mask) {
        Bucket& bucket = buckets_[at];
        if (bucket.generation != generation_ || std::bit_cast<Halves>(nodes_[bucket.id]) == halves) return bucket;
    }
}

Id Graph::intern(Node node) {
    while (nodes_.size() * 2 >= buckets_.size()) grow();
    Bucket& bucket = find(node);
    if (bucket.generation != generation_) {
        bucket = {generation_, static_cast<Id>(nodes_.size())};
        nodes_.push_back(node);
    }
    return bucket.id;
}

void Graph::grow() {
    buckets_.assign(buckets_.size() * 2, {});
    for (Id id = 0; id < nodes_.size(); ++id) {
        if (nodes_[id].op != Op::constant && nodes_[id].op != Op::variable) find(nodes_[id]) = {generation_, id};
    }
}

void Graph::extract(std::span<const std::span<Id>> roots, NodeList& out) {
    const std::size_t size = nodes_.size();
    renumbered_.assign(size, no_id);
    const Node* const nodes = nodes_.data();
    Id* const renumbered = renumbered_.data();
    for (const std::span<Id> list : roots) {
        for (const Id root : list) renumbered[root] = 0;
    }
    std::size_t live = 0;
    for (std::size_t id = size; id-- > 0;) {
        if (renumbered[id] == no_id) continue;
        ++live;
        const Node& node = nodes[id];
        if (arity(node.op) > 0) renumbered[node.words[0]] = 0;
        if (arity(node.op) > 1) renumbered[node.words[1]] = 0;
        if (arity(node.op) > 2) renumbered[node.words[2]] = 0;
    }
    out.resize(live, boost::container::default_init);
    Node* const copies = out.data();
    Id next = 0;
    for (std::size_t id = 0; id < size; ++id) {
        if (renumbered[id] == no_id) continue;
        copies[next] = nodes[id].renamed(renumbered);
        renumbered[id] = next++;
    }
    for (const std::span<Id> list : roots) {
        for (Id& root : list) root = renumbered[root];
    }
}

} // namespace clcoll::detail::ir
