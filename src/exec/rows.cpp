#include "exec/rows.hpp"

#include "exec/captures.hpp"
#include "graph/build.hpp"
#include "graph/fuser.hpp"
#include "trace/tracer.hpp"

#include <algorithm>

namespace clcoll::detail::exec {

Row joined(std::initializer_list<RowView> parts) {
    Row row;
    for (const RowView part : parts) row.insert(row.end(), part.begin(), part.end());
    return row;
}

Row invoke(const Callback& callback, std::initializer_list<RowView> arguments, std::size_t result_count) {
    const Row params = joined(arguments);
    Row results(result_count);
    trace_scope(as_span(results),
                Body([&](const Value* /*params*/, Value* out) { callback.body(params.data(), out); }));
    return results;
}

Row read_row(const NodePtr& table, Value index) {
    Row row(table->types.size());
    read_in_trace(table, {.is_trusted = true}, &index, row.data());
    return row;
}

Row read_previous(const NodePtr& table, Value index) {
    return read_row(table, calc.binary(Op::max, calc.binary(Op::subtract, index, 1), 0));
}

Row read_scalar_row(const NodePtr& scalar) {
    Row row(scalar->types.size());
    read_in_trace(scalar, {}, nullptr, row.data());
    return row;
}

Value traced_length(const NodePtr& collection) {
    return collection->length.count ? read_scalar_row(collection->length.count)[0] : known(collection->length.bound);
}

Value require(const graph::Node& context, Value ok, Value value, ir::Failure failure,
              std::initializer_list<Value> numbers) {
    return graph::has_checks(context) ? tracing::running_tracer().checked(ok, value, failure, numbers) : value;
}

Row read_target(const NodePtr& array, Value index) {
    Row row(array->types.size());
    read_in_trace(array, {&array, false, true}, &index, row.data());
    return row;
}

void store_row(NodePtr& array, Value index, RowView row, Op op) {
    Row element(array->types.size());
    read_in_trace(array, {&array, true, true}, &index, element.data());
    for (std::size_t k = 0; k < row.size(); ++k) update_element(op, element[k], row[k]);
}

FunctionPtr trace_rows(LambdaSite* site, std::span<const Type> params, std::size_t result_count, const RowFunction& f) {
    const auto body = [&](const Value* in, Value* out) { std::ranges::copy(f({in, params.size()}), out); };
    return trace_at(site, params, result_count, Body(body), nullptr);
}

FunctionPtr trace_on_two(const Callback& callback, std::span<const Type> first, std::span<const Type> second,
                         std::size_t result_count) {
    graph::TypeList params(first.begin(), first.end());
    params.insert(params.end(), second.begin(), second.end());
    return trace_function(callback.site, as_span(params), result_count, callback.body);
}

graph::Closure close_over(FunctionPtr function, const graph::Node& over) {
    graph::NodeList captures = bind_captures(*function, over.length.bound, over.engine);
    return {std::move(function), std::move(captures)};
}

NodePtr map_rows(LambdaSite* site, std::initializer_list<NodePtr> inputs, std::size_t result_count,
                 const RowFunction& f) {
    graph::NodeList nodes(inputs);
    graph::TypeList params;
    for (const NodePtr& input : inputs) params.insert(params.end(), input->types.begin(), input->types.end());
    return make_map(as_span(nodes), trace_rows(site, as_span(params), result_count, f));
}

NodePtr filter_rows(NodePtr input, const std::function<Value(RowView)>& test) {
    FunctionPtr passes = trace_rows(nullptr, as_span(input->types), 1, [&](RowView row) { return Row{test(row)}; });
    return make_filter(std::move(input), std::move(passes));
}

NodePtr zip_rows(std::initializer_list<NodePtr> inputs) {
    graph::NodeList nodes(inputs);
    return make_map(as_span(nodes), nullptr);
}

NodePtr fibers_from(const NodePtr& input, std::size_t first) {
    return make_pick(input, first, input->types.size() - first);
}

NodePtr map_positions(LambdaSite* site, const graph::Node& context, graph::Length length, std::size_t result_count,
                      const std::function<Row(Value)>& f) {
    return map_rows(site, {graph::indices(context.engine, std::move(length))}, result_count,
                    [&](RowView i) { return f(i[0]); });
}

NodePtr gather_rows(const NodePtr& table, NodePtr positions) {
    return map_rows(nullptr, {std::move(positions)}, table->types.size(),
                    [&](RowView i) { return read_row(table, i[0]); });
}

graph::Length map_length(const graph::Length& length, const std::function<Value(Value)>& f) {
    const TracerScope on_the_host(nullptr);
    graph::Length mapped{from_bits<std::int64_t>(f(known(length.bound)).bits), nullptr};
    if (length.count) mapped.count = map_rows(nullptr, {length.count}, 1, [&](RowView n) { return Row{f(n[0])}; });
    return mapped;
}

} // namespace clcoll::detail::exec
