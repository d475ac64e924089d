#pragma once
// Sequences inside a function, untyped. Outside a trace each of these computes at once.

#include <clcoll/detail/core.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace clcoll::detail {

struct SequenceStage {
    enum class Kind : std::uint8_t { map, filter, index };

    Kind kind;
    std::size_t result_count = 0;
    std::function<void(const Value*, Value*)> apply = nullptr;
};

/// The integers of [from, to), and what is done to them. Without `from` they start at zero.
struct SequenceRecipe {
    std::optional<Value> from;
    Value to;
    std::vector<SequenceStage> stages;
};

/// `step` takes the state and then the element, and gives the next state.
void fold_sequence(const SequenceRecipe& recipe, std::span<Value> state, Body step);
void reduce_sequence(const SequenceRecipe& recipe, Reduction kind, std::span<const Type> element_types,
                     std::span<const Type> result_types, Value* results);

} // namespace clcoll::detail
