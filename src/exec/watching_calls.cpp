#include "exec/watching_calls.hpp"

#include "exec/watching.hpp"
#include "report/recorder.hpp"

namespace clcoll::detail::exec {
namespace {

/// The fibers of `calls` are whether there is one, and then its two operands.
void watch_calls(const Callback& callback, std::span<const Type> types, std::size_t result_count,
                 const std::function<NodePtr()>& calls) {
    if (!report::is_open()) return;
    const FunctionPtr function = trace_on_two(callback, types, result_count);
    if (!function->watches) return;
    watch_map(*function->watches, [&] {
        return map_rows(&callback.site, {calls()}, 1, [&](RowView call) {
            if (decide(call[0])) invoke(callback, {call.subspan(1)}, result_count);
            return Row{call[0]};
        });
    });
}

} // namespace

void watch_operator(const Accumulator& accumulator, const NodePtr& init, const std::function<NodePtr()>& accumulators) {
    if (accumulator.is_sum()) return;
    const plan::TypeList types = accumulator.value_types();
    const auto call_at = [&](const Scanned& at) {
        const bool follows = decide(accumulator.continues(at.before, at.own));
        Row left = joined({accumulator.value(at.before)});
        if (init) left = read_scalar_row(init);
        if (init && follows) left = accumulator.after(as_span(left), at.before);
        const Value is_called = follows || init ? accumulator.holds(at.own) : calc.literal(false);
        return joined({{&is_called, 1}, as_span(left), accumulator.value(at.own)});
    };
    watch_calls(accumulator.op().apply, as_span(types), types.size(), [&] {
        return scan_to_array(accumulators(), accumulator, 1 + 2 * types.size(), call_at, accumulator.site());
    });
}

void watch_operator(const Operator& op, const NodePtr& init, const NodePtr& elements) {
    const Accumulator accumulator(&op, as_span(elements->types));
    watch_operator(accumulator, init, [&] {
        return map_rows(nullptr, {elements}, accumulator.width(), [&](RowView x) { return accumulator.of(x); });
    });
}

void watch_comparator(const Order& order, std::span<const Type> types, const std::function<NodePtr()>& sorted) {
    if (!order.precedes) return;
    watch_calls(*order.precedes, types, 1, [&] {
        const NodePtr elements = sorted();
        return map_rows(nullptr, {make_indexed(elements)}, 1 + 2 * types.size(), [&](RowView in) {
            const Value is_called = calc.convert(Type::boolean, in.back());
            const Row previous = read_previous(elements, in.back());
            return joined({{&is_called, 1}, as_span(previous), in.first(types.size())});
        });
    });
}

} // namespace clcoll::detail::exec
