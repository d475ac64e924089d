// The tracer's loops, and its accesses to arrays.

#include "trace/tracer.hpp"

#include <algorithm>

namespace clcoll::detail::tracing {
namespace {

/// Where an element keeps the number of its place, plus one.
constexpr unsigned place_shift = 32;

} // namespace

void Tracer::loop(const Value* trips, std::span<Value> state, const Body* test, Body step) {
    Loop loop;
    loop.level = scope_->level;
    loop.trips = trips != nullptr ? node_of(*trips, trips->type) : graph_.nothing();
    IdList leaves{graph_.add({Op::counter, trips != nullptr ? trips->type : Type::u64, loop.level, {}})};
    for (const Value& value : state) {
        leaves.push_back(graph_.add({Op::state, value.type, loop.level, {0, static_cast<Id>(loop.start.size()), 0}}));
        loop.start.push_back(node_of(value, value.type));
    }
    const auto level = static_cast<std::uint16_t>(loop.level + 1);
    loop_depth_ = std::max(loop_depth_, level);
    scope_->has_loop = scope_->needs_second_run = true;

    // The parameters are made inside each run, so that they belong to it and cannot be kept.
    const auto region = [&](Body body, std::size_t result_count) {
        const auto with_params = [&](const Value* /*params*/, Value* results) {
            SmallVector<Value> params;
            for (const Id leaf : leaves) params.push_back(value_of(leaf));
            body(params.data(), results);
        };
        return nested_scope(Body(with_params), level, result_count);
    };
    loop.test = test != nullptr ? region(*test, 1) : Region{{}, {graph_.literal(true)}};
    loop.step = region(step, state.size());

    // Among statements a loop is one too, so that it runs once however many branches use its result.
    const Id id = add_loop(graph_, loop);
    IdList results;
    for (const Value& value : state) {
        const Node result{Op::result, value.type, 0, {id, static_cast<Id>(results.size()), 0}};
        results.push_back(stores_ != nullptr ? new_variable(value.type) : graph_.add(result));
    }
    if (stores_ != nullptr)
        scope_->statements.push_back(graph_.add({Op::run, Type::none, 0, {id, graph_.list(as_span(results)), 0}}));
    std::ranges::transform(results, state.begin(), [this](Id result) { return value_of(result); });
}

void Tracer::call(const Function& function, std::span<const std::uint64_t> constants,
                  std::span<const std::shared_ptr<const void>> captures, const Value* arguments, Value* results) {
    const std::uint16_t level = scope_->level;
    loop_depth_ = std::max(loop_depth_, static_cast<std::uint16_t>(level + function.loop_depth));
    rounds_each_operation_ = rounds_each_operation_ || function.rounds_each_operation;
    SmallVector<Id, 64> ids(function.nodes.size(), boost::container::default_init);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        Node node = function.nodes[i].renamed(ids.data());
        if (node.has_level()) node.tag = static_cast<std::uint16_t>(node.tag + level);
        if (node.op == Op::lookup) node.words[1] = capture_slot(captures[node.slot()]);
        // An operator that converts its element at once may be given a total in its place, which must not be cut down.
        const Node& source = node.op == Op::convert ? function.nodes[function.nodes[i].words[0]] : node;
        ids[i] = source.op == Op::param    ? node_of(arguments[source.slot()], node.type)
                 : node.op == Op::constant ? node_of({constants[node.bits()], 0, node.type}, node.type)
                                           : graph_.add(node);
    }
    for (const Id result : function.results) *results++ = value_of(ids[result]);
}

Value Tracer::checked(Value ok, Value value, Failure failure, std::span<const Value> numbers) {
    std::array<Id, 3> ids{no_id, no_id, no_id};
    std::ranges::transform(numbers, ids.begin(), [this](Value number) { return node_of(number, Type::i64); });
    const Id condition = node_of(ok, Type::boolean);
    return value_of(graph_.checked(condition, node_of(value, value.type), failure, ids[0], ids[1], ids[2]));
}

Id Tracer::new_variable(Type type) {
    if (!is_replaying()) return record(graph_.variable(type));
    const Id id = replay();
    if (id >= graph_.size() || graph_[id].op != Op::variable || graph_.type(id) != type) throw_side_effects();
    return id;
}

Id Tracer::capture_slot(const std::shared_ptr<const void>& source) {
    // A view or scalar made inside the lambda is a new object on each run.
    if (is_replaying()) {
        const Id slot = replay();
        if (slot >= captures_.size()) throw_side_effects();
        return slot;
    }
    auto found = std::ranges::find(captures_, source);
    if (found == captures_.end()) found = captures_.insert(found, source);
    return record(static_cast<Id>(found - captures_.begin()));
}

const Target* Tracer::watched_target(const Place& place) const {
    const Target* target = stores_ != nullptr ? stores_->find(place.array) : nullptr;
    return target != nullptr && target->is_watched ? target : nullptr;
}

Id Tracer::read_fiber(const Place& place, Id position, Type type) {
    const Target* target = watched_target(place);
    if (target == nullptr) {
        const Op op = position != no_id ? Op::lookup : Op::captured;
        const Id slot = capture_slot(place.source);
        return graph_.add(
            {op, type, place.trust, {position != no_id ? position : 0, slot, static_cast<Id>(place.fiber)}});
    }
    const auto output = static_cast<std::uint16_t>((target->first_output + place.fiber) | place.trust);
    // The result of `++a[i]` is what it stored.
    const Node last = scope_->statements.empty() ? Node{} : graph_[scope_->statements.back()];
    if (last.op == Op::store && last.tag == output && last.words[0] == position) return last.words[1];
    const Id variable = new_variable(type);
    scope_->statements.push_back(graph_.add({Op::fetch, Type::none, output, {variable, position, 0}}));
    return variable;
}

void Tracer::read(const Capture& capture, const Value* index, std::span<const Type> types, Value* results) {
    const Id position = index != nullptr ? node_of(*index, Type::i64) : no_id;
    const std::uint16_t trust = capture.is_trusted ? trusted_bit : 0;
    Place place{capture.source, capture.array, position, 0, types.size(), trust, capture.is_writable};
    for (const Type type : types) {
        if (stores_ != nullptr && (capture.is_writable || capture.is_reference)) {
            if (watched_target(place) == nullptr) place.first_read = read_fiber(place, position, type);
            places_.push_back(place);
            *results++ = {std::uint64_t{places_.size()} << place_shift, scope_->serial, type};
        } else {
            *results++ = value_of(read_fiber(place, position, type));
        }
        ++place.fiber;
    }
}

const Place& Tracer::place_of(Value element) const { return places_.at((element.bits >> place_shift) - 1); }

// The index was traced together with the element, and is seen from here in the same way.
Value Tracer::read_place(Value element) {
    if (element.bits >> place_shift == 0) return {element.bits, element.trace, element.type};
    const Place& place = place_of(element);
    if (watched_target(place) == nullptr) return {place.first_read, element.trace, element.type};
    return value_of(read_fiber(place, node_of({place.index, element.trace, Type::i64}, Type::i64), element.type));
}

Value Tracer::write(Op op, Value element, Value value) {
    if (element.trace == 0 || element.bits >> place_shift == 0 || !place_of(element).is_writable) {
        throw_trace_error(
            "only an element of a CLArray can be stored into, and the array must be captured by reference "
            "and be neither const nor a part named by `auto& [x, y]`; write parallel_for(n, [&](auto i) { a[i] = ...; "
            "})");
    }
    const Place& place = place_of(element);
    const Id position = node_of({place.index, element.trace, Type::i64}, Type::i64);
    const Id operand = node_of(value, element.type);
    const std::uint16_t output = stores_->output_of(place);
    if (op == Op::store) {
        scope_->statements.push_back(graph_.add({op, Type::none, output, {position, operand, 0}}));
        return value;
    }
    const Id old = new_variable(element.type);
    scope_->statements.push_back(graph_.add({op, Type::none, output, {old, position, operand}}));
    return value_of(old);
}

} // namespace clcoll::detail::tracing
