#include "split/parts.hpp"

#include "exec/arrays.hpp"
#include "exec/rows.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <cmath>
#include <exception>

namespace clcoll::detail::split {
namespace {

/// Of the first array that `node` reads position by position.
const Bounds* bounds_within(const graph::Node& node) {
    if (const NodePtr* twin = node.twin.get()) return bounds_within(**twin);
    if (const graph::Sharded* sharded = node.as<graph::Sharded>()) return &sharded->bounds;
    const graph::Map* map = node.as<graph::Map>();
    const graph::Window* window = node.as<graph::Window>();
    const bool keeps_positions = node.as<graph::Filter>() != nullptr || (window != nullptr && !window->is_shifted);
    const std::size_t candidates = map != nullptr ? map->arity : keeps_positions ? 1 : 0;
    const auto inputs = as_span(node.inputs).first(candidates);
    const auto stores = [](const NodePtr& input) { return !input->is_scalar && input->estimate.pinned_bytes > 0; };
    const auto first = std::ranges::find_if(inputs, stores);
    return first != inputs.end() ? bounds_within(**first) : nullptr;
}

Bounds bounds_for(const graph::Node& node) {
    const std::int64_t n = known_length(node);
    const Bounds* own = bounds_within(node);
    return own != nullptr && own->back() == n ? *own : share_out(*graph::team_of(node), n);
}

} // namespace

Bounds share_out(Team& team, std::int64_t n) {
    require_same_length(team, n);
    Bounds bounds{0};
    long double share = 0;
    for (std::size_t k = 0; k + 1 < team.size(); ++k) {
        share += team.shares[k];
        bounds.push_back(static_cast<std::int64_t>(std::min<long double>(std::round(share * n), n)));
    }
    bounds.push_back(n);
    return bounds;
}

Split::Split(const NodePtr& input)
    : leader(input->engine), team(*leader->team()), distributor(leader), bounds(bounds_for(*input)),
      parts(distributor.in_order(input, ranges_of(bounds))) {}

void Split::prepare(const Callback& callback, std::span<const Type> first, std::span<const Type> second,
                    std::size_t result_count) {
    const FunctionPtr function = exec::trace_on_two(callback, first, second, result_count);
    for (const std::shared_ptr<const void>& capture : function->captures) {
        const auto node = std::static_pointer_cast<const graph::Node>(capture);
        graph::join_context(leader, *node);
        distributor.whole(node);
    }
}

Locals Split::each(const std::function<NodePtr(std::size_t)>& work) const { return on_each(team, work); }

NodePtr Split::join(Locals stored) const { return join_parts(leader, std::move(stored)); }

Locals on_each(Team& team, const std::function<NodePtr(std::size_t)>& work) {
    Locals results(team.size());
    on_members(team, [&](std::size_t member) {
        const ScopedContext use{Context(team.members[member])};
        results[member] = work(member);
    });
    return results;
}

NodePtr join_parts(const graph::EnginePtr& leader, Locals stored) {
    Team& team = *leader->team();
    Bounds bounds = gather_bounds(team, [&](std::size_t member) {
        NodePtr& part = stored[member];
        if (part->length.count) part = exec::array_of(*part, exec::fibers_of(part), {known_length(*part), nullptr});
        return part->length.bound;
    });
    const graph::TypeList types = stored[team.home]->types;
    return graph::sharded(leader, as_span(types), std::move(bounds), std::move(stored));
}

NodePtr collected(const char* operation, std::initializer_list<NodePtr> inputs,
                  const std::function<NodePtr(std::span<const NodePtr>)>& work) {
    graph::EnginePtr leader;
    for (const NodePtr& input : inputs) {
        if (input) graph::join_context(leader, *input);
    }
    Team& team = *leader->team();
    Distributor distributor(leader, Distributor::For::homes);
    graph::NodeList wholes;
    for (const NodePtr& input : inputs) wholes.push_back(distributor.whole(input)[team.home]);
    const NodePtr result = on_each(
        team, [&](std::size_t member) { return member == team.home ? work(as_span(wholes)) : nullptr; })[team.home];
    return result ? common_result(leader, result, operation) : nullptr;
}

NodePtr in_parts_unless_failed(const std::function<NodePtr()>& in_parts,
                               const std::function<NodePtr()>& on_one_device) {
    std::exception_ptr failure;
    try {
        return in_parts();
    } catch (const RanksDiffer&) {
        throw;
    } catch (const EvaluationError&) {
        failure = std::current_exception();
    } catch (const UsageError&) {
        failure = std::current_exception();
    }
    try {
        return on_one_device();
    } catch (const OutOfMemory&) {
        std::rethrow_exception(failure);
    }
}

} // namespace clcoll::detail::split
