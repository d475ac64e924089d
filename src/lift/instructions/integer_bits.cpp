// The instructions on the bits of an integer: logic, shifts and counts.

#include "lift/instructions/machine.hpp"
#include "lift/terms/bitwise.hpp"

namespace clcoll::detail::lifting {
namespace {

void integer_logic(Machine& m, Op op, bool writes = true) {
    const Pack result = bitwise(m.terms, op, m.read(0), m.operand_count() == 1 ? Pack(m.integer(1)) : m.read(1));
    m.flags = Flags::of_result(joined(m.terms, result, integer_of(result.size())));
    if (writes) m.write(0, result);
}

/// A function that aligns the stack, or a long copy, works at any address. So each area is taken to start a cache line.
bool aligned_pointer(Machine& m) {
    if (m.operand_count() != 1 || m.size(0) != 8 || m.immediate() < 0 - vector_bytes) return false;
    const Sum pointer(m.integer(0));
    if (!pointer.area() || pointer.parts.size() > 1) return false;
    m.write(0, pointer.area() + (pointer.constant & m.immediate()));
    m.flags = {};
    return true;
}

/// Of the last operand, or the immediate, the processor takes five or six bits.
Term shift_count(Machine& m, Type type) {
    const Term given =
        m.instruction().immediate ? m.terms.literal(Type::u8, m.immediate()) : m.lane(m.source(0), 0, Type::u8);
    return convert(type, given) & (m.size(0) == 8 ? 63 : 31);
}

/// A count of zero leaves the flags as they were, and only a count of one defines the overflow.
void set_flags_of_shift(Machine& m, Term count, const Flags& flags, Term overflow) {
    m.flags = Flags::either(is_zero(count), m.flags, flags.with(Test::overflow, count.equals(1) ? overflow : Term{}));
}

/// Two floats that share a register are put there and taken out with shifts by 32.
bool moved_half(Machine& m, Op op, Sign sign, Term count) {
    if (m.size(0) != 8 || sign == Sign::yes || !count.equals(32)) return false;
    Pack moved = zeros(m.terms, 8);
    moved.put(op == Op::shift_left ? 4 : 0, m.read(0).lane(op == Op::shift_left ? 0 : 1, 4));
    m.write(0, moved);
    return true;
}

void shift(Machine& m, Op op, Sign sign) {
    const Term a = m.integer(0);
    const Term wide = convert(a.size() < 4 ? Type::u32 : a->type, a, sign);
    const Term count = shift_count(m, wide->type);
    const Term result = convert(a->type, binary(op, wide, count, sign));
    const Term all_but_last = binary(op, wide, (count + ~0ULL) & (wide.width() - 1), sign);
    const Term carry = has_bit(all_but_last, op == Op::shift_left ? a.width() - 1 : 0);
    set_flags_of_shift(m, count, Flags::of_result(result).with(Test::carry, carry), has_top_bit(a ^ result));
    if (!moved_half(m, op, sign, count)) m.write(0, result);
}

Term rotated_left(Term a, Term count) {
    const std::uint64_t mask = a.width() - 1;
    return binary(Op::shift_left, a, count & mask) | binary(Op::shift_right, a, -count & mask);
}

void rotate(Machine& m, bool goes_left) {
    const Term a = m.integer(0);
    const Term count = shift_count(m, a->type);
    const Term result = rotated_left(a, goes_left ? count : -count);
    const Term carry = goes_left ? has_bit(result, 0) : has_top_bit(result);
    set_flags_of_shift(m, count, m.flags.with(Test::carry, carry), has_top_bit(a ^ result));
    m.write(0, result);
}

/// The bits that come in are those of the second operand.
void shift_pair(Machine& m, Op op) {
    const Term a = m.integer(0);
    if (a.size() < 4) throw Refusal{"it shifts a pair of half words"};
    const Term count = shift_count(m, a->type);
    const Term incoming =
        binary(op == Op::shift_left ? Op::shift_right : Op::shift_left, m.integer(1), -count & (a.width() - 1));
    const Term result = choose(is_zero(count), a, binary(op, a, count) | incoming);
    set_flags_of_shift(m, count, Flags::of_result(result).with(Test::carry, {}), {});
    m.write(0, result);
}

/// `change(a, bit)` gives the new value, unless it is null.
Semantics test_bit(Term (*change)(Term, Term)) {
    return [change](Machine& m) {
        if (m.is_memory(0) && m.operand_count() == 2) throw Refusal{"it indexes memory by bits"};
        const Term a = m.integer(0);
        const Term bit = binary(Op::shift_left, a.like(1), m.integer(1) & (a.width() - 1));
        m.flags =
            Flags().with(Test::zero, m.flags.holds(m.terms, Test::zero)).with(Test::carry, negation(is_zero(a & bit)));
        if (change != nullptr) m.write(0, change(a, bit));
    };
}

Term count_of(Op op, Term a) {
    if (a.size() >= 4) return unary(op, a);
    const Term count = unary(op, convert(Type::u32, a));
    return convert(a->type, op == Op::leading_zeros ? count + (a.width() - 32) : count);
}

Term leading_zeros(Term a) { return count_of(Op::leading_zeros, a); }
Term trailing_zeros(Term a) { return count_of(Op::popcount, ~a & (a + ~0ULL)); }

Semantics count_zeros(Term (*count)(Term)) {
    return [count](Machine& m) {
        const Term a = m.integer(1);
        m.flags = Flags().with(Test::carry, is_zero(a)).with(Test::zero, is_zero(count(a)));
        m.write(0, count(a));
    };
}

/// Without a set bit, the destination keeps its value.
Semantics find_bit(Term (*position)(Term)) {
    return [position](Machine& m) {
        const Term a = m.integer(1);
        m.flags = Flags().with(Test::zero, is_zero(a));
        m.write(0, choose(is_zero(a), m.integer(0), position(a)));
    };
}

/// `compute(a, b)` of the last two operands gives the result and the carry.
Semantics manipulation(std::pair<Term, Term> (*compute)(Term, Term)) {
    return [compute](Machine& m) {
        const auto [result, carry] = compute(m.integer(1), m.integer(m.last()));
        m.flags = Flags::of_result(result).with(Test::carry, carry).with(Test::parity, {});
        m.write(0, result);
    };
}

Term low_bits(Term a, Term count) {
    const Term mask = binary(Op::shift_left, a.like(1), count & (a.width() - 1)) + ~0ULL;
    return choose(less(count, a.like(a.width())), a & mask, a);
}

void add_manipulations(InstructionTable& table) {
    table["andn"] = manipulation([](Term a, Term b) { return std::pair(~a & b, a->terms->truth(false)); });
    table["blsr"] = manipulation([](Term a, Term /*b*/) { return std::pair(a & (a + ~0ULL), is_zero(a)); });
    table["blsmsk"] = manipulation([](Term a, Term /*b*/) { return std::pair(a ^ (a + ~0ULL), is_zero(a)); });
    table["blsi"] = manipulation([](Term a, Term /*b*/) { return std::pair(a & -a, negation(is_zero(a))); });
    table["bzhi"] = manipulation(
        [](Term a, Term b) { return std::pair(low_bits(a, b & 0xff), at_most(a.like(a.width()), b & 0xff)); });
    table["bextr"] = [](Machine& m) {
        const Term a = m.integer(1);
        const Term start = m.integer(2) & 0xff;
        const Term shifted =
            choose(less(start, a.like(a.width())), binary(Op::shift_right, a, start & (a.width() - 1)), a.like(0));
        const Term result = low_bits(shifted, (m.integer(2) >> 8) & 0xff);
        m.flags = Flags::of_result(result).with(Test::sign, {}).with(Test::parity, {});
        m.write(0, result);
    };
}

void add_shifts(InstructionTable& table) {
    for (const auto& [name, op, sign] : {std::tuple{"shl", Op::shift_left, Sign::no},
                                         {"shr", Op::shift_right, Sign::no},
                                         {"sar", Op::shift_right, Sign::yes}}) {
        table[name] = [op = op, sign = sign](Machine& m) { shift(m, op, sign); };
        table[name + std::string("x")] = [op = op, sign = sign](Machine& m) {
            const Term a = m.integer(1);
            m.write(0, binary(op, a, m.integer(2) & (a.width() - 1), sign));
        };
    }
    table["rol"] = [](Machine& m) { rotate(m, true); };
    table["ror"] = [](Machine& m) { rotate(m, false); };
    table["rorx"] = [](Machine& m) { m.write(0, rotated_left(m.integer(1), -m.integer(2))); };
    table["shld"] = [](Machine& m) { shift_pair(m, Op::shift_left); };
    table["shrd"] = [](Machine& m) { shift_pair(m, Op::shift_right); };
}

} // namespace

void add_integer_bits(InstructionTable& table) {
    table["and"] = [](Machine& m) {
        if (!aligned_pointer(m)) integer_logic(m, Op::bit_and);
    };
    table["or"] = [](Machine& m) { integer_logic(m, Op::bit_or); };
    table["xor"] = [](Machine& m) { integer_logic(m, Op::bit_xor); };
    table["test"] = [](Machine& m) { integer_logic(m, Op::bit_and, false); };
    table["not"] = [](Machine& m) { m.write(0, inverted(m.terms, m.read(0))); };
    table["bt"] = test_bit(nullptr);
    table["bts"] = test_bit([](Term a, Term bit) { return a | bit; });
    table["btr"] = test_bit([](Term a, Term bit) { return a & ~bit; });
    table["btc"] = test_bit([](Term a, Term bit) { return a ^ bit; });
    table["popcnt"] = [](Machine& m) {
        const Term a = m.integer(1);
        m.flags = Flags::of_result(a.like(1)).with(Test::zero, is_zero(a));
        m.write(0, count_of(Op::popcount, a));
    };
    table["lzcnt"] = count_zeros(leading_zeros);
    table["tzcnt"] = count_zeros(trailing_zeros);
    table["bsf"] = find_bit(trailing_zeros);
    table["bsr"] = find_bit([](Term a) { return leading_zeros(a) ^ a.like(a.width() - 1); });
    add_shifts(table);
    add_manipulations(table);
}

} // namespace clcoll::detail::lifting
