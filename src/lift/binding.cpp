#include "lift/binding.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <mutex>

namespace clcoll::detail::lifting {

struct Recipes {
    std::mutex mutex;
    /// The one that was used last comes first.
    std::vector<std::shared_ptr<const Recipe>> kept;
};

namespace {

constexpr std::size_t most_recipes = 32;

/// Never freed: a static's destructor may still run a pipeline.
Recipes& recipes_of(CompiledCode& code) {
    Recipes* existing = code.recipes.load(std::memory_order_acquire);
    if (existing != nullptr) return *existing;
    auto fresh = std::make_unique<Recipes>();
    return code.recipes.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

/// False if the recipe is not for these captures.
bool take_steps(const Recipe& recipe, const void* closure, decltype(Binding::values)& values) {
    values.assign(recipe.steps.size(), 0);
    for (std::size_t k = 1; k < values.size(); ++k) {
        const auto& [key, operand_type, assumed] = recipe.steps[k];
        const std::array operands{values[key.operands[0]], values[key.operands[1]], values[key.operands[2]]};
        switch (key.op) {
        case Op::literal: values[k] = key.bits; break;
        case leaf::closure: values[k] = reinterpret_cast<Address>(closure); break;
        case leaf::window: break;
        case Op::load:
            if (key.bits != 0) {
                read_mapped_word(operands[0], size_of(key.type), &values[k]);
            } else if (!read_memory(operands[0], size_of(key.type), &values[k])) {
                return false;
            }
            break;
        default: values[k] = apply(key, operand_type, operands);
        }
        if (assumed && values[k] != *assumed) return false;
    }
    return true;
}

bool is_in_closure(const Recipe& recipe, const Step& load) {
    const TermKey& address = recipe.steps[load.key.operands[0]].key;
    const bool is_displaced = address.op == Op::add && recipe.steps[address.operands[1]].key.op == Op::literal;
    return (is_displaced ? recipe.steps[address.operands[0]].key : address).op == leaf::closure;
}

Binding refused(const char* reason) {
    auto recipe = std::make_shared<Recipe>();
    recipe->refusal = reason;
    return {std::move(recipe), {}};
}

} // namespace

bool Binding::reads(std::span<const std::byte> memory) const {
    const auto first = reinterpret_cast<Address>(memory.data());
    return !memory.empty() && std::ranges::any_of(recipe->steps, [&](const Step& step) {
        if (step.key.op != Op::load || is_in_closure(*recipe, step)) return false;
        const Address address = values[step.key.operands[0]];
        return address < first + memory.size() && first < address + size_of(step.key.type);
    });
}

Binding bind(CompiledCode& code, const void* closure) {
    if (std::fegetround() != FE_TONEAREST) return refused("the rounding mode is not to nearest");
    Recipes& recipes = recipes_of(code);
    const std::uint64_t closed = closed_modules();
    Binding binding;
    {
        const std::lock_guard lock(recipes.mutex);
        std::vector<std::shared_ptr<const Recipe>>& kept = recipes.kept;
        std::erase_if(
            kept, [closed](const std::shared_ptr<const Recipe>& recipe) { return recipe->closed_modules != closed; });
        for (auto recipe = kept.begin(); recipe != kept.end(); ++recipe) {
            if (!take_steps(**recipe, closure, binding.values)) continue;
            std::rotate(kept.begin(), recipe, recipe + 1);
            binding.recipe = kept.front();
            return binding;
        }
    }
    binding.recipe = std::make_shared<const Recipe>(read_function(code, closure));
    if (!take_steps(*binding.recipe, closure, binding.values))
        return refused("another thread is changing its captures");
    const std::lock_guard lock(recipes.mutex);
    if (recipes.kept.size() == most_recipes) recipes.kept.pop_back();
    recipes.kept.insert(recipes.kept.begin(), binding.recipe);
    return binding;
}

} // namespace clcoll::detail::lifting
