// Functions of single elements. On the host each is a map, and the device does the rest of the operation.

#include "api/compiled_call.hpp"
#include "api/host_rows.hpp"
#include "exec/arrays.hpp"
#include "exec/rows.hpp"

#include <clcoll/detail/core/drop_in.hpp>

#include <algorithm>

namespace clcoll::detail::api {
namespace {

using exec::Row;
using exec::RowView;

constexpr std::int64_t least_threaded_length = 1 << 14;

/// `arguments` holds the fibers of all, side by side.
HostRows map_chunk(const CompiledFunction& f, const NodePtr& arguments) {
    std::vector<HostRows> inputs;
    for (std::size_t first_fiber = 0; const HostLayout& layout : f.code.arguments) {
        inputs.emplace_back(layout, make_pick(arguments, first_fiber, layout.types.size()));
        first_fiber += layout.types.size();
    }
    HostRows results(f.code.result, inputs[0].size());
    const auto map_part = [&](std::int64_t first, std::int64_t last) {
        SmallVector<void*> pointers(inputs.size());
        for (std::int64_t i = first; i < last; ++i) {
            for (std::size_t k = 0; k < inputs.size(); ++k) pointers[k] = inputs[k][i];
            f.code.thunk(f.closure, pointers.data(), results[i]);
        }
    };
    if (results.size() >= least_threaded_length && f.call().is_pure()) {
        in_parts(results.size(), map_part);
    } else {
        map_part(0, results.size());
    }
    return results;
}

NodePtr map_on_host(const CompiledFunction& f, NodePtr arguments) {
    const ScopedContext use(context_of(arguments));
    if (arguments->is_scalar) return map_chunk(f, arguments).to_scalar();
    arguments = sliceable(std::move(arguments));
    const std::int64_t n = size_of(arguments);
    if (n <= host_chunk) return map_chunk(f, arguments).to_array();
    Row zero;
    for (const Type type : f.code.result.types) zero.push_back({0, 0, type});
    NodePtr results = store(make_fill(make_indices("map", n), make_constant(as_span(zero))));
    for (std::int64_t first = 0; first < n; first += host_chunk)
        assign_part(results, first, map_chunk(f, make_slice(arguments, first, first + host_chunk, 1)).to_array());
    return results;
}

NodePtr zipped(NodePtr a, NodePtr b) {
    std::array both{std::move(a), std::move(b)};
    return make_map(both, nullptr);
}

/// A function that the library writes, for fibers that hold what a user's function gave.
template <std::invocable<const Value*, Value*> F>
Callback own_callback(const F& f) {
    static LambdaSite site;
    return {site, Body(f)};
}

/// The input's fibers after the verdict of `test`.
NodePtr with_verdicts(const CompiledFunction& test, NodePtr input) {
    input = sliceable(std::move(input));
    return zipped(map_on_host(test, input), input);
}

NodePtr without_verdicts(NodePtr input) { return make_pick(input, 1, input->types.size() - 1); }

constexpr auto first_fiber = [](const Value* in, Value* out) { *out = *in; };

NodePtr filter_by(NodePtr input, const Callback& keep) {
    FunctionPtr predicate = trace_function(keep.site, as_span(input->types), 1, keep.body);
    return make_filter(std::move(input), std::move(predicate));
}

} // namespace

NodePtr map(std::span<NodePtr> inputs, const Callback& f, std::size_t result_count) {
    const auto on_device = [&] {
        FunctionPtr function = trace_over(f.site, inputs, result_count, f.body);
        if (!may_run_twice(f)) return make_map(inputs, std::move(function));
        graph::NodeList copies(inputs.begin(), inputs.end());
        return make_map(as_span(copies), std::move(function));
    };
    const auto placed = std::ranges::find_if(inputs, [](const NodePtr& input) { return input->engine != nullptr; });
    return on_device_or_host(f, placed != inputs.end() ? *placed : inputs[0], on_device,
                             [&] { return map_on_host(*f.compiled, make_map(inputs, nullptr)); });
}

NodePtr map_last_use(NodePtr input, const std::function<NodePtr()>& hand_on, const Callback& f,
                     std::size_t result_count) {
    if (f.compiled != nullptr && (may_run_twice(f) || !f.compiled->call().refusal(context_of(input)).empty()))
        return map({&input, 1}, f, result_count);
    FunctionPtr function = trace_function(f.site, as_span(input->types), result_count, f.body);
    input = hand_on();
    return make_map({&input, 1}, std::move(function));
}

NodePtr filter(NodePtr input, const Callback& keep) {
    return on_device_or_host(
        keep, input, [&] { return filter_by(input, keep); },
        [&] {
            return store(without_verdicts(filter_by(with_verdicts(*keep.compiled, input), own_callback(first_fiber))));
        });
}

std::int64_t first_passing(const NodePtr& input, const Callback& test) {
    if (test.compiled != nullptr && test.compiled->call().binding().recipe->may_not_end) {
        note_host_only("it has a loop that might not end for an element past the one that is searched for");
        throw DropInAttempt::StaysOnHost{};
    }
    const std::int64_t n = size_of(input);
    try {
        std::array arguments{input};
        const NodePtr positions = exec::map_rows(nullptr, {make_indexed(map(arguments, test, 1))}, 1, [n](RowView x) {
            return Row{exec::calc.select(x[0], x[1], known(n))};
        });
        return exec::read_number(reduce(positions, Reduction::min, std::array{Type::i64}));
    } catch (const EvaluationError&) {
        // The element that failed may lie past the first that passes, where a loop never gets.
        throw DropInAttempt::StaysOnHost{};
    }
}

NodePtr generate(const Extents& extents, const Callback& element, std::size_t result_count, const NodePtr& like) {
    const auto copy_coordinates = [&](const Value* in, Value* out) { std::copy_n(in, extents.size(), out); };
    return on_device_or_host(
        element, like, [&] { return detail::generate(extents, element, result_count, like); },
        [&] {
            return map_on_host(*element.compiled,
                               detail::generate(extents, own_callback(copy_coordinates), extents.size(), like));
        });
}

std::pair<NodePtr, NodePtr> partition(NodePtr input, const Callback& test) {
    std::pair<NodePtr, NodePtr> sides;
    const auto on_host = [&] {
        sides = detail::partition(with_verdicts(*test.compiled, input), own_callback(first_fiber));
        sides.second = store(without_verdicts(sides.second));
        return store(without_verdicts(sides.first));
    };
    NodePtr passed =
        on_device_or_host(test, input, [&] { return (sides = detail::partition(input, test)).first; }, on_host);
    return {std::move(passed), std::move(sides.second)};
}

NodePtr unique(NodePtr input, const Callback& are_equal) {
    const auto on_host = [&] {
        input = store(sliceable(input));
        if (size_of(input) == 0) return input;
        const NodePtr rest = make_drop(input, 1);
        const NodePtr repeats = map_on_host(*are_equal.compiled, zipped(make_slice(input, 0, -1, 1), rest));
        const auto is_new = [](const Value* in, Value* out) { *out = exec::calc.unary(Op::logical_not, *in); };
        return store(
            make_concat(make_take(input, 1), without_verdicts(filter_by(zipped(repeats, rest), own_callback(is_new)))));
    };
    return on_device_or_host(are_equal, input, [&] { return detail::unique(input, are_equal); }, on_host);
}

NodePtr flat_map(NodePtr input, const Callback& count, const Callback& element, std::size_t result_count) {
    const auto stays_on_device = [&](const Callback& f) {
        return f.compiled == nullptr || (!may_run_twice(f) && f.compiled->call().refusal(context_of(input)).empty());
    };
    if (stays_on_device(count) && stays_on_device(element))
        return detail::flat_map(std::move(input), count, element, result_count);
    input = sliceable(std::move(input));
    const std::size_t width = input->types.size();
    const auto drop_count = [width](const Value* in, Value* out) { std::copy_n(in + 1, width + 1, out); };
    std::array arguments{input};
    const NodePtr counted = zipped(map(arguments, count, 1), input);
    NodePtr pairs = detail::flat_map(counted, own_callback(first_fiber), own_callback(drop_count), width + 1);
    return store(map({&pairs, 1}, element, result_count));
}

} // namespace clcoll::detail::api
