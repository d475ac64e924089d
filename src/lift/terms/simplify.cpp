// Builds terms, and undoes on the way what instructions make of C++: truths held in bytes, choices made with masks,
// and floats changed through their bits. Each rule holds for every value.

#include "lift/terms/sums.hpp"
#include "lift/terms/terms.hpp"

#include <tuple>

namespace clcoll::detail::lifting {
namespace {

Term plainly(Op op, Type type, Sign sign, Term a, Term b = {}, Term c = {}) {
    return a->terms->make({op, type, sign, {a->id, b ? b->id : 0, c ? c->id : 0}});
}

constexpr bool is_bitwise(Op op) { return op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor; }
constexpr bool is_symmetric(Op op) { return is_bitwise(op) || op == Op::add || op == Op::multiply || op == Op::equal; }

bool are_opposites(Term a, Term b) {
    return (a.is(Op::logical_not) && a[0] == b) || (b.is(Op::logical_not) && b[0] == a);
}

/// Whether it is a literal where a condition holds, and zero elsewhere.
bool is_flag(Term a) { return a.is(Op::select) && a[1].is_literal() && a[2].equals(0); }
bool is_mask(Term a) { return is_flag(a) && a[1].equals(all_ones(a->type)); }
bool is_widened(Term a) {
    return a.is(Op::convert) && ir::is_integer(a->type) && ir::is_integer(a[0]->type) && a[0].size() < a.size();
}

/// Whether it gets another type for nothing.
bool is_free_to_retype(Term a, int depth = 0) {
    constexpr int deepest = 6;
    if (a.is_literal() || a.is(Op::bit_cast) || a.is(Op::load) || a.is(Op::lookup)) return true;
    return a.is_choice() && depth < deepest && is_free_to_retype(a[1], depth + 1) && is_free_to_retype(a[2], depth + 1);
}

template <class Change>
Term in_both_arms(Term choice, const Change& change) {
    return choose(choice[0], change(choice[1]), change(choice[2]), choice->op);
}

Term simplify_truths(Op op, Term a, Term b) {
    if (a == b) return op == Op::bit_xor ? a.like(0) : a;
    if (are_opposites(a, b)) return a.like(op == Op::bit_and ? 0 : 1);
    // Paths that meet give `a || (!a && b)` and `(a && b) || (!a && b)`.
    if (op == Op::bit_or && b.is(Op::bit_and) && are_opposites(a, b[0])) return a | b[1];
    if (op == Op::bit_or && a.is(Op::bit_and) && are_opposites(b, a[0])) return b | a[1];
    if (op == Op::bit_or && a.is(Op::bit_and) && b.is(Op::bit_and) && a[1] == b[1] && are_opposites(a[0], b[0]))
        return a[1];
    if (!b.is_literal()) return {};
    if (op == Op::bit_xor) return b.equals(1) ? negation(a) : a;
    return b.equals(op == Op::bit_and ? 1 : 0) ? a : b;
}

Term simplify_float_bits(Op op, Term number, std::uint64_t mask) {
    const std::uint64_t sign = sign_bit(number->type);
    if (op == Op::bit_xor && mask == sign) return -number;
    if (op == Op::bit_and && mask == sign - 1) return unary(Op::fabs, number);
    if (op == Op::bit_or && mask == sign) return -unary(Op::fabs, number);
    return {};
}

Term simplify_with_literal(Op op, Term a, Term b, Sign sign) {
    const std::uint64_t k = b->bits;
    const std::uint64_t all = all_ones(a->type);
    if (a.is_choice() && a->literal_count > 0 && a->literal_count <= (is_comparison(op) ? 8U : 2U))
        return in_both_arms(a, [&](Term arm) { return binary(op, arm, b, sign); });
    if (is_bitwise(op) && a.is(Op::bit_cast)) {
        if (const Term number = simplify_float_bits(op, a[0], k)) return as(a->type, number);
    }
    if (a.is(op) && is_symmetric(op) && op != Op::equal && a[1].is_literal())
        return binary(op, a[0], binary(op, a[1], b));
    switch (op) {
    case Op::subtract: return a + (0 - k);
    case Op::multiply: return k == 0 ? b : k == 1 ? a : Term{};
    case Op::bit_xor: return k == 0 ? a : k == all ? ~a : Term{};
    case Op::bit_or: return k == 0 ? a : k == all ? b : Term{};
    case Op::bit_and:
        if (is_widened(a) && a->sign == Sign::no && (k & all_ones(a[0]->type)) == all_ones(a[0]->type)) return a;
        return k == 0 ? b : k == all ? a : Term{};
    case Op::add:
    case Op::shift_left:
    case Op::shift_right: return k == 0 ? a : Term{};
    default: return {};
    }
}

Term simplify_masking(Op op, Term a, Term b) {
    if (a == b) return op == Op::bit_xor ? a.like(0) : a;
    if (is_flag(a) && is_flag(b) && a[1] == b[1]) return flag(binary(op, a[0], b[0]), a->type, a[1]->bits);
    if (op == Op::bit_and && is_mask(a)) return choose(a[0], b, b.like(0));
    if (op == Op::bit_and && is_mask(b)) return choose(b[0], a, a.like(0));
    if (!a.is(Op::select) || !b.is(Op::select) || (a[0] != b[0] && !are_opposites(a[0], b[0]))) return {};
    const auto [if_so, if_not] = a[0] == b[0] ? std::pair(b[1], b[2]) : std::pair(b[2], b[1]);
    const bool is_blend = (a[1].equals(0) || if_so.equals(0)) && (a[2].equals(0) || if_not.equals(0));
    return is_blend ? choose(a[0], binary(op, a[1], if_so), binary(op, a[2], if_not)) : Term{};
}

Term simplify_comparison(Op op, Term a, Term b, Sign sign) {
    Terms& terms = *a->terms;
    if (a == b) return terms.truth(op != Op::less);
    if (a.is_literal() && b.is_choice() && b->literal_count == 2)
        return in_both_arms(b, [&](Term arm) { return binary(op, a, arm, sign); });
    if (a->type != Type::u64 || !a->mentions_area) return {};
    if (a.is_choice()) return in_both_arms(a, [&](Term arm) { return binary(op, arm, b, sign); });
    if (b.is_choice()) return in_both_arms(b, [&](Term arm) { return binary(op, a, arm, sign); });
    // An area is neither at null nor near the end of memory.
    const Term area = Sum(a).area();
    if (!area) return {};
    if (op == Op::equal && b.equals(0)) return terms.truth(false);
    return Sum(b).area() == area ? binary(op, a - area, b - area, op == Op::equal ? Sign::no : Sign::yes) : Term{};
}

Term simplify_integers(Op op, Term a, Term b, Sign sign) {
    if (b.is_literal()) {
        if (const Term simple = simplify_with_literal(op, a, b, sign)) return simple;
    }
    if (is_bitwise(op)) return simplify_masking(op, a, b);
    if (is_comparison(op)) return simplify_comparison(op, a, b, sign);
    return op == Op::subtract ? cancelled_difference(a, b) : Term{};
}

/// Null unless the low bytes of `a` can be had without the rest.
Term low_part(Type to, Term a, int depth) {
    constexpr int deepest = 3;
    if (a.is_literal()) return a->terms->literal(to, a->bits);
    if (is_widened(a)) return convert(to, a[0], a->sign);
    if (a.is(Op::load) || a.is(Op::lookup)) return extract(a, 0, to);
    if (a.is(Op::shift_left) && a[1].is_literal() && a[1]->bits >= 8 * size_of(to)) return a->terms->literal(to, 0);
    if (depth == deepest || !(a.is_choice() || is_bitwise(a->op))) return {};
    const std::size_t first = a.is_choice() ? 1 : 0;
    const Term x = low_part(to, a[first], depth + 1);
    const Term y = low_part(to, a[first + 1], depth + 1);
    if (!x || !y) return {};
    return a.is_choice() ? choose(a[0], x, y, a->op) : binary(a->op, x, y);
}

} // namespace

Term unary(Op op, Term a) {
    if (op == Op::logical_not && a.is(op)) return a[0];
    if ((op == Op::negate || op == Op::bit_not) && a.is(op)) return a[0];
    if (ir::is_integer(a->type) && a->literal_count == 2)
        return in_both_arms(a, [op](Term arm) { return unary(op, arm); });
    return plainly(op, is_math_test(op) ? Type::boolean : a->type, Sign::no, a);
}

Term binary(Op op, Term a, Term b, Sign sign) {
    // A compiler copies code into both arms of an `if`, with operands in either order. The copies must be one term
    // again.
    const auto rank = [](Term term) { return std::tuple(term.is_literal(), term.is_steady(), term->id); };
    if ((op == Op::add || op == Op::multiply || op == Op::equal) && rank(b) < rank(a)) std::swap(a, b);
    if (!ir::is_float(a->type) && !(a.is_literal() && b.is_literal())) {
        if (is_symmetric(op) && a.is_literal()) std::swap(a, b);
        if (const Term simple =
                a->type == Type::boolean ? simplify_truths(op, a, b) : simplify_integers(op, a, b, sign))
            return simple;
    }
    return plainly(op, is_comparison(op) ? Type::boolean : a->type, sign, a, b);
}

Term fused_multiply_add(Term a, Term b, Term c) { return plainly(Op::fma, a->type, Sign::no, a, b, c); }

Term choose(Term condition, Term a, Term b, Op op) {
    if (condition.is_literal()) return condition.equals(1) ? a : b;
    if (a.is_choice() && a[0] == condition) a = a[1];
    if (b.is_choice() && b[0] == condition) b = b[2];
    if (a == b) return a;
    if (a.is_literal() && b.is_literal()) {
        if (a->type == Type::boolean) return a.equals(1) ? condition : negation(condition);
        return a.equals(0) ? plainly(Op::select, a->type, Sign::no, negation(condition), b, a)
                           : plainly(Op::select, a->type, Sign::no, condition, a, b);
    }
    if (condition.is(Op::logical_not)) return choose(condition[0], b, a, op);
    if (const Term some = is_flag(a) ? a : is_flag(b) ? b : Term{}) {
        const auto truth_of = [&](Term arm) {
            if (is_flag(arm) && arm[1] == some[1]) return arm[0];
            return arm.equals(0) || arm == some[1] ? arm->terms->truth(arm == some[1]) : Term{};
        };
        if (truth_of(a) && truth_of(b))
            return choose(choose(condition, truth_of(a), truth_of(b), op), some[1], some[2]);
    }
    return plainly(op, a->type, Sign::no, condition, a, b);
}

Term convert(Type to, Term a, Sign sign) {
    if (a->type == to) return a;
    if (a->literal_count == 2) return in_both_arms(a, [&](Term arm) { return convert(to, arm, sign); });
    if (ir::is_float(to) && ir::is_float(a->type)) return plainly(Op::convert, to, Sign::no, a);
    if (ir::is_integer(to) && ir::is_integer(a->type) && size_of(to) < a.size()) {
        if (const Term low = low_part(to, a, 0)) return low;
        return plainly(Op::convert, to, Sign::no, a.is(Op::convert) && ir::is_integer(a[0]->type) ? a[0] : a);
    }
    if (is_widened(a) && (a->sign == Sign::no || sign == Sign::yes)) return convert(to, a[0], a->sign);
    return plainly(Op::convert, to, sign, a);
}

Term as(Type to, Term a) {
    if (a->type == to) return a;
    if (a.is(Op::bit_cast)) return a[0];
    if (a.is_literal() || a.is(Op::load) || a.is(Op::lookup)) return extract(a, 0, to);
    if (a.is_choice() && is_free_to_retype(a)) return in_both_arms(a, [to](Term arm) { return as(to, arm); });
    return plainly(Op::bit_cast, to, Sign::no, a);
}

Term extract(Term a, std::size_t offset, Type type) {
    Terms& terms = *a->terms;
    if (a.is_literal()) return terms.literal(type, a->bits >> (8 * offset));
    if (a.is(Op::load)) return terms.load(type, a[0] + offset);
    if (a.is(Op::lookup)) return terms.make({Op::lookup, type, Sign::no, a->operands, a->bits + offset});
    if (size_of(type) == a.size()) return as(type, a);
    if (a.is_choice() && is_free_to_retype(a))
        return in_both_arms(a, [&](Term arm) { return extract(arm, offset, type); });
    return as(type, convert(integer_of(size_of(type)), as(integer_of(a.size()), a) >> (8 * offset)));
}

Term has_top_bit(Term a) {
    if (ir::is_float(a->type) && !is_free_to_retype(a)) return unary(Op::signbit, a);
    const Term bits = as(integer_of(a.size()), a);
    return less(bits, bits.like(0), Sign::yes);
}

Term flag(Term condition, Type type, std::uint64_t bits) {
    return choose(condition, condition->terms->literal(type, bits), condition->terms->literal(type, 0));
}

} // namespace clcoll::detail::lifting
