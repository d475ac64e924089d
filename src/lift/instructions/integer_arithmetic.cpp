// Sums, products and quotients of integers.

#include "lift/instructions/machine.hpp"

namespace clcoll::detail::lifting {
namespace {

Flags only_carry_and_overflow(Term overflows) {
    return Flags().with(Test::carry, overflows).with(Test::overflow, overflows);
}

Term sign_fill(Term a) { return binary(Op::shift_right, a, a.like(a.width() - 1), Sign::yes); }

void add_or_subtract(Machine& m, Op op, Term b, bool writes = true) {
    const Term a = m.integer(0);
    m.flags = op == Op::add ? Flags::of_addition(a, b) : Flags::of_subtraction(a, b);
    if (writes) m.write(0, binary(op, a, b));
}

void step_by_one(Machine& m, Op op) {
    const Term carry = m.flags.holds(m.terms, Test::carry);
    add_or_subtract(m, op, m.terms.literal(integer_of(m.size(0)), 1));
    m.flags = m.flags.with(Test::carry, carry);
}

void with_carry(Machine& m, Op op) {
    const Term a = m.integer(0);
    const Term b = m.integer(1);
    const Term carry = m.flags.holds(m.terms, Test::carry);
    const Term result = binary(op, binary(op, a, b), flag(carry, a->type));
    const auto [lower, higher] = op == Op::add ? std::pair(result, a) : std::pair(a, b);
    m.flags = Flags::of_result(result)
                  .with(Test::carry, choose(carry, at_most(lower, higher), less(lower, higher)))
                  .with(Test::overflow, has_top_bit((a ^ result) & (op == Op::add ? b ^ result : a ^ b)));
    m.write(0, result);
}

Term high_product(Term a, Term b, Sign sign) {
    if (a.size() >= 4) return binary(Op::multiply_high, a, b, sign);
    return convert(a->type, (convert(Type::u32, a, sign) * convert(Type::u32, b, sign)) >> a.width());
}

/// Puts two halves where a product or a quotient with its remainder goes.
void set_pair(Machine& m, Term low, Term high) {
    if (low.size() == 1) return m.set(rax, convert(Type::u16, low) | convert(Type::u16, high) << 8);
    m.set(rax, low);
    m.set(rdx, high);
}

void multiply_wide(Machine& m, Sign sign) {
    const Term b = m.integer(0);
    const Term a = m.get(rax, b->type);
    const Term high = high_product(a, b, sign);
    m.flags = only_carry_and_overflow(negation(equal(high, sign == Sign::yes ? sign_fill(a * b) : a.like(0))));
    set_pair(m, a * b, high);
}

void multiply_signed(Machine& m) {
    if (m.operand_count() == 1) return multiply_wide(m, Sign::yes);
    const std::size_t first = m.instruction().immediate ? 1 : 0;
    const Term a = m.integer(first);
    const Term b = m.integer(first + 1);
    m.flags = only_carry_and_overflow(negation(equal(high_product(a, b, Sign::yes), sign_fill(a * b))));
    m.write(0, a * b);
}

/// The kernel may compute a quotient that no element needs, so there the divisor is one. A zero that is really divided
/// by is an `EvaluationError`, as in a traced function.
Term divisor_on_this_path(Machine& m, Term divisor) {
    if (divisor.is_steady() && m.ledger.assume(is_zero(divisor)) == 0) return divisor;
    return choose(all_of(m.terms, m.state.path), divisor, divisor.like(1));
}

void divide_wide(Machine& m, Sign sign) {
    Term divisor = m.integer(0);
    const Type type = divisor->type;
    Term dividend = m.get(rax, type);
    const Term high = type == Type::u8 ? extract(m.get(rax, Type::u16), 1, type) : m.get(rdx, type);
    if (high != (sign == Sign::yes ? sign_fill(dividend) : high.like(0))) {
        if (type == Type::u64) throw Refusal{"it divides a number of 128 bits"};
        const Type wide = integer_of(2 * divisor.size());
        dividend = convert(wide, dividend) | convert(wide, high) << divisor.width();
        divisor = convert(wide, divisor, sign);
    }
    divisor = divisor_on_this_path(m, divisor);
    m.flags = {};
    set_pair(m, convert(type, binary(Op::divide, dividend, divisor, sign)),
             convert(type, binary(Op::modulo, dividend, divisor, sign)));
}

} // namespace

void add_integer_arithmetic(InstructionTable& table) {
    table["add"] = [](Machine& m) { add_or_subtract(m, Op::add, m.integer(1)); };
    table["sub"] = [](Machine& m) { add_or_subtract(m, Op::subtract, m.integer(1)); };
    table["cmp"] = [](Machine& m) { add_or_subtract(m, Op::subtract, m.integer(1), false); };
    table["inc"] = [](Machine& m) { step_by_one(m, Op::add); };
    table["dec"] = [](Machine& m) { step_by_one(m, Op::subtract); };
    table["adc"] = [](Machine& m) { with_carry(m, Op::add); };
    table["sbb"] = [](Machine& m) { with_carry(m, Op::subtract); };
    table["neg"] = [](Machine& m) {
        const Term a = m.integer(0);
        m.flags = Flags::of_subtraction(a.like(0), a);
        m.write(0, -a);
    };
    table["imul"] = multiply_signed;
    table["mul"] = [](Machine& m) { multiply_wide(m, Sign::no); };
    table["mulx"] = [](Machine& m) {
        const Term b = m.integer(2);
        const Term a = m.get(rdx, b->type);
        m.write(1, a * b);
        m.write(0, high_product(a, b, Sign::no));
    };
    table["div"] = [](Machine& m) { divide_wide(m, Sign::no); };
    table["idiv"] = [](Machine& m) { divide_wide(m, Sign::yes); };
}

} // namespace clcoll::detail::lifting
