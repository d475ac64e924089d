#include "split/distributor.hpp"

#include "exec/arrays.hpp"
#include "exec/host_memory/borrowed.hpp"
#include "graph/lengths.hpp"
#include "split/same_data.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::split {
namespace {

thread_local Distributor* innermost = nullptr;

NodePtr part_of(NodePtr node, Range range) {
    return graph::window(std::move(node), {.start = range.first}, nullptr, {range.n, nullptr});
}

/// What stands for a node that has been, or is now, stored.
NodePtr stored_twin(const graph::Node& node) {
    const graph::Barrier* barrier = node.as<graph::Barrier>();
    if (barrier == nullptr) return node.twin.get() != nullptr ? *node.twin.get() : nullptr;
    const auto store_input = [&] { return detail::store(node.inputs[0]); };
    if (!node.estimate.borrows) return node.twin.get_or(store_input);
    graph::BarrierCache& cache = *barrier->cache;
    const std::lock_guard lock(cache.mutex);
    exec::forget_earlier_use(cache);
    if (!cache.sharded) cache.sharded = store_input();
    return cache.sharded;
}

} // namespace

Ranges ranges_of(const Bounds& bounds) {
    Ranges ranges;
    for (std::size_t k = 0; k + 1 < bounds.size(); ++k) ranges.push_back({bounds[k], bounds[k + 1] - bounds[k]});
    return ranges;
}

std::int64_t known_length(const graph::Node& node) {
    return node.length.count ? exec::read_number(node.length.count) : node.length.bound;
}

Distributor::Distributor(graph::EnginePtr leader, For who)
    : leader_(std::move(leader)), team_(*leader_->team()), who_(who), outer_(std::exchange(innermost, this)) {}

Distributor::~Distributor() { innermost = outer_; }

NodePtr Distributor::for_member(const NodePtr& capture, const graph::EnginePtr& member) {
    const Team* team = graph::team_of(*capture);
    if (team == nullptr || !member || innermost == nullptr || innermost->leader_ != capture->engine) return capture;
    const auto found = std::ranges::find(team->members, member);
    return found == team->members.end()
               ? capture
               : innermost->whole(capture)[static_cast<std::size_t>(found - team->members.begin())];
}

Locals Distributor::remembered(const NodePtr& node, const Ranges& ranges, const std::function<Locals()>& make) {
    const auto found =
        std::ranges::find_if(memos_, [&](const Memo& memo) { return memo.node == node && memo.ranges == ranges; });
    if (found != memos_.end()) return found->locals;
    Locals locals = make();
    memos_.push_back({node, ranges, locals});
    return locals;
}

Locals Distributor::each(const Ranges& ranges, const std::function<NodePtr(std::size_t)>& make) const {
    Locals locals(team_.size());
    for (std::size_t k = 0; k < locals.size(); ++k) {
        if (team_.members[k] && (ranges.empty() ? is_wanted(k) : ranges[k].n != unwanted)) locals[k] = make(k);
    }
    return locals;
}

Locals Distributor::in_order(const NodePtr& node, const Ranges& ranges) {
    if (node->is_scalar) return whole(node);
    if (const NodePtr twin = stored_twin(*node)) return in_order(twin, ranges);
    return remembered(node, ranges, [&] { return make_in_order(node, ranges); });
}

Locals Distributor::whole(const NodePtr& node) {
    if (!node || !node->engine) return Locals(team_.size(), node);
    if (const NodePtr twin = stored_twin(*node)) return whole(twin);
    return remembered(node, {}, [&] { return make_whole(node); });
}

Locals Distributor::make_in_order(const NodePtr& node, const Ranges& ranges) {
    const auto length = [&](std::size_t k) { return graph::Length{ranges[k].n, nullptr}; };
    if (node->as<graph::Stored>() != nullptr || node->as<graph::Sharded>() != nullptr) {
        const Locals fetched = fetch(*node, ranges);
        return !node->is_filtered()
                   ? fetched
                   : each(ranges, [&](std::size_t k) { return masked_like(*node, fetched[k], length(k)); });
    }
    if (node->as<graph::Concat>() != nullptr) return concatenate(*node, ranges);
    if (node->as<graph::Window>() != nullptr) return cut_window(*node, ranges);
    const graph::Map* map = node->as<graph::Map>();
    if (map == nullptr && node->as<graph::Filter>() == nullptr) {
        const Locals all = whole(node);
        return each(ranges, [&](std::size_t k) { return part_of(all[k], ranges[k]); });
    }
    std::vector<Locals> inputs;
    for (const NodePtr& input : node->inputs)
        inputs.push_back(inputs.size() < (map != nullptr ? map->arity : 1) ? in_order(input, ranges) : whole(input));
    return each(ranges, [&](std::size_t k) {
        graph::NodeList own;
        for (const Locals& input : inputs) own.push_back(input[k]);
        return graph::rebuilt(*node, team_.members[k], std::move(own), length(k),
                              {ranges[k].first, node->length.bound, team_.transport != nullptr});
    });
}

// Each member gets the stretch of the input between its first position and its last.
Locals Distributor::cut_window(const graph::Node& node, const Ranges& ranges) {
    const std::int64_t step = node.as<graph::Window>()->step;
    const std::int64_t start =
        node.inputs.size() > 1 ? exec::read_number(node.inputs[1]) : node.as<graph::Window>()->start;
    Ranges stretches = ranges;
    for (Range& range : stretches) {
        const std::int64_t lowest = step < 0 ? range.first + range.n - 1 : range.first;
        range = range.n > 0 ? Range{start + step * lowest, (range.n - 1) * std::abs(step) + 1} : Range{0, range.n};
    }
    Locals inputs = in_order(node.inputs[0], stretches);
    if (step == 1) return inputs;
    return each(ranges, [&](std::size_t k) {
        return graph::window(inputs[k], {.start = step < 0 ? stretches[k].n - 1 : 0, .step = step}, nullptr,
                             {ranges[k].n, nullptr});
    });
}

Locals Distributor::concatenate(const graph::Node& node, const Ranges& ranges) {
    const std::int64_t split = known_length(*node.inputs[0]);
    Ranges front = ranges;
    Ranges back = ranges;
    for (std::size_t k = 0; k < ranges.size(); ++k) {
        if (ranges[k].n == unwanted) continue;
        front[k] = {std::min(ranges[k].first, split),
                    std::clamp<std::int64_t>(split - ranges[k].first, 0, ranges[k].n)};
        back[k] = {std::max<std::int64_t>(ranges[k].first - split, 0), ranges[k].n - front[k].n};
    }
    const Locals first = in_order(node.inputs[0], front);
    const Locals second = in_order(node.inputs[1], back);
    return each(ranges, [&](std::size_t k) { return graph::concat(first[k], second[k]); });
}

Locals Distributor::make_whole(const NodePtr& node) {
    if (const graph::Sharded* sharded = node->as<graph::Sharded>()) return replicate(*node, *sharded->replicas);
    if (node->as<graph::Survivors>() != nullptr) return whole(graph::count_node(stored_twin(*node->inputs[0])->length));
    const graph::Window* window = node->as<graph::Window>();
    if (window != nullptr && node->is_scalar) {
        Ranges one(team_.size());
        for (std::size_t k = 0; k < one.size(); ++k) one[k] = {window->start, is_wanted(k) ? 1 : unwanted};
        const Locals elements = in_order(node->inputs[0], one);
        return each({}, [&](std::size_t k) { return graph::element(elements[k], 0); });
    }
    const Locals counts = whole(node->length.count);
    const auto length = [&](std::size_t k) { return graph::Length{node->length.bound, counts[k]}; };
    if (const graph::Stored* stored = node->as<graph::Stored>()) {
        const Locals copies = replicate(*node, *stored->replicas);
        return each({}, [&](std::size_t k) { return masked_like(*node, copies[k], length(k)); });
    }
    if (const graph::Borrowed* host = node->as<graph::Borrowed>(); host != nullptr && who_ == For::everyone)
        require_same_elements(team_, host->layout, host->elements, node->length.bound);
    std::vector<Locals> inputs;
    for (const NodePtr& input : node->inputs) inputs.push_back(whole(input));
    return each({}, [&](std::size_t k) {
        const graph::EnginePtr& engine = team_.members[k];
        if (node->as<graph::Indices>() != nullptr) return graph::indices(engine, length(k));
        if (const graph::Coordinates* grid = node->as<graph::Coordinates>())
            return graph::coordinates(engine, as_span(grid->extents), grid->reach);
        if (const graph::Borrowed* host = node->as<graph::Borrowed>())
            return graph::borrowed(engine, host->layout, host->elements, node->length.bound);
        graph::NodeList own;
        for (const Locals& input : inputs) own.push_back(input[k]);
        return graph::rebuilt(*node, engine, std::move(own), length(k));
    });
}

Locals Distributor::fetch(const graph::Node& node, const Ranges& ranges) {
    const graph::Sharded* sharded = node.as<graph::Sharded>();
    if (sharded != nullptr && ranges == ranges_of(sharded->bounds)) return sharded->parts;
    Locals sources = sharded != nullptr ? sharded->parts : Locals(team_.size());
    if (sharded == nullptr) sources[team_.home] = unmasked(node, team_.members[team_.home]);
    std::vector<Move> moves;
    std::vector<std::int64_t> lengths;
    for (std::size_t k = 0; k < ranges.size(); ++k) {
        const auto [first, n] = ranges[k];
        lengths.push_back(n);
        if (n > 0 && sharded != nullptr) add_moves(moves, sharded->bounds, first, n, k);
        if (n > 0 && sharded == nullptr) moves.push_back({team_.home_of(k), k, first, 0, n});
    }
    // A failure belongs to the whole array, so a part that no one reads still passes it on.
    const std::vector<Move> wanted = moves;
    for (std::size_t from = 0; sharded != nullptr && from < ranges.size(); ++from) {
        if (sharded->bounds[from] == sharded->bounds[from + 1] || std::ranges::count(wanted, from, &Move::from) > 0)
            continue;
        for (std::size_t to = 0; to < ranges.size(); ++to) {
            if (ranges[to].n > 0) moves.push_back({from, to, 0, 0, 0});
        }
    }
    return exchange(team_, as_span(sources[team_.home]->types), sources, moves, lengths);
}

Locals Distributor::replicate(const graph::Node& node, graph::Replicas& replicas) {
    const std::lock_guard lock(replicas.mutex);
    replicas.copies.resize(team_.size());
    replicas.is_made.resize(team_.size());
    const NodePtr at_home = node.as<graph::Stored>() != nullptr ? unmasked(node, team_.members[team_.home]) : nullptr;
    Ranges missing(team_.size());
    for (std::size_t k = 0; k < missing.size(); ++k) {
        const bool has_it = replicas.is_made[k] != 0 || (at_home && team_.home_of(k) == k);
        if (is_wanted(k) && !has_it) missing[k].n = (at_home ? *at_home : node).length.bound;
    }
    if (missing != Ranges(team_.size())) {
        const Locals fetched = fetch(node, missing);
        for (std::size_t k = 0; k < missing.size(); ++k) {
            if (missing[k].n == unwanted) continue;
            replicas.copies[k] = fetched[k];
            replicas.is_made[k] = 1;
        }
    }
    Locals copies = replicas.copies;
    if (at_home) copies[team_.home] = at_home;
    return copies;
}

} // namespace clcoll::detail::split
