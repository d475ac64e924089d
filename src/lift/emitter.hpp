#pragma once
// Turns the terms of a function's results into a recipe: steady ones into steps for the host, and the rest into `ir`.

#include "lift/ledger.hpp"
#include "lift/recipe.hpp"

#include <map>

namespace clcoll::detail::lifting {

class Emitter {
public:
    /// `params` are the types that the function's parameters have in `ir`.
    Emitter(Ledger& ledger, std::span<const Type> params, Recipe& recipe);

    void emit_assumptions();
    /// An element for which `stays` does not hold has taken one of the ledger's exits.
    void emit_function(std::span<const Term> results, std::span<const Type> types, Term stays);

private:
    struct EmittedLoop {
        /// Most of what changes in a loop is never read again. The others get new numbers.
        std::map<std::size_t, ir::Id> slots;
        bool counts = false;
        ir::Id node = ir::no_id;
    };

    void find_needed(std::vector<Term> open);
    void add_cost(Term term);
    std::size_t step_of(Term term);
    TableRecipe& table_of(std::size_t number);
    std::uint16_t level_of(std::uint32_t scope) const;
    ir::Id argument_for(Term term, Type type);
    ir::Id use(Term term, Type type, std::uint32_t scope);
    ir::Id use_as_choice(Term term, Type type, std::uint32_t scope);
    ir::Id node_of(Term term);
    Type natural_type(Term term, std::initializer_list<std::size_t> operands);
    ir::Id emit(Term term);
    ir::Id emit_operation(Term term);
    ir::Id emit_lookup(Term term);
    ir::Id emit_loop(std::uint32_t number);

    Ledger& ledger_;
    std::span<const Type> params_;
    Recipe& recipe_;
    ir::Graph graph_;
    std::map<TermId, std::size_t> steps_;
    std::map<TermId, ir::Id> nodes_;
    std::map<std::pair<TermId, Type>, ir::Id> constants_;
    std::map<std::uint32_t, EmittedLoop> loops_;
};

} // namespace clcoll::detail::lifting
