#pragma once
// The processor's flags. Most are never read, so they are kept as the operation that set them, and a comparison with
// its jump becomes one comparison again.

#include "lift/terms/terms.hpp"

#include <array>

namespace clcoll::detail::lifting {

/// The first five are flags themselves.
enum class Test : std::uint8_t { carry, zero, sign, overflow, parity, below_or_equal, less, less_or_equal };

struct Condition {
    Test test;
    bool is_negated;
};

class Flags {
public:
    static constexpr std::size_t count = 5;

    /// Unknown ones.
    Flags() = default;

    static Flags of_addition(Term a, Term b) { return {Source::addition, a, b}; }
    static Flags of_subtraction(Term a, Term b) { return {Source::subtraction, a, b}; }
    /// With carry and overflow clear.
    static Flags of_result(Term result) { return {Source::result, result, {}}; }
    static Flags of_floats(Term a, Term b) { return {Source::floats, a, b}; }

    /// The same, but for one flag. A null `value` makes it unknown.
    Flags with(Test flag, Term value) const;
    Term holds(Terms& terms, Condition condition) const;
    Term holds(Terms& terms, Test test) const;

    /// `a` where `condition` holds, and else `b`.
    static Flags either(Term condition, const Flags& a, const Flags& b);

    friend bool operator==(const Flags&, const Flags&) = default;

private:
    enum class Source : std::uint8_t { none, addition, subtraction, result, floats };

    Flags(Source source, Term a, Term b) : source_(source), a_(a), b_(b) {}

    Term from_source(Test flag) const;
    Term from_floats(Test test) const;

    Source source_ = Source::none;
    Term a_;
    Term b_;
    /// Those that do not follow from the source.
    std::array<bool, count> is_replaced_{};
    std::array<Term, count> replacements_{};
};

} // namespace clcoll::detail::lifting
