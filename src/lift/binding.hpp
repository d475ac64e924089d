#pragma once
// A recipe with the numbers of one call. Recipes are kept with their function's type, so a warm call reads no code.

#include "lift/process.hpp"
#include "lift/recipe.hpp"

#include <memory>

namespace clcoll::detail::lifting {

struct Binding {
    /// Whether it has read any of these bytes, other than in the function object itself.
    bool reads(std::span<const std::byte> memory) const;

    std::shared_ptr<const Recipe> recipe;
    /// One for each step.
    SmallVector<std::uint64_t, 48> values;
};

/// Reads the captures of `closure` now.
Binding bind(CompiledCode& code, const void* closure);

} // namespace clcoll::detail::lifting
