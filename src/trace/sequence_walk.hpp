#pragma once
// A sequence inside a function, as one step that takes an element through every map and filter.

#include "ir/small_vector.hpp"
#include "trace/vocabulary.hpp"

#include <clcoll/detail/core/sequence.hpp>

#include <functional>
#include <span>

namespace clcoll::detail::tracing {

using Values = SmallVector<Value>;

class SequenceWalk {
public:
    using Consume = std::function<void(Value* state, const Values& element)>;

    explicit SequenceWalk(const SequenceRecipe& recipe);

    Value trips() const { return trips_; }
    bool is_filtered() const { return is_filtered_; }

    /// The whole walk as one loop. It stops early where `test(counter, state...)` is false.
    void run(Values& state, const Consume& consume, const Body* test = nullptr) const;

    // For a walk in loops of the caller's own.

    /// Appends the counts that `zip_with_index` needs after a filter.
    void add_counts(Values& state) const;
    void step(Value counter, std::span<Value> state, const Consume& consume) const;

private:
    const SequenceRecipe& recipe_;
    Value from_;
    Value to_;
    Value trips_;
    bool is_filtered_ = false;
    std::size_t count_count_ = 0;
};

/// `value`, which the caller knows to lie in [from, to).
Value known_within(Value value, Value from, Value to);

/// Runs a loop whose step changes the state in place.
void repeat_step(Value trips, std::span<Value> state, const std::function<void(Value, std::span<Value>)>& step,
                 const Body* test = nullptr);

} // namespace clcoll::detail::tracing
