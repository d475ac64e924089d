#include "ops/scans/scanning.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/held_work.hpp"
#include "exec/statements.hpp"
#include "exec/store.hpp"
#include "skeletons/scan/scan.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::exec {
namespace {

graph::TypeList emit_params(const graph::Node& input, std::size_t width) {
    graph::TypeList params;
    for (int copy = 0; copy < 2; ++copy)
        params.insert(params.end(), input.types.begin(), input.types.begin() + static_cast<std::ptrdiff_t>(width));
    params.insert(params.end(), input.types.begin(), input.types.end());
    params.push_back(Type::i64);
    return params;
}

Scanned unpack(RowView params, std::size_t width) {
    return {params.first(width), params.subspan(width, width), params.subspan(2 * width, width),
            params.subspan(3 * width, params.size() - 3 * width - 1), params.back()};
}

} // namespace

Accumulator::Accumulator(const Combiner* op, std::span<const Type> types, Tally tally, Type tally_type)
    : op_(op), tally_(tally) {
    if (tally != Tally::none) identity_.push_back({0, 0, tally_type});
    if (!has_identity()) identity_.push_back(known(false));
    first_value_ = identity_.size();
    for (std::size_t k = 0; k < types.size(); ++k) {
        const Op join = op != nullptr && op->is_built_in() ? op->joins[k] : Op::add;
        identity_.push_back({ir::identity_bits(join, types[k]), 0, types[k]});
    }
}

Row Accumulator::of(RowView element, std::optional<Value> tally) const {
    Row row;
    if (tally_ != Tally::none)
        row.push_back(calc.convert(identity_[0].type, tally.value_or(calc.number(identity_[0].type, 1))));
    if (!has_identity()) row.push_back(calc.literal(true));
    return joined({as_span(row), element});
}

Row Accumulator::empty(Value tally) const {
    Row row;
    for (const Value& value : identity_) row.push_back(baked(value));
    row[0] = calc.convert(row[0].type, tally);
    return row;
}

Row Accumulator::apply(RowView a, RowView b) const {
    if (op_ != nullptr) return invoke(op_->apply, {a, b}, a.size());
    Row sums;
    for (std::size_t k = 0; k < a.size(); ++k) sums.push_back(calc.binary(Op::add, a[k], b[k]));
    return sums;
}

Row Accumulator::after(RowView init, RowView accumulator) const {
    return has_identity() || decide(holds(accumulator)) ? apply(init, value(accumulator)) : joined({init});
}

graph::TypeList Accumulator::value_types() const {
    graph::TypeList types;
    for (const Value& field : value(as_span(identity_))) types.push_back(field.type);
    return types;
}

Value Accumulator::restarts(RowView accumulator) const {
    return tally_ == Tally::segments ? calc.convert(Type::boolean, tally(accumulator)) : calc.literal(false);
}

Value Accumulator::continues(RowView a, RowView b) const {
    return calc.binary(Op::bit_and, holds(a), calc.unary(Op::logical_not, restarts(b)));
}

Row Accumulator::combine(RowView a, RowView b) const {
    Row result = joined({b});
    if (has_identity()) {
        const Row sums = apply(value(a), value(b));
        for (std::size_t k = first_value_; k < width(); ++k)
            result[k] = calc.select(restarts(b), b[k], sums[k - first_value_]);
    } else if (decide(continues(a, b))) {
        result = joined({a});
        if (decide(holds(b))) std::ranges::copy(apply(value(a), value(b)), &result[first_value_]);
    }
    if (tally_ != Tally::none)
        result[0] = calc.binary(tally(a).type == Type::boolean ? Op::bit_or : Op::add, tally(a), tally(b));
    return result;
}

graph::Monoid Accumulator::monoid(const graph::Node& over, bool shows_each_total) const {
    graph::TypeList params;
    for (std::size_t k = 0; k < 2 * width(); ++k) params.push_back(identity_[k % width()].type);
    FunctionPtr function = trace_rows(site(), as_span(params), width(), [this](RowView both) {
        return combine(both.first(width()), both.last(width()));
    });
    const graph::TypeList types = value_types();
    const bool restarts = tally_ == Tally::segments;
    const bool is_sum = op_ == nullptr || op_->is_sum(as_span(types));
    return {.identity = identity_,
            .combine = close_over(std::move(function), over),
            .commutes = !restarts && (op_ == nullptr || op_->commutes(as_span(types))),
            .is_sum = is_sum,
            .restarts = restarts,
            .is_steady = shows_each_total && is_sum && std::ranges::any_of(types, ir::is_float)};
}

NodePtr scan_to_array(NodePtr input, const Accumulator& accumulator, std::size_t result_count,
                      const std::function<Row(const Scanned&)>& emit, LambdaSite* site, array::FiberList outputs) {
    input = sized_to_fit(within_limits(input), graph::element_bytes(*input));
    const graph::TypeList params = emit_params(*input, accumulator.width());
    const graph::Closure closure =
        close_over(trace_rows(site, as_span(params), result_count,
                              [&](RowView all) { return emit(unpack(all, accumulator.width())); }),
                   *input);
    const graph::Monoid monoid = accumulator.monoid(*input, true);
    const graph::Stage stage = graph::plan_scan(*input, monoid, closure, {});
    const BoundStage bound(*input, stage);
    if (array::FiberList held = outputs.empty() ? hold_back(bound) : array::FiberList(); !held.empty())
        return array_of(*input, std::move(held), input->length);
    for (std::size_t k = outputs.size(); k < result_count; ++k)
        outputs.push_back(array::make_fiber(*input->engine, stage.kernel.output_type(k), bound.bound()));
    skeletons::scan(*input->engine, bound.job(), as_span(outputs));
    return array_of(*input, std::move(outputs), input->length);
}

void scan_with_stores(NodePtr input, const Accumulator& accumulator, const std::function<void(const Scanned&)>& emit,
                      LambdaSite* site, bool shows_each_total) {
    input = within_limits(std::move(input));
    const graph::TypeList params = emit_params(*input, accumulator.width());
    const auto body = [&](const Value* in, Value* /*out*/) { emit(unpack({in, params.size()}, accumulator.width())); };
    Statements statements(site, as_span(params), Body(body));
    const graph::Closure closure = statements.close(input->length.bound);
    const graph::Monoid monoid = accumulator.monoid(*input, shows_each_total);
    const Statements::Targets targets = statements.own_targets();
    const graph::Stage stage = graph::plan_scan(*input, monoid, closure, as_span(targets.arrays));
    const BoundStage bound(*input, stage);
    skeletons::scan(*input->engine, bound.job(), as_span(targets.fibers));
}

Value lost_in_adding(Value total, Value term, Value sum) {
    const Value lost = calc.binary(Op::subtract, term, calc.binary(Op::subtract, sum, total));
    const Value is_kept = calc.binary(Op::bit_and, calc.binary(Op::equal, calc.binary(Op::add, sum, lost), sum),
                                      calc.convert(Type::boolean, lost));
    return calc.select(is_kept, lost, calc.number(sum.type, -0.0));
}

Value is_last(const NodePtr& input, Value position) {
    return calc.binary(Op::equal, calc.binary(Op::add, position, 1), traced_length(input));
}

} // namespace clcoll::detail::exec
