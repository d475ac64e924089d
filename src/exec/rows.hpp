#pragma once
// The algorithms' own lambdas. A row is an element's fibers as traced values, so one function serves every type.

#include "graph/algorithm_sinks.hpp"
#include "ir/failure.hpp"
#include "trace/calculator.hpp"

#include <clcoll/detail/core/algorithms.hpp>

#include <functional>
#include <initializer_list>
#include <span>

namespace clcoll::detail::exec {

using Row = SmallVector<Value>;
using RowView = std::span<const Value>;
using RowFunction = std::function<Row(RowView)>;

using tracing::calc;

Row joined(std::initializer_list<RowView> parts);
/// Calls a user's function, with paths of its own.
Row invoke(const Callback& callback, std::initializer_list<RowView> arguments, std::size_t result_count);
/// Here and below, the index is not checked. It must be valid even if an input has failed.
Row read_row(const NodePtr& table, Value index);
/// The row before `index`, or the first.
Row read_previous(const NodePtr& table, Value index);
Row read_scalar_row(const NodePtr& scalar);
/// The collection must not be filtered.
Value traced_length(const NodePtr& collection);
/// `value` where `ok` holds or the context does not check; elsewhere zero, and a failure with these numbers.
Value require(const graph::Node& context, Value ok, Value value, ir::Failure failure,
              std::initializer_list<Value> numbers);

// For bodies that store.
Row read_target(const NodePtr& array, Value index);
void store_row(NodePtr& array, Value index, RowView row, Op op = Op::store);

// `site` is that of the user's function which `f` calls, or null if it calls none.

FunctionPtr trace_rows(LambdaSite* site, std::span<const Type> params, std::size_t result_count, const RowFunction& f);
/// A user's function of two elements with these fibers.
FunctionPtr trace_on_two(const Callback& callback, std::span<const Type> first, std::span<const Type> second,
                         std::size_t result_count);
/// The function, with its captures ready to be read from each position of `over`.
graph::Closure close_over(FunctionPtr function, const graph::Node& over);
/// A view of `f` on the inputs' fibers, side by side.
NodePtr map_rows(LambdaSite* site, std::initializer_list<NodePtr> inputs, std::size_t result_count,
                 const RowFunction& f);
/// A view of the elements that pass.
NodePtr filter_rows(NodePtr input, const std::function<Value(RowView)>& test);
/// The inputs' fibers, side by side.
NodePtr zip_rows(std::initializer_list<NodePtr> inputs);
/// The fibers from `first` on.
NodePtr fibers_from(const NodePtr& input, std::size_t first);
/// A view of `f` on each position below `length`.
NodePtr map_positions(LambdaSite* site, const graph::Node& context, graph::Length length, std::size_t result_count,
                      const std::function<Row(Value)>& f);
NodePtr gather_rows(const NodePtr& table, NodePtr positions);

/// `f(length)`, computed where the length is known. `f` must not decrease.
graph::Length map_length(const graph::Length& length, const std::function<Value(Value)>& f);

} // namespace clcoll::detail::exec
