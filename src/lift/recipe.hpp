#pragma once
// What reading a function gives. It serves every later call whose captures lead the same way through the code.

#include "ir/cost.hpp"
#include "ir/function.hpp"
#include "lift/terms/terms.hpp"

#include <clcoll/detail/core/compiled.hpp>

#include <optional>
#include <string>
#include <vector>

namespace clcoll::detail::lifting {

/// A number that the host finds for each call. Its operands are the numbers of earlier steps, and step 0 is none.
struct Step {
    TermKey key;
    Type operand_type = Type::u64;
    /// The value that the recipe is for, if it is for only one.
    std::optional<std::uint64_t> assumed = std::nullopt;
};

struct TableRecipe {
    struct Field {
        /// From the start of a row.
        std::int64_t offset;
        Type type;

        friend bool operator==(const Field&, const Field&) = default;
    };

    // These are steps.
    std::size_t base = 0;
    std::size_t first_row = 0;
    std::size_t row_count = 0;

    std::uint64_t offset = 0;
    std::int64_t stride = 1;
    std::uint64_t last_row = 0;
    bool is_walked = false;
    std::vector<Field> fields = {};
};

struct ExitRecipe {
    std::string reason;
    /// Set if the element only missed this table's window.
    std::optional<std::size_t> table;
};

struct Recipe {
    /// Why the device cannot run it at all, or empty.
    std::string refusal;
    std::vector<Step> steps = std::vector<Step>(1);
    /// The bits of its constants are the numbers of steps, and the slots of its lookups those of tables.
    ir::Function function;
    std::vector<TableRecipe> tables;
    /// An element that takes one fails with `Failure::left_to_host`, the exit's number, the row, and `serial`.
    std::vector<ExitRecipe> exits;
    std::int64_t serial = 0;
    /// Of one element, in additions, if each loop takes `ir::guessed_steps`.
    std::int64_t cost = 0;
    bool uses_doubles = false;
    /// Whether it has a loop that only the element ends.
    bool may_not_end = false;
    std::uint64_t closed_modules = 0;
};

/// Reads `code`, for the captures that `closure` has now.
Recipe read_function(const CompiledCode& code, const void* closure);

} // namespace clcoll::detail::lifting
