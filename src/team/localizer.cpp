#include "team/localizer.hpp"

#include "exec/arrays.hpp"
#include "exec/borrowed.hpp"
#include "plan/lengths.hpp"
#include "team/same_data.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::team {
namespace {

thread_local Localizer* innermost = nullptr;

NodePtr part_of(NodePtr node, Range range) {
    return plan::window(std::move(node), {.start = range.first}, nullptr, {range.n, nullptr});
}

/// What stands for a node that has been, or is now, stored.
NodePtr stored_twin(const plan::Node& node) {
    const plan::Barrier* barrier = node.as<plan::Barrier>();
    if (barrier == nullptr) return node.twin.get() != nullptr ? *node.twin.get() : nullptr;
    const auto store_input = [&] { return detail::store(node.inputs[0]); };
    if (!node.footprint.borrows) return node.twin.get_or(store_input);
    plan::BarrierCache& cache = *barrier->cache;
    const std::lock_guard lock(cache.mutex);
    exec::forget_earlier_use(cache);
    if (!cache.parted) cache.parted = store_input();
    return cache.parted;
}

} // namespace

Ranges ranges_of(const Bounds& bounds) {
    Ranges ranges;
    for (std::size_t k = 0; k + 1 < bounds.size(); ++k) ranges.push_back({bounds[k], bounds[k + 1] - bounds[k]});
    return ranges;
}

std::int64_t known_length(const plan::Node& node) {
    return node.length.count ? exec::read_number(node.length.count) : node.length.bound;
}

Localizer::Localizer(plan::EnginePtr leader, For who)
    : leader_(std::move(leader)), team_(*leader_->team()), who_(who), outer_(std::exchange(innermost, this)) {}

Localizer::~Localizer() { innermost = outer_; }

NodePtr Localizer::for_member(const NodePtr& capture, const plan::EnginePtr& member) {
    const Team* team = plan::team_of(*capture);
    if (team == nullptr || !member || innermost == nullptr || innermost->leader_ != capture->engine) return capture;
    const auto found = std::ranges::find(team->members, member);
    return found == team->members.end()
               ? capture
               : innermost->whole(capture)[static_cast<std::size_t>(found - team->members.begin())];
}

Locals Localizer::remembered(const NodePtr& node, const Ranges& ranges, const std::function<Locals()>& make) {
    const auto found =
        std::ranges::find_if(memos_, [&](const Memo& memo) { return memo.node == node && memo.ranges == ranges; });
    if (found != memos_.end()) return found->locals;
    Locals locals = make();
    memos_.push_back({node, ranges, locals});
    return locals;
}

Locals Localizer::each(const Ranges& ranges, const std::function<NodePtr(std::size_t)>& make) const {
    Locals locals(team_.size());
    for (std::size_t k = 0; k < locals.size(); ++k) {
        if (team_.members[k] && (ranges.empty() ? is_wanted(k) : ranges[k].n != unwanted)) locals[k] = make(k);
    }
    return locals;
}

Locals Localizer::in_order(const NodePtr& node, const Ranges& ranges) {
    if (node->is_scalar) return whole(node);
    if (const NodePtr twin = stored_twin(*node)) return in_order(twin, ranges);
    return remembered(node, ranges, [&] { return make_in_order(node, ranges); });
}

Locals Localizer::whole(const NodePtr& node) {
    if (!node || !node->engine) return Locals(team_.size(), node);
    if (const NodePtr twin = stored_twin(*node)) return whole(twin);
    return remembered(node, {}, [&] { return make_whole(node); });
}

Locals Localizer::make_in_order(const NodePtr& node, const Ranges& ranges) {
    const auto length = [&](std::size_t k) { return plan::Length{ranges[k].n, nullptr}; };
    if (node->as<plan::Stored>() != nullptr || node->as<plan::Parted>() != nullptr) {
        const Locals fetched = fetch(*node, ranges);
        return !node->is_filtered()
                   ? fetched
                   : each(ranges, [&](std::size_t k) { return masked_like(*node, fetched[k], length(k)); });
    }
    if (node->as<plan::Concat>() != nullptr) return concatenate(*node, ranges);
    if (node->as<plan::Window>() != nullptr) return cut_window(*node, ranges);
    const plan::Map* map = node->as<plan::Map>();
    if (map == nullptr && node->as<plan::Filter>() == nullptr) {
        const Locals all = whole(node);
        return each(ranges, [&](std::size_t k) { return part_of(all[k], ranges[k]); });
    }
    std::vector<Locals> inputs;
    for (const NodePtr& input : node->inputs)
        inputs.push_back(inputs.size() < (map != nullptr ? map->arity : 1) ? in_order(input, ranges) : whole(input));
    return each(ranges, [&](std::size_t k) {
        plan::NodeList own;
        for (const Locals& input : inputs) own.push_back(input[k]);
        return plan::rebuilt(*node, team_.members[k], std::move(own), length(k),
                             {ranges[k].first, node->length.bound, team_.transport != nullptr});
    });
}

// Each member gets the stretch of the input between its first position and its last.
Locals Localizer::cut_window(const plan::Node& node, const Ranges& ranges) {
    const std::int64_t step = node.as<plan::Window>()->step;
    const std::int64_t start =
        node.inputs.size() > 1 ? exec::read_number(node.inputs[1]) : node.as<plan::Window>()->start;
    Ranges stretches = ranges;
    for (Range& range : stretches) {
        const std::int64_t lowest = step < 0 ? range.first + range.n - 1 : range.first;
        range = range.n > 0 ? Range{start + step * lowest, (range.n - 1) * std::abs(step) + 1} : Range{0, range.n};
    }
    Locals inputs = in_order(node.inputs[0], stretches);
    if (step == 1) return inputs;
    return each(ranges, [&](std::size_t k) {
        return plan::window(inputs[k], {.start = step < 0 ? stretches[k].n - 1 : 0, .step = step}, nullptr,
                            {ranges[k].n, nullptr});
    });
}

Locals Localizer::concatenate(const plan::Node& node, const Ranges& ranges) {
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
    return each(ranges, [&](std::size_t k) { return plan::concat(first[k], second[k]); });
}

Locals Localizer::make_whole(const NodePtr& node) {
    if (const plan::Parted* parted = node->as<plan::Parted>()) return replicate(*node, *parted->replicas);
    if (node->as<plan::Survivors>() != nullptr) return whole(plan::count_node(stored_twin(*node->inputs[0])->length));
    const plan::Window* window = node->as<plan::Window>();
    if (window != nullptr && node->is_scalar) {
        Ranges one(team_.size());
        for (std::size_t k = 0; k < one.size(); ++k) one[k] = {window->start, is_wanted(k) ? 1 : unwanted};
        const Locals elements = in_order(node->inputs[0], one);
        return each({}, [&](std::size_t k) { return plan::element(elements[k], 0); });
    }
    const Locals counts = whole(node->length.count);
    const auto length = [&](std::size_t k) { return plan::Length{node->length.bound, counts[k]}; };
    if (const plan::Stored* stored = node->as<plan::Stored>()) {
        const Locals copies = replicate(*node, *stored->replicas);
        return each({}, [&](std::size_t k) { return masked_like(*node, copies[k], length(k)); });
    }
    if (const plan::Borrowed* host = node->as<plan::Borrowed>(); host != nullptr && who_ == For::everyone)
        require_same_elements(team_, host->layout, host->elements, node->length.bound);
    std::vector<Locals> inputs;
    for (const NodePtr& input : node->inputs) inputs.push_back(whole(input));
    return each({}, [&](std::size_t k) {
        const plan::EnginePtr& engine = team_.members[k];
        if (node->as<plan::Indices>() != nullptr) return plan::indices(engine, length(k));
        if (const plan::Coordinates* grid = node->as<plan::Coordinates>())
            return plan::coordinates(engine, as_span(grid->extents), grid->reach);
        if (const plan::Borrowed* host = node->as<plan::Borrowed>())
            return plan::borrowed(engine, host->layout, host->elements, node->length.bound);
        plan::NodeList own;
        for (const Locals& input : inputs) own.push_back(input[k]);
        return plan::rebuilt(*node, engine, std::move(own), length(k));
    });
}

Locals Localizer::fetch(const plan::Node& node, const Ranges& ranges) {
    const plan::Parted* parted = node.as<plan::Parted>();
    if (parted != nullptr && ranges == ranges_of(parted->bounds)) return parted->parts;
    Locals sources = parted != nullptr ? parted->parts : Locals(team_.size());
    if (parted == nullptr) sources[team_.home] = unmasked(node, team_.members[team_.home]);
    std::vector<Move> moves;
    std::vector<std::int64_t> lengths;
    for (std::size_t k = 0; k < ranges.size(); ++k) {
        const auto [first, n] = ranges[k];
        lengths.push_back(n);
        if (n > 0 && parted != nullptr) add_moves(moves, parted->bounds, first, n, k);
        if (n > 0 && parted == nullptr) moves.push_back({team_.home_of(k), k, first, 0, n});
    }
    // A failure belongs to the whole array, so a part that no one reads still passes it on.
    const std::vector<Move> wanted = moves;
    for (std::size_t from = 0; parted != nullptr && from < ranges.size(); ++from) {
        if (parted->bounds[from] == parted->bounds[from + 1] || std::ranges::count(wanted, from, &Move::from) > 0)
            continue;
        for (std::size_t to = 0; to < ranges.size(); ++to) {
            if (ranges[to].n > 0) moves.push_back({from, to, 0, 0, 0});
        }
    }
    return exchange(team_, as_span(sources[team_.home]->types), sources, moves, lengths);
}

Locals Localizer::replicate(const plan::Node& node, plan::Replicas& replicas) {
    const std::lock_guard lock(replicas.mutex);
    replicas.copies.resize(team_.size());
    replicas.is_made.resize(team_.size());
    const NodePtr at_home = node.as<plan::Stored>() != nullptr ? unmasked(node, team_.members[team_.home]) : nullptr;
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

} // namespace clcoll::detail::team
