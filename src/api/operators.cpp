// Reductions and scans with a compiled operator. On the host each is a plain loop.

#include "api/compiled_call.hpp"
#include "api/host_rows.hpp"
#include "exec/context.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "ops/scans/scans.hpp"
#include "ops/scans/windows.hpp"
#include "ops/sorts/ordering.hpp"

#include <clcoll/detail/core/drop_in.hpp>
#include <clcoll/detail/core/tables.hpp>

namespace clcoll::detail::api {
namespace {

using exec::calc;

/// Folds runs of `input`, one at a time.
class HostFolder {
public:
    /// Without `init`, a run's first element is its first total.
    HostFolder(const Operator& op, const NodePtr& input, const NodePtr& init)
        : op_(*op.apply.compiled), use_(context_of(input)), elements_(op_.code.arguments[1], input),
          starts_(op_.code.result, init ? init : input), has_init_(init != nullptr), total_(op_.code.result, 2) {}

    std::int64_t size() const { return elements_.size(); }
    HostRows make_totals(std::int64_t n) const { return {op_.code.result, n}; }
    void* total() { return total_[0]; }

    void start_from(const void* total) { total_.set(0, total); }

    void add(std::int64_t i) {
        call_on_host(op_, {total_[0], elements_[i]}, total_[1]);
        total_.set(0, total_[1]);
    }

    /// Folds `count` elements that lie `step` apart, and stores the total after each in `totals` unless that is null.
    void* run(std::int64_t first, std::int64_t count, std::int64_t step = 1, HostRows* totals = nullptr) {
        if (has_init_) start_from(starts_[0]);
        for (std::int64_t k = 0, i = first; k < count; ++k, i += step) {
            k == 0 && !has_init_ ? start_from(starts_[i]) : add(i);
            if (totals != nullptr) totals->set(i, total());
        }
        return total();
    }

    /// The totals of the runs between neighbouring offsets.
    NodePtr fold_between(const std::vector<std::int64_t>& offsets) {
        HostRows totals = make_totals(std::ssize(offsets) - 1);
        for (std::size_t k = 0; k + 1 < offsets.size(); ++k)
            totals.set(static_cast<std::int64_t>(k), run(offsets[k], offsets[k + 1] - offsets[k]));
        return totals.to_array();
    }

private:
    const CompiledFunction& op_;
    ScopedContext use_;
    HostRows elements_;
    HostRows starts_;
    bool has_init_;
    /// The total, and room for the next.
    HostRows total_;
};

/// One work-item is far slower than the host, so a drop-in's own loop takes an operator that must run in order.
void keep_serial_drop_in_on_host(const Operator& op, const NodePtr& input) {
    if (DropInAttempt::current() == nullptr || op.apply.compiled == nullptr || requires_device(context_in_use()))
        return;
    if (ops::Folding(op, as_span(input->types)).needs_order()) throw DropInAttempt::StaysOnHost{};
}

NodePtr fold_on_host(NodePtr input, const NodePtr& init, const Operator& op) {
    input = sliceable(std::move(input));
    const ScopedContext use(context_of(input));
    HostRows total(op.apply.compiled->code.result, init);
    for (std::int64_t first = 0; first < size_of(input); first += host_chunk) {
        HostFolder folder(op, make_slice(input, first, first + host_chunk, 1), init);
        folder.start_from(total[0]);
        for (std::int64_t i = 0; i < folder.size(); ++i) folder.add(i);
        total.set(0, folder.total());
    }
    return total.to_scalar();
}

NodePtr scan_on_host(const NodePtr& input, const Operator& op, const NodePtr& init) {
    HostFolder folder(op, input, init);
    HostRows totals = folder.make_totals(folder.size());
    if (!init) {
        folder.run(0, folder.size(), 1, &totals);
        return totals.to_array();
    }
    folder.run(0, 0);
    for (std::int64_t i = 0; i < folder.size(); ++i) {
        if (i > 0) folder.add(i - 1);
        totals.set(i, folder.total());
    }
    return totals.to_array();
}

std::vector<std::int64_t> checked_offsets(const NodePtr& given, std::int64_t size) {
    std::vector<std::int64_t> offsets = numbers_of(given);
    if (offsets.empty()) ir::throw_failure(ir::Failure::no_offsets);
    for (std::size_t k = 0; k < offsets.size(); ++k) {
        const auto position = static_cast<std::int64_t>(k);
        if (offsets[k] < 0 || offsets[k] > size)
            ir::throw_failure(ir::Failure::offset_out_of_range, position, offsets[k], size);
        if (k > 0 && offsets[k] < offsets[k - 1])
            ir::throw_failure(ir::Failure::offsets_decrease, position, offsets[k], offsets[k - 1]);
    }
    return offsets;
}

void require_one_context(const NodePtr& a, const NodePtr& b) {
    graph::EnginePtr engine = a->engine;
    graph::join_context(engine, *b);
}

/// Calls `visit(number, first)` for each line along the axis.
void for_each_line(const ops::ThreeAxes& axes, const std::function<void(std::int64_t, std::int64_t)>& visit) {
    for (std::int64_t line = 0; line < axes.outer * axes.inner; ++line)
        visit(line, line / axes.inner * axes.n * axes.inner + line % axes.inner);
}

NodePtr group_on_host(const NodePtr& input, std::size_t key_count, const Operator& op) {
    const NodePtr sorted = detail::sort_by_keys(input, make_pick(input, 0, key_count));
    const NodePtr keys = make_pick(sorted, 0, key_count);
    const NodePtr indexed = make_indexed(keys);
    const NodePtr heads =
        store(make_filter(indexed, exec::trace_rows(nullptr, as_span(indexed->types), 1, [&](exec::RowView x) {
                              const exec::Row previous = exec::read_previous(keys, x.back());
                              const Value is_new =
                                  calc.unary(Op::logical_not, ops::are_tied(as_span(previous), x.first(key_count)));
                              return exec::Row{calc.binary(Op::bit_or, is_new, calc.binary(Op::equal, x.back(), 0))};
                          })));
    HostFolder folder(op, make_pick(sorted, key_count, sorted->types.size() - key_count), nullptr);
    std::vector<std::int64_t> offsets = numbers_of(make_pick(heads, key_count, 1));
    offsets.push_back(folder.size());
    std::array both{make_pick(sliceable(heads), 0, key_count), folder.fold_between(offsets)};
    return store(make_map(both, nullptr));
}

} // namespace

NodePtr fold(const NodePtr& input, const NodePtr& init, const Operator& op) {
    const auto on_device = [&] {
        keep_serial_drop_in_on_host(op, input);
        return detail::fold(input, init, op);
    };
    return on_device_or_host(op.apply, input, on_device, [&] { return fold_on_host(input, init, op); });
}

bool adds_fields(const Operator& op) {
    const CompiledCall& call = op.apply.compiled->call();
    return call.binding().recipe->refusal.empty() && !call.is_guarded() &&
           ops::Folding(op, op.total_types).adds_fields();
}

NodePtr scan(NodePtr input, const Operator& op, const NodePtr& init) {
    const auto on_device = [&] {
        keep_serial_drop_in_on_host(op, input);
        return detail::scan(input, op, init);
    };
    return on_device_or_host(op.apply, input, on_device, [&] { return scan_on_host(input, op, init); });
}

void scan_to_host(const NodePtr& input, const Operator& op, const NodePtr& init, const HostOutput& output) {
    const auto on_device = [&] {
        keep_serial_drop_in_on_host(op, input);
        if (may_run_twice(op.apply))
            return ops::scan_elements(ops::Folding(op, as_span(input->types)), input, init, false);
        detail::scan_to_host(input, op, init, output);
        return input;
    };
    const NodePtr totals =
        on_device_or_host(op.apply, input, on_device, []() -> NodePtr { throw DropInAttempt::StaysOnHost{}; });
    if (may_run_twice(op.apply)) download(totals, output);
}

NodePtr reduce_segments(NodePtr input, NodePtr offsets, const NodePtr& init, const Operator& op) {
    const auto on_host = [&] {
        require_one_context(input, offsets);
        HostFolder folder(op, input, init);
        return folder.fold_between(checked_offsets(offsets, folder.size()));
    };
    return on_device_or_host(
        op.apply, input, [&] { return detail::reduce_segments(input, offsets, init, op); }, on_host);
}

NodePtr scan_segments(NodePtr input, NodePtr offsets, const Operator& op) {
    const auto on_host = [&] {
        require_one_context(input, offsets);
        HostFolder folder(op, input, nullptr);
        HostRows totals(op.apply.compiled->code.result, input);
        const std::vector<std::int64_t> bounds = checked_offsets(offsets, folder.size());
        for (std::size_t k = 0; k + 1 < bounds.size(); ++k)
            folder.run(bounds[k], bounds[k + 1] - bounds[k], 1, &totals);
        return totals.to_array();
    };
    return on_device_or_host(op.apply, input, [&] { return detail::scan_segments(input, offsets, op); }, on_host);
}

NodePtr rolling(NodePtr input, std::int64_t window, const Operator& op) {
    if (window < 1)
        throw UsageError("rolling: the window must have at least 1 element, but has " + std::to_string(window));
    input = store(std::move(input));
    input = exec::truncated(input, {read_size(input), nullptr});
    const auto on_host = [&] {
        HostFolder folder(op, input, nullptr);
        HostRows totals = folder.make_totals(std::max<std::int64_t>(folder.size() - window + 1, 0));
        for (std::int64_t first = 0; first < totals.size(); ++first) totals.set(first, folder.run(first, window));
        return totals.to_array();
    };
    return on_device_or_host(
        op.apply, input, [&] { return ops::fold_windows(ops::Folding(op, as_span(input->types)), input, window); },
        on_host);
}

NodePtr scatter(NodePtr input, NodePtr indices, NodePtr values, const Operator& op) {
    const auto on_host = [&] {
        require_one_context(input, indices);
        require_one_context(input, values);
        HostRows totals(op.apply.compiled->code.result, input);
        const std::vector<std::int64_t> places = numbers_of(indices);
        HostFolder folder(op, values, input);
        if (std::ssize(places) != folder.size())
            ir::throw_failure(ir::Failure::unequal_lengths, std::ssize(places), folder.size());
        for (std::int64_t k = 0; const std::int64_t place : places) {
            if (place < 0 || place >= totals.size())
                ir::throw_failure(ir::Failure::bad_scatter_index, k, place, totals.size());
            folder.start_from(totals[place]);
            folder.add(k++);
            totals.set(place, folder.total());
        }
        return totals.to_array();
    };
    return on_device_or_host(op.apply, input, [&] { return detail::scatter(input, indices, values, &op); }, on_host);
}

Shaped fold_along(Shaped input, std::int64_t axis, const NodePtr& init, const Operator& op) {
    const ops::ThreeAxes axes("reduce_axis", input.extents, axis);
    const auto on_host = [&] {
        if (input.extents.size() == 1) return fold_on_host(input.node, init, op);
        HostFolder folder(op, input.node, init);
        HostRows totals = folder.make_totals(axes.outer * axes.inner);
        for_each_line(axes, [&](std::int64_t line, std::int64_t first) {
            totals.set(line, folder.run(first, axes.n, axes.inner));
        });
        return totals.to_array();
    };
    return {on_device_or_host(
                op.apply, input.node, [&] { return detail::fold_along(input, axis, init, op).node; }, on_host),
            axes.others};
}

NodePtr scan_along(Shaped input, std::int64_t axis, const Operator& op) {
    const auto on_host = [&] {
        const ops::ThreeAxes axes("scan_axis", input.extents, axis);
        if (input.extents.size() == 1) return scan_on_host(input.node, op, nullptr);
        HostFolder folder(op, input.node, nullptr);
        HostRows totals = folder.make_totals(folder.size());
        for_each_line(
            axes, [&](std::int64_t /*line*/, std::int64_t first) { folder.run(first, axes.n, axes.inner, &totals); });
        return totals.to_array();
    };
    return on_device_or_host(op.apply, input.node, [&] { return detail::scan_along(input, axis, op); }, on_host);
}

NodePtr reduce_by_key(NodePtr input, std::size_t key_count, const Order& order, const Operator& op) {
    if (!order.precedes) {
        return on_device_or_host(
            op.apply, input, [&] { return detail::reduce_by_key(input, key_count, op); },
            [&] { return group_on_host(input, key_count, op); });
    }
    // Each key is replaced by the position of its first equal among the sorted ones.
    input = sliceable(std::move(input));
    const NodePtr keys = make_pick(input, 0, key_count);
    const NodePtr sorted_keys = api::sort(keys, order);
    std::array numbered{api::search_sorted(sorted_keys, keys, order, false),
                        make_pick(input, key_count, input->types.size() - key_count)};
    const NodePtr groups = api::reduce_by_key(make_map(numbered, nullptr), 1, {}, op);
    std::array both{exec::gather_rows(sorted_keys, make_pick(groups, 0, 1)),
                    make_pick(groups, 1, op.total_types.size())};
    return store(make_map(both, nullptr));
}

} // namespace clcoll::detail::api
