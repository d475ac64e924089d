#include "ops/scans/scanning.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/execute.hpp"
#include "exec/statements.hpp"
#include "exec/store.hpp"
#include "skeletons/scan/scan.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::ops {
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

Accumulator::Accumulator(const Combiner* op, std::span<const Type> types, graph::Counter counter, Type counter_type)
    : op_(op), counter_(counter) {
    if (counter != graph::Counter::none) identity_.push_back({0, 0, counter_type});
    if (!has_identity()) identity_.push_back(known(false));
    first_value_ = identity_.size();
    for (std::size_t k = 0; k < types.size(); ++k) {
        const Op join = op != nullptr && op->is_built_in() ? op->joins[k] : Op::add;
        identity_.push_back({ir::identity_bits(join, types[k]), 0, types[k]});
    }
}

Row Accumulator::of(RowView element, std::optional<Value> counter) const {
    Row row;
    if (counter_ != graph::Counter::none)
        row.push_back(calc.convert(identity_[0].type, counter.value_or(calc.number(identity_[0].type, 1))));
    if (!has_identity()) row.push_back(calc.literal(true));
    return joined({as_span(row), element});
}

Row Accumulator::empty(Value counter) const {
    Row row;
    for (const Value& value : identity_) row.push_back(baked(value));
    row[0] = calc.convert(row[0].type, counter);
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
    return counter_ == graph::Counter::segments ? calc.convert(Type::boolean, counter(accumulator))
                                                : calc.literal(false);
}

Value Accumulator::continues(RowView a, RowView b) const {
    return calc.binary(Op::bit_and, holds(a), calc.unary(Op::logical_not, restarts(b)));
}

graph::Accumulation Accumulator::traced(const graph::Node& over, bool shows_each_total) const {
    const graph::TypeList types = value_types();
    graph::TracedOperator op{SmallVector<Op>(types.size(), Op::add)};
    if (op_ != nullptr) op = op_->traced(as_span(types), over);
    return {counter_, std::move(op), types.size(), shows_each_total};
}

NodePtr scan_to_array(NodePtr input, const Accumulator& accumulator, std::size_t result_count,
                      const std::function<Row(const Scanned&)>& emit, LambdaSite* site, array::FiberList outputs) {
    input = sized_to_fit(within_limits(input), graph::element_bytes(*input));
    const graph::TypeList params = emit_params(*input, accumulator.width());
    const graph::Closure closure =
        close_over(trace_rows(site, as_span(params), result_count,
                              [&](RowView all) { return emit(unpack(all, accumulator.width())); }),
                   *input);
    const graph::Accumulation accumulation = accumulator.traced(*input, true);
    const graph::Stage stage = graph::plan_scan(*input, accumulation, closure, {});
    const BoundStage bound(*input, stage);
    if (outputs.empty()) return array_of(*input, execute(bound), input->length);
    const auto given = [&](std::size_t k) { return k < outputs.size() ? outputs[k] : nullptr; };
    return array_of(*input, launch(*input->engine, bound.job(), given).outputs, input->length);
}

void scan_with_stores(NodePtr input, const Accumulator& accumulator, const std::function<void(const Scanned&)>& emit,
                      LambdaSite* site, bool shows_each_total) {
    input = within_limits(std::move(input));
    const graph::TypeList params = emit_params(*input, accumulator.width());
    const auto body = [&](const Value* in, Value* /*out*/) { emit(unpack({in, params.size()}, accumulator.width())); };
    Statements statements(site, as_span(params), Body(body));
    const graph::Closure closure = statements.close(input->length.bound);
    const graph::Accumulation accumulation = accumulator.traced(*input, shows_each_total);
    const Statements::Targets targets = statements.own_targets();
    const graph::Stage stage = graph::plan_scan(*input, accumulation, closure, as_span(targets.arrays));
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

} // namespace clcoll::detail::ops
