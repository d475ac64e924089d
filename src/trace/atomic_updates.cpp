#include "trace/atomic_updates.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/joins.hpp"
#include "ir/structure.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace clcoll::detail::tracing {
namespace {

std::optional<Op> atomic_for(const Join& join) {
    if (join.takes_nan) return std::nullopt;
    switch (join.op) {
    case Op::add: return Op::atomic_add;
    case Op::min: return Op::atomic_min;
    case Op::max: return Op::atomic_max;
    case Op::bit_and: return Op::atomic_and;
    case Op::bit_or: return Op::atomic_or;
    case Op::bit_xor: return Op::atomic_xor;
    default: return std::nullopt;
    }
}

/// A fetch, and the later statement that stores a function of it to the same place.
struct Update {
    Id fetch;
    Op join;
    Op atomic;
    /// The value that the place has afterwards.
    Id next;
};

class UpdateFinder {
public:
    UpdateFinder(const Function& body, const Target& target)
        : nodes(body.nodes.begin(), body.nodes.end()), target_(target) {}

    bool finds_all() {
        const std::size_t count = nodes.size();
        std::set<std::size_t> stored;
        for (const Node& node : nodes) {
            if (node.op == Op::store && target_.owns(node.output())) stored.insert(node.output());
        }
        for (Id id = 0; id < count; ++id) {
            if (nodes[id].op != Op::link) continue;
            const Node first = nodes[nodes[id].words[0]];
            const bool reads_stored = first.op == Op::fetch && stored.contains(first.output());
            if (reads_stored && !find_update(nodes[id].words[0], items_of(nodes, nodes[id].words[1]))) return false;
        }
        for (Id id = 0; id < count; ++id) {
            if (nodes[id].op == Op::store && target_.owns(nodes[id].output()) && !paired_stores_.contains(id))
                return false;
        }
        return true;
    }

    /// The body's own, and then one more for each conditional store.
    std::vector<Node> nodes;
    /// By the statement that stores.
    std::map<Id, Update> updates;

private:
    /// The store of `if (c) a[k] = x`, or the statement itself.
    Id store_within(Id statement) const {
        const Node& node = nodes[statement];
        if (node.op != Op::when) return statement;
        const IdList first = items_of(nodes, node.words[1]);
        const IdList second = items_of(nodes, node.words[2]);
        return first.size() + second.size() != 1 ? statement : first.empty() ? second[0] : first[0];
    }

    bool find_update(Id fetch_id, const IdList& later) {
        const Node fetch = nodes[fetch_id];
        const Id variable = fetch.words[0];
        const Id name = nodes[variable].slot();
        const auto is_old = [name](const Node& node) { return node.op == Op::variable && node.slot() == name; };
        const auto is_access = [&](const Node& node) {
            return node.touches_output() && node.output() == fetch.output();
        };
        const std::vector<char> is_in_the_way =
            reaching(nodes, [&](const Node& node) { return is_old(node) || is_access(node); });
        const auto statement = std::ranges::find_if(later, [&](Id id) { return is_in_the_way[id] != 0; });
        if (statement == later.end()) return false;

        const Id store_id = store_within(*statement);
        const Node store = nodes[store_id];
        const std::int64_t bytes = byte_size(nodes[variable].type);
        if (store.op != Op::store || !is_access(store) || !have_one_value(nodes, store.words[0], fetch.words[1]) ||
            bytes < 4)
            return false;
        Id next = store.words[1];
        if (store_id != *statement) {
            const Node when = nodes[*statement];
            const bool stores_if_true = nodes[when.words[1]].op == Op::link;
            nodes.push_back({Op::branch,
                             nodes[variable].type,
                             0,
                             {when.words[0], stores_if_true ? next : variable, stores_if_true ? variable : next}});
            next = static_cast<Id>(nodes.size() - 1);
        }
        const std::optional<Recognised> found = recognise_join(nodes, next, reaching(nodes, is_old), is_old);
        const std::optional<Op> atomic = found ? atomic_for(found->join) : std::nullopt;
        if (!atomic || count_uses(store_id) > 1 || count_uses(*statement) > 1) return false;
        paired_stores_.insert(store_id);
        updates[*statement] = {fetch_id, found->join.op, *atomic, next};
        return true;
    }

    /// Equal statements are one node, wherever they stand.
    std::ptrdiff_t count_uses(Id statement) const {
        return std::ranges::count_if(
            nodes, [=](const Node& node) { return node.op == Op::link && node.words[0] == statement; });
    }

    const Target& target_;
    std::set<Id> paired_stores_;
};

class Rewriter {
public:
    explicit Rewriter(const UpdateFinder& found) : found_(found) {}

    void rewrite(Function& body) {
        for (Id id = 0; id < body.nodes.size(); ++id) {
            const auto update = found_.updates.find(id);
            const bool is_replaced_fetch =
                std::ranges::any_of(found_.updates, [id](const auto& entry) { return entry.second.fetch == id; });
            ids_.push_back(update != found_.updates.end() ? atomic_statement(update->second)
                           : is_replaced_fetch            ? push({Op::nothing, Type::none})
                                                          : push(body.nodes[id].renamed(ids_.data())));
        }
        body.results[0] = ids_[body.results[0]];
        body.nodes = std::move(nodes_);
    }

private:
    Id push(const Node& node) {
        nodes_.push_back(node);
        return static_cast<Id>(nodes_.size() - 1);
    }

    /// What is joined to the old value is what the update makes of the identity.
    Id atomic_statement(const Update& update) {
        const Node& fetch = found_.nodes[update.fetch];
        const Node& variable = found_.nodes[fetch.words[0]];
        const auto is_old = [&](const Node& node) { return node.op == Op::variable && node.slot() == variable.slot(); };
        const std::vector<char> uses_old = reaching(found_.nodes, is_old);
        const Id identity = push(known_node(Op::literal, variable.type, identity_bits(update.join, variable.type)));
        std::map<Id, Id> copies;
        const auto copy = [&](const auto& copy_operand, Id id) -> Id {
            Node node = found_.nodes[id];
            if (uses_old[id] == 0) return ids_[id];
            if (is_old(node)) return identity;
            if (const auto known = copies.find(id); known != copies.end()) return known->second;
            for (Id& operand : node.operands()) operand = copy_operand(copy_operand, operand);
            return copies[id] = push(node);
        };
        const Id term = copy(copy, update.next);
        return push({update.atomic, Type::none, fetch.tag, {ids_[fetch.words[0]], ids_[fetch.words[1]], term}});
    }

    const UpdateFinder& found_;
    NodeList nodes_;
    std::vector<Id> ids_;
};

} // namespace

bool make_updates_atomic(Function& body, const Target& target) {
    UpdateFinder finder(body, target);
    if (!finder.finds_all()) return false;
    Rewriter(finder).rewrite(body);
    return true;
}

} // namespace clcoll::detail::tracing
