#include "lift/emitter.hpp"

#include "ir/structure.hpp"

#include <algorithm>
#include <unordered_set>

namespace clcoll::detail::lifting {
namespace {

/// Drivers take seconds to build more.
constexpr std::size_t most_operations = 4000;

std::uint32_t loop_of(Term leaf) { return static_cast<std::uint32_t>(leaf->bits >> 32U); }
std::size_t slot_in_loop(Term leaf) { return leaf->bits & ones(32); }
bool is_passed_in(Term term) { return term.is_steady() || term.is(leaf::window); }

bool only_counts(Term term, int depth = 0) {
    constexpr int deepest = 8;
    if (term.is_steady() || term.is(Op::counter)) return true;
    for (std::size_t k = 0; k < 3 && term->operands[k] != 0; ++k) {
        if (depth == deepest || !only_counts(term[k], depth + 1)) return false;
    }
    return term->operands[0] != 0 && !term.is(Op::lookup);
}

/// Whether one of the conditions of loop `number` is on its counter alone.
bool is_counted(Term goes_on, std::uint32_t number) {
    for (; goes_on.is(Op::bit_and); goes_on = goes_on[0]) {
        if (goes_on[1]->scope == number && only_counts(goes_on[1])) return true;
    }
    return goes_on->scope == number && only_counts(goes_on);
}

constexpr bool cares_for_sign(Op op) {
    return op == Op::divide || op == Op::modulo || op == Op::shift_right || op == Op::min || op == Op::max ||
           op == Op::less || op == Op::less_equal || op == Op::multiply_high || op == Op::popcount ||
           op == Op::leading_zeros;
}

} // namespace

Emitter::Emitter(Ledger& ledger, std::span<const Type> params, Recipe& recipe)
    : ledger_(ledger), params_(params), recipe_(recipe) {}

std::size_t Emitter::step_of(Term term) {
    // Without recursion, since a long computation on captures is a deep term.
    for (std::vector<Term> open{term}; !open.empty();) {
        const Term next = open.back();
        Step step{*next.operator->()};
        for (std::size_t k = 0; k < 3 && step.key.operands[k] != 0; ++k) {
            const auto found = steps_.find(next[k]->id);
            if (found == steps_.end()) open.push_back(next[k]);
            if (found != steps_.end()) step.key.operands[k] = static_cast<TermId>(found->second);
        }
        if (open.back() != next) continue;
        open.pop_back();
        if (next->operands[0] != 0) step.operand_type = next[0]->type;
        // A module's variables are mapped for as long as its code is.
        if (next.is(Op::load)) step.key.bits = next[0].is_literal() && ledger_.modules.holds(next[0]->bits) ? 1 : 0;
        if (steps_.try_emplace(next->id, recipe_.steps.size()).second) recipe_.steps.push_back(step);
    }
    return steps_[term->id];
}

void Emitter::emit_assumptions() {
    for (const Term term : ledger_.findings.assumptions) {
        const std::size_t step = step_of(term);
        recipe_.steps[step].assumed = term->value;
    }
}

void Emitter::add_cost(Term term) {
    std::int64_t cost = term->operands[0] != 0 ? ir::cost_of(term->op).time : 0;
    for (std::uint16_t level = std::min<std::uint16_t>(level_of(term->scope), 3); level > 0; --level)
        cost *= ir::guessed_steps;
    recipe_.cost += cost;
}

void Emitter::find_needed(std::vector<Term> open) {
    std::unordered_set<TermId> seen;
    while (!open.empty()) {
        const Term term = open.back();
        open.pop_back();
        if (!seen.insert(term->id).second) continue;
        if (seen.size() > most_operations) throw Abandonment{"it is too long: it has over 4,000 operations"};
        if (term.is(leaf::area)) throw Abandonment{"its result depends on the address of an element or a variable"};
        if (term.is(leaf::unknown)) throw Abandonment{"it reads a flag of the processor that is not followed"};
        recipe_.uses_doubles = recipe_.uses_doubles || term->type == Type::f64;
        if (is_passed_in(term)) continue;
        add_cost(term);
        for (std::size_t k = 0; k < 3 && term->operands[k] != 0; ++k) open.push_back(term[k]);
        if (term.is(Op::counter)) loops_[loop_of(term)].counts = true;
        if (!term.is(Op::state) && !term.is(Op::result)) continue;
        const LoopTerms& loop = ledger_.loops[loop_of(term)];
        loops_[loop_of(term)].slots[slot_in_loop(term)];
        open.insert(open.end(), {loop.goes_on, loop.start[slot_in_loop(term)], loop.next[slot_in_loop(term)]});
        if (loop.trips) open.push_back(loop.trips);
    }
    for (auto& [number, loop] : loops_) {
        for (ir::Id next = 0; auto& [slot, renumbered] : loop.slots) renumbered = next++;
    }
}

std::uint16_t Emitter::level_of(std::uint32_t scope) const {
    std::uint16_t level = 0;
    for (; scope != 0; scope = ledger_.loops[scope].outer) ++level;
    return level;
}

TableRecipe& Emitter::table_of(std::size_t number) {
    recipe_.tables.resize(std::max(recipe_.tables.size(), number + 1));
    if (recipe_.tables[number].base == 0) {
        const Table& table = ledger_.tables[number];
        const auto window = [&](std::size_t k) {
            return step_of(ledger_.terms.leaf(leaf::window, Type::u64, 2 * number + k));
        };
        recipe_.tables[number] = {step_of(table.base), window(0),      window(1),      table.offset,
                                  table.stride,        table.last_row, table.is_walked};
    }
    return recipe_.tables[number];
}

ir::Id Emitter::argument_for(Term term, Type type) {
    if (term.is(leaf::window)) table_of(term->bits / 2);
    const auto [found, is_new] = constants_.try_emplace({term->id, type});
    if (is_new) found->second = graph_.constant(type, step_of(term));
    return found->second;
}

/// `term` as a `type`, which differs from its own at most in sign, for a node within the loop `scope`.
ir::Id Emitter::use(Term term, Type type, std::uint32_t scope) {
    const bool is_address = term->type == Type::u64 && term.is_literal() && ledger_.modules.holds(term->bits);
    if (term.is_literal() && !is_address) return graph_.literal(type, term->bits);
    if (is_passed_in(term)) return argument_for(term, type);
    const ir::Id id = graph_.convert(type, node_of(term));
    return term->scope == scope ? id : graph_.add({Op::outer, type, level_of(term->scope), {id, 0, 0}});
}

/// LLVM's `x < 0 ? -0.0 : x` may give the other zero. It cannot see into an argument.
ir::Id Emitter::use_as_choice(Term term, Type type, std::uint32_t scope) {
    const bool is_negative_zero = term.size() >= 4 && term.equals(sign_bit(term->type));
    return is_negative_zero ? argument_for(term, type) : use(term, type, scope);
}

ir::Id Emitter::node_of(Term term) {
    if (const auto found = nodes_.find(term->id); found != nodes_.end()) return found->second;
    const ir::Id id = emit(term);
    return nodes_[term->id] = id;
}

/// Where the sign makes no difference, that of the operands is kept, so that the graph looks like a traced one.
Type Emitter::natural_type(Term term, std::initializer_list<std::size_t> operands) {
    for (const std::size_t k : operands) {
        if (term->operands[k] != 0 && !is_passed_in(term[k])) return graph_.type(node_of(term[k]));
    }
    return term[*operands.begin()]->type;
}

ir::Id Emitter::emit_operation(Term term) {
    const Op op = term->op;
    const Type type = cares_for_sign(op) ? with_sign(term[0]->type, term->sign)
                      : op == Op::ldexp  ? term->type
                                         : natural_type(term, {0, 1});
    const bool chooses = op == Op::min || op == Op::max;
    const bool is_promoted = ir::is_integer(type) && size_of(type) < 4 && !chooses;
    const Type working = is_promoted ? Type::i32 : type;
    ir::Node node{op, term->type == Type::boolean ? Type::boolean : working, 0, {}};
    for (std::size_t k = 0; k < ir::arity(op); ++k) {
        if (op == Op::ldexp && k == 1)
            node.words[k] = use(term[k], Type::i32, term->scope);
        else if (chooses && !ir::is_integer(type))
            node.words[k] = use_as_choice(term[k], type, term->scope);
        else
            node.words[k] = graph_.convert(working, use(term[k], type, term->scope));
    }
    return graph_.convert(term->type == Type::boolean ? Type::boolean : type, graph_.add(node));
}

ir::Id Emitter::emit_lookup(Term term) {
    const std::size_t number = term->bits / Table::reach;
    const ir::Id row = use(term[0], Type::i64, term->scope);
    std::vector<TableRecipe::Field>& fields = table_of(number).fields;
    const TableRecipe::Field field{static_cast<std::int64_t>(term->bits % Table::reach - Table::reach / 2), term->type};
    auto found = std::ranges::find(fields, field);
    if (found == fields.end()) found = fields.insert(found, field);
    return graph_.add({Op::lookup,
                       term->type,
                       ir::trusted_bit,
                       {row, static_cast<ir::Id>(number), static_cast<ir::Id>(found - fields.begin())}});
}

ir::Id Emitter::emit_loop(std::uint32_t number) {
    EmittedLoop& emitted = loops_[number];
    if (emitted.node != ir::no_id) return emitted.node;
    const LoopTerms& terms = ledger_.loops[number];
    recipe_.may_not_end = recipe_.may_not_end || !is_counted(terms.goes_on, number);
    ir::Loop loop;
    loop.level = level_of(terms.outer);
    loop.trips = terms.trips      ? use(terms.trips, terms.trips->type, terms.outer)
                 : emitted.counts ? graph_.literal(~std::uint64_t{0})
                                  : graph_.nothing();
    for (const Term condition : terms.counted_conditions) nodes_[condition->id] = graph_.literal(true);
    loop.test.values = {use(terms.goes_on, Type::boolean, number)};
    for (const auto& [slot, renumbered] : emitted.slots) {
        loop.start.push_back(use(terms.start[slot], terms.start[slot]->type, terms.outer));
        loop.step.values.push_back(use(terms.next[slot], terms.start[slot]->type, number));
    }
    recipe_.function.loop_depth = std::max(recipe_.function.loop_depth, level_of(number));
    return emitted.node = ir::add_loop(graph_, loop);
}

ir::Id Emitter::emit(Term term) {
    const auto operand = [&](std::size_t k, Type type) { return use(term[k], type, term->scope); };
    const auto own_level = [&] { return level_of(ledger_.loops[loop_of(term)].outer); };
    const auto own_slot = [&] { return loops_[loop_of(term)].slots[slot_in_loop(term)]; };
    switch (term->op) {
    case Op::param: {
        const ir::Id param = graph_.leaf(Op::param, params_[term->bits], static_cast<ir::Id>(term->bits));
        return is_short_float(params_[term->bits]) ? graph_.add({Op::bit_cast, Type::u16, 0, {param, 0, 0}}) : param;
    }
    case Op::counter: {
        const Term trips = ledger_.loops[loop_of(term)].trips;
        return graph_.convert(term->type, graph_.add({Op::counter, (trips ? trips : term)->type, own_level(), {}}));
    }
    case Op::state: return graph_.add({Op::state, term->type, own_level(), {0, own_slot(), 0}});
    case Op::result: return graph_.add({Op::result, term->type, 0, {emit_loop(loop_of(term)), own_slot(), 0}});
    case Op::lookup: return emit_lookup(term);
    case Op::bit_cast: return graph_.add({Op::bit_cast, term->type, 0, {operand(0, natural_type(term, {0})), 0, 0}});
    case Op::convert: {
        const bool narrows =
            ir::is_integer(term->type) && ir::is_integer(term[0]->type) && term.size() < term[0].size();
        const Type from = narrows ? natural_type(term, {0}) : with_sign(term[0]->type, term->sign);
        const Sign sign = narrows ? (ir::is_signed_integer(from) ? Sign::yes : Sign::no) : term->sign;
        return graph_.convert(with_sign(term->type, sign), operand(0, from));
    }
    case Op::select:
    case Op::branch: {
        const ir::Id condition = operand(0, Type::boolean);
        if (ir::is_integer(term->type) && term[1].equals(1) && term[2].equals(0))
            return graph_.convert(term->type, condition);
        const Type type = natural_type(term, {1, 2});
        return graph_.add(
            {term->op,
             type,
             0,
             {condition, use_as_choice(term[1], type, term->scope), use_as_choice(term[2], type, term->scope)}});
    }
    default: return emit_operation(term);
    }
}

void Emitter::emit_function(std::span<const Term> results, std::span<const Type> types, Term stays) {
    Term taken = ledger_.terms.literal(Type::u64, 0);
    Term row = taken;
    for (const Exit& exit : ledger_.findings.exits) {
        if (stays.equals(1)) break;
        taken = choose(exit.is_taken, taken.like(recipe_.exits.size()), taken);
        if (exit.row) row = choose(exit.is_taken, exit.row, row);
        recipe_.exits.push_back({exit.reason, exit.row ? std::optional(exit.table) : std::nullopt});
    }
    std::vector<Term> roots(results.begin(), results.end());
    if (!recipe_.exits.empty()) roots.insert(roots.end(), {stays, taken, row});
    find_needed(roots);

    ir::Function& function = recipe_.function;
    for (std::size_t k = 0; k < results.size(); ++k) {
        function.results.push_back(is_short_float(types[k])
                                       ? graph_.add({Op::bit_cast, types[k], 0, {use(results[k], Type::u16, 0), 0, 0}})
                                       : use(results[k], types[k], 0));
    }
    if (!recipe_.exits.empty()) {
        recipe_.steps.push_back({{Op::literal, Type::u64, Sign::no, {}, static_cast<std::uint64_t>(recipe_.serial)}});
        const ir::Id serial = graph_.constant(Type::i64, recipe_.steps.size() - 1);
        for (ir::Id& result : function.results) {
            result = graph_.checked(use(stays, Type::boolean, 0), result, ir::Failure::left_to_host,
                                    use(taken, Type::i64, 0), use(row, Type::i64, 0), serial);
        }
    }
    graph_.extract(std::array{as_span(function.results)}, function.nodes);
    function.rounds_each_operation = true;
}

} // namespace clcoll::detail::lifting
