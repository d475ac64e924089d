// Sets up the call of a function's thunk, follows it, and reads the result.

#include "lift/recipe.hpp"

#include "lift/emitter.hpp"
#include "lift/walker.hpp"

#include <atomic>

namespace clcoll::detail::lifting {
namespace {

/// The areas are the stack, the list of pointers to the arguments, the result, and then each argument.
constexpr std::size_t list_area = 1;
constexpr std::size_t result_area = 2;
constexpr std::size_t first_argument_area = 3;

std::vector<Area> areas_for(const CompiledCode& code) {
    std::vector<Area> areas{{layout::stack, layout::stack_bytes, true}};
    const auto add = [&](std::size_t size, bool is_writable) {
        areas.push_back({areas.back().first + areas.back().size, size, is_writable});
    };
    add(sizeof(void*) * code.arguments.size(), false);
    add(code.result.stride, true);
    for (const HostLayout& argument : code.arguments) add(argument.stride, false);
    return areas;
}

/// Compiled code converts short floats by their bits.
constexpr Type held_as(Type type) {
    return ir::is_integer(type) || is_short_float(type) ? integer_of(size_of(type)) : type;
}

State state_at_call(Ledger& ledger, std::span<const Area> areas, const CompiledCode& code, const void* closure) {
    Terms& terms = ledger.terms;
    const auto address_of = [&](std::size_t area) { return terms.leaf(leaf::area, Type::u64, area); };
    State state{std::vector<Byte>(areas.back().first + areas.back().size), {}, {}};
    const auto put = [&](std::size_t area, std::size_t offset, Term value) {
        std::ranges::copy(Pack(value), &state.bytes[areas[area].first + offset]);
    };
    std::uint64_t slot = 0;
    for (std::size_t k = 0; k < code.arguments.size(); ++k) {
        put(list_area, sizeof(void*) * k, address_of(first_argument_area + k));
        const HostLayout& argument = code.arguments[k];
        for (std::size_t fiber = 0; fiber < argument.types.size(); ++fiber) {
            const Type type = argument.types[fiber];
            const Term param = terms.leaf(Op::param, held_as(type), slot++);
            put(first_argument_area + k, argument.offsets[fiber],
                type == Type::boolean ? flag(param, Type::u8) : param);
        }
    }
    Machine machine(ledger, areas, state);
    machine.set(rsp, address_of(0) + layout::stack_bytes);
    machine.set(rdi, terms.closure(closure));
    machine.set(rsi, address_of(list_area));
    machine.set(rdx, address_of(result_area));
    return state;
}

std::vector<Term> results_in(Terms& terms, ByteView area, const HostLayout& result) {
    std::vector<Term> results;
    for (std::size_t fiber = 0; fiber < result.types.size(); ++fiber) {
        const Type type = result.types[fiber];
        const Term value =
            joined(terms, area.subspan(result.offsets[fiber]), type == Type::boolean ? Type::u8 : held_as(type));
        results.push_back(type == Type::boolean ? negation(is_zero(value)) : value);
    }
    return results;
}

/// Throws `NewTargets`.
void walk_once(const CompiledCode& code, const void* closure, const Modules& modules, Progress& progress,
               Recipe& recipe) {
    const std::vector<Area> areas = areas_for(code);
    std::vector<Type> params;
    for (const HostLayout& argument : code.arguments)
        params.insert(params.end(), argument.types.begin(), argument.types.end());
    Ledger ledger(modules);
    Emitter emitter(ledger, params, recipe);
    try {
        // Any address of code will do to return to.
        const auto thunk = reinterpret_cast<Address>(code.thunk);
        const std::optional<State> end =
            Walker(ledger, areas, progress).call(thunk, thunk, state_at_call(ledger, areas, code, closure));
        if (!end) throw Abandonment{ledger.findings.exits.back().reason};
        emitter.emit_assumptions();
        const ByteView result = ByteView(end->bytes).subspan(areas[result_area].first);
        emitter.emit_function(results_in(ledger.terms, result, code.result), code.result.types,
                              all_of(ledger.terms, end->path));
    } catch (const Abandonment& abandonment) {
        emitter.emit_assumptions();
        recipe.refusal = abandonment.reason;
    } catch (const Refusal& refusal) {
        emitter.emit_assumptions();
        recipe.refusal = refusal.reason;
    }
}

} // namespace

Recipe read_function(const CompiledCode& code, const void* closure) {
    static std::atomic<std::int64_t> serials{0};
    Recipe recipe;
    recipe.serial = ++serials;
    recipe.closed_modules = closed_modules();
#ifndef __x86_64__
    recipe.refusal = "only the code of x86-64 can be read";
#endif
    const Modules modules;
    Progress progress;
    for (std::optional<NewTargets> found; recipe.refusal.empty();) {
        try {
            for (const Address target : found ? found->targets : std::vector<Address>())
                found->code->add_target(found->jump, target);
            walk_once(code, closure, modules, progress, recipe);
            break;
        } catch (const NewTargets& more) {
            found = more;
        } catch (const Abandonment& abandonment) {
            recipe.refusal = abandonment.reason;
        }
    }
    return recipe;
}

} // namespace clcoll::detail::lifting
