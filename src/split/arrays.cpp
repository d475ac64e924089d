// Storing, and writing to what is stored.

#include "exec/arrays.hpp"
#include "exec/overwrite.hpp"
#include "split/operations.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::split {

NodePtr store(const NodePtr& input) {
    if (input->as<graph::Sharded>() != nullptr) return input;
    const auto at_home = [&] { return collected("a store", {input}, [](auto in) { return detail::store(in[0]); }); };
    if (input->is_scalar) return at_home();
    const auto in_parts = [&] {
        const Split split(input);
        Locals stored = split.each([&](std::size_t k) { return detail::store(split.parts[k]); });
        return input->is_filtered()
                   ? split.join(std::move(stored))
                   : graph::sharded(split.leader, as_span(input->types), split.bounds, std::move(stored));
    };
    return in_parts_unless_failed(in_parts, at_home);
}

NodePtr store_masked(const NodePtr& input) {
    if (!input->is_filtered()) return store(input);
    return collected("a CLFilteredArray", {input}, [](auto in) { return detail::store_masked(in[0]); });
}

void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n, const NodePtr& source) {
    Locals parts;
    Bounds bounds;
    Ranges ranges;
    Locals values;
    {
        Split split(destination);
        bounds = split.bounds;
        for (const Range& part : ranges_of(bounds)) {
            const std::int64_t first = std::clamp<std::int64_t>(part.first - offset, 0, n);
            ranges.push_back({first, std::clamp<std::int64_t>(part.first + part.n - offset, 0, n) - first});
        }
        // Stored first, so that nothing that could run out of memory is left once a part has changed.
        const Locals views = split.distributor.in_order(source, ranges);
        values = split.each([&](std::size_t k) { return ranges[k].n > 0 ? detail::store(views[k]) : nullptr; });
        parts = std::move(split.parts);
    }
    const graph::EnginePtr leader = destination->engine;
    const graph::TypeList types = destination->types;
    destination.reset();
    const auto restore = [&] { destination = graph::sharded(leader, as_span(types), bounds, std::move(parts)); };
    try {
        on_members(*leader->team(), [&](std::size_t k) {
            if (values[k] && ranges[k].n < parts[k]->length.bound) exec::own_fibers(parts[k]);
        });
        on_members(*leader->team(), [&](std::size_t k) {
            if (values[k]) detail::assign_part(parts[k], offset + ranges[k].first - bounds[k], values[k]);
        });
    } catch (...) {
        restore();
        throw;
    }
    restore();
}

void with_arrays_at_home(const char* operation, const graph::EnginePtr& leader, std::span<NodePtr* const> arrays,
                         const std::function<void(Distributor&)>& work) {
    Team& team = *leader->team();
    graph::NodeList wholes;
    for (const NodePtr* array : arrays)
        wholes.push_back(Distributor(leader, Distributor::For::homes).whole(*array)[team.home]);
    for (std::size_t k = 0; k < arrays.size(); ++k) *arrays[k] = std::move(wholes[k]);
    const auto restore = [&] {
        for (NodePtr* array : arrays) *array = relabelled(**array, leader, operation);
    };
    try {
        Distributor distributor(leader, Distributor::For::homes);
        on_each(team, [&](std::size_t member) {
            if (member == team.home) work(distributor);
            return nullptr;
        });
        // Atomics and racing stores come out differently each time.
        for (NodePtr* array : arrays) *array = as_in_first_process(team, *array);
    } catch (...) {
        restore();
        throw;
    }
    restore();
}

} // namespace clcoll::detail::split
