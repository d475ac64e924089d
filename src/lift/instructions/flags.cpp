#include "lift/instructions/flags.hpp"

#include <algorithm>

namespace clcoll::detail::lifting {

Flags Flags::with(Test flag, Term value) const {
    Flags changed = *this;
    changed.is_replaced_.at(static_cast<std::size_t>(flag)) = true;
    changed.replacements_.at(static_cast<std::size_t>(flag)) = value;
    return changed;
}

Term Flags::from_floats(Test test) const {
    switch (test) {
    case Test::carry: return negation(at_most(b_, a_));
    case Test::below_or_equal: return negation(less(b_, a_));
    case Test::zero: return negation(less(a_, b_) | less(b_, a_));
    case Test::parity: return unary(Op::isnan, a_) | unary(Op::isnan, b_);
    default: return a_->terms->truth(false);
    }
}

Term Flags::from_source(Test flag) const {
    if (source_ == Source::none) return {};
    if (source_ == Source::floats) return from_floats(flag);
    const bool adds = source_ == Source::addition;
    const bool subtracts = source_ == Source::subtraction;
    const Term result = adds ? a_ + b_ : subtracts ? a_ - b_ : a_;
    switch (flag) {
    case Test::zero: return subtracts ? equal(a_, b_) : is_zero(result);
    case Test::sign: return has_top_bit(result);
    case Test::parity: return is_zero(unary(Op::popcount, convert(Type::u32, result) & 0xffU) & 1);
    case Test::carry: return adds ? less(result, a_) : subtracts ? less(a_, b_) : a_->terms->truth(false);
    default:
        if (source_ == Source::result) return a_->terms->truth(false);
        return has_top_bit((a_ ^ result) & (adds ? b_ ^ result : a_ ^ b_));
    }
}

Term Flags::holds(Terms& terms, Test test) const {
    if (const auto k = static_cast<std::size_t>(test); k < count) {
        const Term value = is_replaced_[k] ? replacements_[k] : from_source(test);
        // Each is a new term, or two of them would cancel.
        return value ? value : terms.leaf(leaf::unknown, Type::boolean, terms.size());
    }
    const bool is_whole = std::ranges::count(is_replaced_, true) == 0;
    if (is_whole && source_ == Source::floats && test == Test::below_or_equal) return from_floats(test);
    if (is_whole && source_ == Source::subtraction)
        return test == Test::less ? less(a_, b_, Sign::yes)
                                  : at_most(a_, b_, test == Test::less_or_equal ? Sign::yes : Sign::no);
    if (is_whole && source_ == Source::result && test == Test::less_or_equal) return at_most(a_, a_.like(0), Sign::yes);
    if (test == Test::less) return holds(terms, Test::sign) ^ holds(terms, Test::overflow);
    return holds(terms, Test::zero) | holds(terms, test == Test::below_or_equal ? Test::carry : Test::less);
}

Term Flags::holds(Terms& terms, Condition condition) const {
    const Term value = holds(terms, condition.test);
    return condition.is_negated ? negation(value) : value;
}

Flags Flags::either(Term condition, const Flags& a, const Flags& b) {
    if (a == b) return a;
    Terms& terms = *condition->terms;
    Flags merged;
    for (const Test flag : {Test::carry, Test::zero, Test::sign, Test::overflow, Test::parity})
        merged = merged.with(flag, choose(condition, a.holds(terms, flag), b.holds(terms, flag)));
    return merged;
}

} // namespace clcoll::detail::lifting
