#include "trace/shared_places.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/private_places.hpp"
#include "trace/atomic_updates.hpp"

#include <algorithm>
#include <ranges>

namespace clcoll::detail::tracing {
namespace {

bool is_write(const Node& node) { return node.op == Op::store || is_atomic(node.op); }
Id index_of(const Node& access) { return access.words[access.op == Op::store ? 0 : 1]; }

/// Whether the order of the items cannot matter, as where they mark what they find with `seen[k] = 1`: they all store
/// the same values, at `k` or at fixed places.
bool only_marks(const Function& body) {
    const std::span<const Node> nodes = as_span(body.nodes);
    const std::vector<char> varies = reaching(nodes, [](const Node& node) {
        return node.op == Op::param || node.op == Op::variable || node.op == Op::counter || node.op == Op::state;
    });
    SmallVector<const Node*> marks;
    Id varying_index = no_id;
    for (const Node& node : nodes) {
        if (!is_write(node)) continue;
        if (node.op != Op::store || varies[node.words[1]] != 0) return false;
        const auto differs = [&](const Node* mark) {
            return mark->output() == node.output() && !have_one_value(nodes, mark->words[1], node.words[1]);
        };
        if (std::ranges::any_of(marks, differs)) return false;
        marks.push_back(&node);
        if (varies[node.words[0]] == 0) continue;
        if (varying_index == no_id) varying_index = node.words[0];
        if (!have_one_value(nodes, varying_index, node.words[0])) return false;
    }
    return true;
}

/// Plain stores to a single fiber that nothing reads are harmless: either item may win.
bool could_go_wrong(const Function& body, const Target& target) {
    const auto is_own_store = [&](const Node& node) { return node.op == Op::store && target.owns(node.output()); };
    const auto store = std::ranges::find_if(body.nodes, is_own_store);
    return store != body.nodes.end() && std::ranges::any_of(body.nodes, [&](const Node& node) {
               return node.touches_output() && target.owns(node.output()) &&
                      (node.op != Op::store || node.output() != store->output());
           });
}

class Claimer {
public:
    Claimer(const StoreLog& log, std::span<const Target> contested, std::span<const std::int64_t> extents, Type owner)
        : contested_(contested), first_output_(log.output_count), owner_(owner) {
        // The skeleton's own coordinates, since they are the same inside any loop.
        Id item = push({Op::index, Type::i64});
        std::int64_t span = 1;
        for (Id outer = 0; outer + 1 < extents.size(); ++outer) {
            span *= extents[extents.size() - 1 - outer];
            const Id coordinate = push({Op::coordinate, Type::i64, 0, {0, outer, 0}});
            const Id factor = push(known_node(Op::constant, Type::i64, to_bits(span)));
            item =
                push({Op::add, Type::i64, 0, {item, push({Op::multiply, Type::i64, 0, {coordinate, factor, 0}}), 0}});
        }
        claim_ = push({Op::add, owner, 0, {push({Op::convert, owner, 0, {item, 0, 0}}), literal(owner, 1), 0}});
    }

    Function copy(const Function& body) {
        std::vector<Id> ids;
        for (const Node& original : body.nodes) {
            const Node node = original.renamed(ids.data());
            const auto target = std::ranges::find_if(
                contested_, [&](const Target& own) { return is_write(node) && own.owns(node.output()); });
            ids.push_back(target == contested_.end()
                              ? push(node)
                              : claimed(node, static_cast<std::size_t>(target - contested_.begin())));
        }
        copy_.results = {ids[body.results[0]]};
        copy_.loop_depth = body.loop_depth;
        return std::move(copy_);
    }

private:
    Id push(const Node& node) {
        copy_.nodes.push_back(node);
        return static_cast<Id>(copy_.nodes.size() - 1);
    }

    Id literal(Type type, std::uint64_t bits) { return push(known_node(Op::literal, type, bits)); }
    /// The body's own variables are named upwards from zero.
    Id variable(Type type) { return push({Op::variable, type, 0, {0, --last_variable_, 0}}); }

    Id when(Id condition, std::initializer_list<Id> statements) {
        const Id none = push({Op::nothing, Type::none});
        Id list = none;
        for (const Id statement : statements | std::views::reverse)
            list = push({Op::link, Type::none, 0, {statement, list, 0}});
        return push({Op::when, Type::none, 0, {condition, list, none}});
    }

    Id claimed(const Node& write, std::size_t number) {
        const auto owners = static_cast<std::uint16_t>((first_output_ + number) | (write.tag & trusted_bit));
        const auto verdict = static_cast<std::uint16_t>((first_output_ + contested_.size()) | trusted_bit);
        const Id earlier = variable(owner_);
        const Id claim = push({Op::atomic_max, Type::none, owners, {earlier, index_of(write), claim_}});
        const auto differs_from = [&](Id other) {
            return push({Op::not_equal, Type::boolean, 0, {earlier, other, 0}});
        };
        const Id was_taken =
            push({Op::bit_and, Type::boolean, 0, {differs_from(literal(owner_, 0)), differs_from(claim_), 0}});
        const Id report = push({Op::store, Type::none, verdict, {literal(Type::i64, 0), literal(Type::i64, 1), 0}});
        return when(literal(Type::boolean, 1), {claim, when(was_taken, {report}), push(write)});
    }

    Function copy_;
    std::span<const Target> contested_;
    std::size_t first_output_;
    Type owner_;
    /// The item's number, plus one.
    Id claim_ = 0;
    Id last_variable_ = no_id;
};

} // namespace

std::vector<Target> protect_updates(Function& body, const StoreLog& log, std::span<const std::int64_t> extents) {
    std::vector<Target> contested;
    for (const Target& target : log.targets) {
        if (!could_go_wrong(body, target)) continue;
        IdList indices;
        for (const Node& node : body.nodes) {
            if (is_write(node) && target.owns(node.output())) indices.push_back(index_of(node));
        }
        if (!are_private_places(body, as_span(indices), extents) && !make_updates_atomic(body, target))
            contested.push_back(target);
    }
    if (!contested.empty() && only_marks(body)) contested.clear();
    return contested;
}

Function with_claims(const Function& body, const StoreLog& log, std::span<const Target> contested,
                     std::span<const std::int64_t> extents, Type owner) {
    return Claimer(log, contested, extents, owner).copy(body);
}

} // namespace clcoll::detail::tracing
