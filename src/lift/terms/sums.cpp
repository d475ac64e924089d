#include "lift/terms/sums.hpp"

#include <algorithm>

namespace clcoll::detail::lifting {
namespace {

/// Terms share operands, so an unlimited walk could take exponential time.
constexpr int deepest_walk = 8;

std::uint64_t bound_from_fact(Term a, Term fact) {
    const bool is_denied = fact.is(Op::logical_not);
    const Term test = is_denied ? fact[0] : fact;
    if ((!test.is(Op::less) && !test.is(Op::less_equal)) || test->sign == Sign::yes) return ~0ULL;
    const Term limit = test[is_denied ? 0 : 1];
    if (test[is_denied ? 1 : 0] != a || !limit.is_literal()) return ~0ULL;
    return limit->bits - (test.is(Op::less) != is_denied ? 1 : 0);
}

std::uint64_t bound_of(Term a, std::span<const Term> facts, int depth);

std::uint64_t bound_from_operands(Term a, std::span<const Term> facts, int depth) {
    const auto operand = [&](std::size_t k) { return bound_of(a[k], facts, depth + 1); };
    const auto counts_as_unsigned = [&] { return a->sign == Sign::no || operand(0) < sign_bit(a[0]->type); };
    std::uint64_t result = 0;
    switch (a->op) {
    case Op::convert: return ir::is_integer(a[0]->type) && counts_as_unsigned() ? operand(0) : ~0ULL;
    case Op::bit_and: return std::min(operand(0), operand(1));
    case Op::select:
    case Op::branch: return std::max(operand(1), operand(2));
    case Op::modulo: return a[1].is_literal() && counts_as_unsigned() ? a[1]->bits - 1 : ~0ULL;
    case Op::shift_right: return a[1].is_literal() && counts_as_unsigned() ? operand(0) >> a[1]->bits : ~0ULL;
    case Op::shift_left:
        return a[1].is_literal() && !__builtin_mul_overflow(operand(0), 1ULL << a[1]->bits, &result) ? result : ~0ULL;
    case Op::add: return __builtin_add_overflow(operand(0), operand(1), &result) ? ~0ULL : result;
    case Op::multiply: return __builtin_mul_overflow(operand(0), operand(1), &result) ? ~0ULL : result;
    default: return ~0ULL;
    }
}

std::uint64_t bound_of(Term a, std::span<const Term> facts, int depth) {
    if (a.is_literal()) return a->bits;
    std::uint64_t bound = all_ones(a->type);
    for (const Term fact : facts) bound = std::min(bound, bound_from_fact(a, fact));
    return depth < deepest_walk ? std::min(bound, bound_from_operands(a, facts, depth)) : bound;
}

} // namespace

Sum::Sum(Term whole) : zero(whole.like(0)) { add(whole, 1); }

void Sum::add(Term term, std::uint64_t factor, int depth) {
    const std::uint64_t all = all_ones(term->type);
    if (term.is_literal()) {
        constant = (constant + factor * term->bits) & all;
        return;
    }
    if (depth < deepest_walk) {
        if (term.is(Op::add) || term.is(Op::subtract)) {
            add(term[0], factor, depth + 1);
            return add(term[1], term.is(Op::add) ? factor : 0 - factor, depth + 1);
        }
        if (term.is(Op::negate)) return add(term[0], 0 - factor, depth + 1);
        if (term.is(Op::multiply) && term[1].is_literal()) return add(term[0], factor * term[1]->bits, depth + 1);
        if (term.is(Op::shift_left) && term[1].is_literal()) return add(term[0], factor << term[1]->bits, depth + 1);
    }
    auto found = std::ranges::find(parts, term, &Part::term);
    if (found == parts.end()) found = parts.insert(found, {term, 0});
    found->factor = (found->factor + factor) & all;
    if (found->factor != 0) return;
    parts.erase(found);
    has_cancelled = true;
}

Term Sum::total() const {
    Term sum = zero;
    for (const auto& [term, factor] : parts) {
        const bool is_subtracted = factor == all_ones(term->type);
        sum = sum + (is_subtracted ? -term : term * term.like(factor));
    }
    return sum + constant;
}

Term Sum::area() const {
    const auto found = std::ranges::find_if(parts, [](const Part& part) { return part.term.is(leaf::area); });
    return found != parts.end() && found->factor == 1 ? found->term : Term{};
}

Term cancelled_difference(Term a, Term b) {
    Sum sum(a);
    sum.add(b, ~0ULL);
    return sum.has_cancelled ? sum.total() : Term{};
}

std::uint64_t largest_value(Term a, std::span<const Term> facts) { return bound_of(a, facts, 0); }

} // namespace clcoll::detail::lifting
