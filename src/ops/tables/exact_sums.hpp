#pragma once
// Float sums that do not depend on their order. A float is cut into digits of 32 bits at fixed places, each digit is
// added to a word of its own as an integer, and the exact total is rounded once. A word has room for 2^31 digits.

#include "ops/tables/table.hpp"

namespace clcoll::detail::ops {

class ExactFloatSum {
public:
    /// Its words are those from `first_word` on.
    ExactFloatSum(Type type, ExponentRange range, std::int64_t first_word);

    std::int64_t word_count() const { return word_count_; }
    /// The most digits that one float has.
    std::size_t update_count() const;

    /// Adds nothing for an infinity or a NaN. It clears `fits` if `x` has bits outside the range.
    void add_updates(Value x, SmallVector<Update>& updates, Value& fits) const;
    /// The nearest float, with +0 for zero.
    Value total(const std::function<Value(Value word)>& read) const;

private:
    Type type_;
    std::int64_t first_word_;
    std::int64_t word_count_;
    /// What the lowest bit of the first word is worth.
    int low_;
};

} // namespace clcoll::detail::ops
