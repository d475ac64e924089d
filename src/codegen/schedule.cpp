#include "codegen/schedule.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace clcoll::detail::codegen {

using ir::Id;

namespace {

ir::IdList inputs_of(std::span<const ir::Node> nodes, Id id) {
    const ir::Node& node = nodes[id];
    if (node.op == Op::loop) return ir::inputs_of_loop(nodes, id);
    if (node.op == Op::external) return ir::items_of(nodes, node.words[0]);
    if (node.op == Op::within) return {node.words[0]};
    if (node.op == Op::link) return {};
    return {node.operands().begin(), node.operands().end()};
}

void append_steps(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

/// Who needs a node: this block itself, one arm of one condition, or several arms.
struct Demand {
    enum class By { arm, several_arms, block };

    By by;
    Id condition = 0;
    std::size_t arm = 0;

    void join(const Demand& other) {
        if (by == By::arm && other.by == By::arm && (condition != other.condition || arm != other.arm))
            by = By::several_arms;
        by = std::max(by, other.by);
    }
};

} // namespace

Scheduler::Scheduler(std::span<const ir::Node> nodes)
    : nodes_(nodes), certain_(nodes.size()), guarded_number_(nodes.size(), ir::no_id), is_done_(nodes.size()) {
    const auto is_guarded = [this](Id id) { return guarded_number_[id] != ir::no_id; };
    for (Id id = 0; id < nodes.size(); ++id) {
        inputs_.push_back(inputs_of(nodes, id));
        is_done_[id] = static_cast<char>(ir::arity(nodes[id].op) == 0);
        if (must_not_run_early(nodes[id]) || std::ranges::any_of(inputs_[id], is_guarded)) {
            guarded_number_[id] = static_cast<Id>(guarded_count_++);
        }
    }
    const boost::dynamic_bitset<> none(guarded_count_);
    const auto certain = [&](Id id) -> const boost::dynamic_bitset<>& { return is_guarded(id) ? certain_[id] : none; };
    for (Id id = 0; id < nodes.size(); ++id) {
        if (!is_guarded(id)) continue;
        const ir::Node& node = nodes[id];
        if (node.op == Op::branch) {
            certain_[id] = certain(node.words[0]) | (certain(node.words[1]) & certain(node.words[2]));
        } else {
            certain_[id] = none;
            for (const Id operand : inputs_[id]) certain_[id] |= certain(operand);
        }
        certain_[id].set(guarded_number_[id]);
    }
}

std::vector<Id> Scheduler::pending_below(std::span<const Id> roots) {
    std::vector<Id> pending;
    std::unordered_set<Id> seen;
    const auto reach = [&](Id id) {
        if (is_done_[id] == 0 && seen.insert(id).second) pending.push_back(id);
    };
    std::ranges::for_each(roots, reach);
    std::size_t expanded = 0;
    while (expanded < pending.size()) std::ranges::for_each(inputs_[pending[expanded++]], reach);
    std::ranges::sort(pending);
    return pending;
}

std::vector<Id> Scheduler::choose_for_this_block(std::span<const Id> roots, const std::vector<Id>& pending) {
    boost::dynamic_bitset<> certain(guarded_count_);
    for (const Id root : roots) {
        if (guarded_number_[root] != ir::no_id) certain |= certain_[root];
    }
    std::unordered_set<Id> risky;
    for (const Id id : pending) {
        if (guarded_number_[id] == ir::no_id || certain.test(guarded_number_[id])) continue;
        const auto is_risky = [&](Id operand) { return risky.contains(operand); };
        if (must_not_run_early(nodes_[id]) || std::ranges::any_of(inputs_[id], is_risky)) risky.insert(id);
    }

    std::unordered_map<Id, Demand> demands;
    const auto demand = [&](Id id, const Demand& more) { demands.try_emplace(id, more).first->second.join(more); };
    for (const Id root : roots) demand(root, {Demand::By::block});
    std::vector<Id> chosen;
    for (std::size_t i = pending.size(); i-- > 0;) {
        const ir::Node& node = nodes_[pending[i]];
        Demand own = demands.at(pending[i]);
        if (own.by == Demand::By::several_arms && !risky.contains(pending[i])) own.by = Demand::By::block;
        if (own.by == Demand::By::block) chosen.push_back(pending[i]);
        for (std::size_t k = 0; k < inputs_[pending[i]].size(); ++k) {
            const bool opens_arm = own.by == Demand::By::block && node.op == Op::branch && k > 0;
            demand(inputs_[pending[i]][k], opens_arm ? Demand{Demand::By::arm, node.words[0], k} : own);
        }
    }
    std::ranges::reverse(chosen);
    return chosen;
}

Block Scheduler::schedule(std::span<const Id> roots) {
    const std::vector<Id> pending = pending_below(roots);
    const std::vector<Id> chosen = choose_for_this_block(roots, pending);

    // Wave n holds what needs n rounds of `if`s. Branches of one wave and condition can share an `if`.
    std::unordered_map<Id, int> next_wave;
    std::map<std::tuple<int, bool, Id>, std::vector<Id>> groups;
    for (const Id id : pending) {
        const ir::Node& node = nodes_[id];
        int wave = 0;
        for (const Id operand : inputs_[id]) wave = std::max(wave, next_wave[operand]);
        const bool is_chosen = std::ranges::binary_search(chosen, id);
        const bool is_if = is_chosen && node.op == Op::branch;
        next_wave[id] = is_if ? wave + 1 : wave;
        if (is_chosen) groups[{wave, is_if, is_if ? node.words[0] : id}].push_back(id);
    }

    Block block;
    for (const auto& [order, members] : groups) {
        Step& step = block.emplace_back(Step{members, {}, {}});
        if (std::get<bool>(order)) {
            step.first = schedule_arm(members, 1);
            step.second = schedule_arm(members, 2);
        } else if (nodes_[members[0]].op == Op::loop) {
            schedule_loop(members[0], step);
        }
        for (const Id id : members) {
            is_done_[id] = 1;
            done_in_order_.push_back(id);
        }
    }
    return block;
}

Block Scheduler::schedule_arm(const std::vector<Id>& branches, std::size_t operand) {
    std::vector<Id> roots;
    roots.reserve(branches.size());
    for (const Id id : branches) roots.push_back(nodes_[id].words[operand]);
    return scoped([&] { return schedule(roots); });
}

Block Scheduler::scoped(const std::function<Block()>& schedule_inside) {
    const std::size_t outer = done_in_order_.size();
    Block block = schedule_inside();
    for (; done_in_order_.size() > outer; done_in_order_.pop_back()) is_done_[done_in_order_.back()] = 0;
    return block;
}

void Scheduler::schedule_loop(Id id, Step& step) {
    const ir::Loop loop = ir::loop_at(nodes_, id);
    const auto schedule_region = [this](const ir::Region& region) {
        Block block = schedule_statements(region.statements);
        append_steps(block, schedule(as_span(region.values)));
        return block;
    };
    step.second = scoped([&] {
        step.first = schedule_region(loop.test);
        return schedule_region(loop.step);
    });
}

ir::IdList Scheduler::inputs_of_statement(const ir::Node& statement) const {
    if (statement.op == Op::run) return inputs_[statement.words[0]];
    if (statement.op != Op::when) return {statement.operands().begin(), statement.operands().end()};
    // A checked access has its operands computed before the check, where later statements can use them too.
    const ir::Node& otherwise = nodes_[statement.words[2]];
    const bool is_check = otherwise.op == Op::link && nodes_[otherwise.words[0]].op == Op::fail;
    ir::IdList inputs = is_check ? inputs_[nodes_[statement.words[1]].words[0]] : ir::IdList();
    inputs.push_back(statement.words[0]);
    return inputs;
}

Block Scheduler::schedule_statements(const ir::IdList& statements) {
    Block block;
    for (const Id id : statements) {
        const ir::Node& node = nodes_[id];
        if (node.op == Op::nothing || node.op == Op::fail) {
            append_steps(block, schedule({&id, 1}));
            continue;
        }
        const ir::IdList inputs = inputs_of_statement(node);
        append_steps(block, schedule(as_span(inputs)));
        Step& step = block.emplace_back(Step{{id}, {}, {}});
        if (node.op == Op::run) schedule_loop(node.words[0], step);
        if (node.op != Op::when) continue;
        step.first = scoped([&] { return schedule_statements(ir::items_of(nodes_, node.words[1])); });
        step.second = scoped([&] { return schedule_statements(ir::items_of(nodes_, node.words[2])); });
    }
    return block;
}

} // namespace clcoll::detail::codegen
