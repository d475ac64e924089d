// Logic on vectors and mask registers, which is how compilers choose between floats without a jump.

#include "lift/instructions/machine.hpp"
#include "lift/terms/bitwise.hpp"

namespace clcoll::detail::lifting {
namespace {

/// For the endings that say which lanes a mask applies to.
constexpr std::array<std::tuple<const char*, const char*, std::size_t>, 5> logic_spellings{
    {{"", "ps", 4}, {"", "pd", 8}, {"p", "", 8}, {"p", "d", 4}, {"p", "q", 8}}};

/// Bit `4a + 2b + c` of `truths` is the result for the bits a, b and c. Each operand in turn halves the table.
Pack by_truth_table(Terms& terms, std::span<const Pack> operands, std::uint64_t truths, std::size_t size) {
    if (operands.empty()) return (truths & 1U) != 0 ? inverted(terms, zeros(terms, size)) : zeros(terms, size);
    const std::uint64_t half = 1ULL << (operands.size() - 1);
    const std::uint64_t if_clear = truths & ones(half);
    const std::uint64_t if_set = truths >> half & ones(half);
    Pack where_clear = by_truth_table(terms, operands.subspan(1), if_clear, size);
    if (if_clear == if_set) return where_clear;
    if ((if_clear ^ if_set) == ones(half)) return bitwise(terms, Op::bit_xor, operands[0], where_clear);
    const Pack where_set = by_truth_table(terms, operands.subspan(1), if_set, size);
    return bitwise(terms, Op::bit_or, bitwise(terms, Op::bit_and, operands[0], where_set),
                   bitwise(terms, Op::bit_and, inverted(terms, operands[0]), where_clear));
}

/// The top bit of a lane, from the term that holds it.
Term top_bit_of(Machine& m, ByteView lane) {
    const Byte last = lane.back();
    if (!last.is_set()) return m.terms.truth(false);
    const Term term = m.terms[last.term()];
    return has_top_bit(last.index() + 1 == term.size() ? term : joined(m.terms, lane.last(1), Type::u8));
}

/// `takes_second(k)` says which source lane `k` comes from.
template <std::invocable<std::size_t> Choice>
Pack blended(const Pack& first, Pack second, std::size_t lane_size, const Choice& takes_second) {
    for (std::size_t k = 0; k < second.size() / lane_size; ++k)
        keep_where(takes_second(k), {second.data() + k * lane_size, lane_size}, first.lane(k, lane_size), Op::select);
    return second;
}

void add_blends(InstructionTable& table) {
    for (const auto& [name, of_name] : {std::pair{"blendvps", 4U}, {"blendvpd", 8U}, {"pblendvb", 1U}}) {
        table[name] = [size = of_name](Machine& m) {
            const bool is_avx = m.instruction().is_avx;
            const Pack mask = is_avx ? m.read(3) : Pack(m.vector_register(0));
            const auto takes_second = [&](std::size_t k) { return top_bit_of(m, mask.lane(k, size)); };
            m.write(0, blended(m.read(is_avx ? 1 : 0), m.read(is_avx ? 2 : 1), size, takes_second));
        };
    }
    for (const auto& [name, of_name] : {std::pair{"blendmps", 4U},
                                        {"blendmpd", 8U},
                                        {"pblendmb", 1U},
                                        {"pblendmw", 2U},
                                        {"pblendmd", 4U},
                                        {"pblendmq", 8U}}) {
        table[name] = [size = of_name](Machine& m) {
            const Pack first = m.instruction().clears_other_lanes ? zeros(m.terms, vector_bytes) : m.source(1);
            m.write(0, blended(first, m.source(0), size, [&](std::size_t k) { return m.writes_lane(k); }));
        };
    }
    for (const auto& [name, of_name] : {std::pair{"movmskps", 4U}, {"movmskpd", 8U}, {"pmovmskb", 1U}}) {
        table[name] = [size = of_name](Machine& m) {
            const Pack a = m.source(0);
            Term bits = m.terms.literal(Type::u32, 0);
            for (std::size_t k = 0; k < a.size() / size; ++k)
                bits = bits | flag(top_bit_of(m, a.lane(k, size)), Type::u32, 1ULL << k);
            m.write(0, bits);
        };
    }
}

Term is_all_zero(Machine& m, const Pack& a) {
    Term any = m.terms.literal(Type::u64, 0);
    for (std::size_t k = 0; k < a.size() / 8; ++k) any = any | m.lane(a, k, Type::u64);
    return is_zero(any);
}

Flags zero_and_carry(Term zero, Term carry) {
    return Flags::of_result(zero->terms->literal(Type::u8, 1)).with(Test::zero, zero).with(Test::carry, carry);
}

void add_mask_registers(InstructionTable& table) {
    for (const auto& [letter, of_letter] :
         {std::pair{"b", Type::u8}, {"w", Type::u16}, {"d", Type::u32}, {"q", Type::u64}}) {
        const std::string ending = letter;
        const Type type = of_letter;
        const auto operand = [type](Machine& m, std::size_t k) { return Pack(m.read(k).slice(0, size_of(type))); };
        table["kmov" + ending] = [=](Machine& m) { m.write(0, operand(m, 1)); };
        table["knot" + ending] = [=](Machine& m) { m.write(0, inverted(m.terms, operand(m, 1))); };
        for (const auto& [name, truths] :
             {std::pair{"kand", 8U}, {"kor", 14U}, {"kxor", 6U}, {"kxnor", 9U}, {"kandn", 2U}}) {
            table[name + ending] = [=, truths = truths](Machine& m) {
                m.write(0, by_truth_table(m.terms, std::array{operand(m, 1), operand(m, 2)}, truths, size_of(type)));
            };
        }
        table["kortest" + ending] = [=](Machine& m) {
            const Term either = m.lane(m.read(0), 0, type) | m.lane(m.read(1), 0, type);
            m.flags = zero_and_carry(is_zero(either), is_zero(~either));
        };
        for (const Op op : {Op::shift_left, Op::shift_right}) {
            table[(op == Op::shift_left ? "kshiftl" : "kshiftr") + ending] = [=](Machine& m) {
                const Term a = m.lane(m.read(1), 0, type);
                const std::uint64_t count = m.immediate() & 0xffU;
                m.write(0, count < a.width() ? binary(op, a, a.like(count)) : a.like(0));
            };
        }
        table["pmovm2" + ending] = [=](Machine& m) {
            const Pack mask = m.read(1);
            m.write(0, lanes_of(m.size(0) / size_of(type), [&](std::size_t k) {
                        return flag(has_bit(m.lane(mask, k / 8, Type::u8), k % 8), type, ~0ULL);
                    }));
        };
    }
}

} // namespace

void add_vector_logic(InstructionTable& table) {
    for (const auto& [prefix, ending, of_ending] : logic_spellings) {
        const std::size_t lane_size = of_ending;
        for (const auto& [name, of_name] : {std::pair{"and", Op::bit_and}, {"or", Op::bit_or}, {"xor", Op::bit_xor}}) {
            table[prefix + std::string(name) + ending] = [lane_size, op = of_name](Machine& m) {
                m.write_lanes(bitwise(m.terms, op, m.source(1), m.source(0)), lane_size);
            };
        }
        table[prefix + std::string("andn") + ending] = [lane_size](Machine& m) {
            m.write_lanes(bitwise(m.terms, Op::bit_and, inverted(m.terms, m.source(1)), m.source(0)), lane_size);
        };
    }
    for (const auto& [name, of_name] : {std::pair{"pternlogd", 4U}, {"pternlogq", 8U}}) {
        table[name] = [lane_size = of_name](Machine& m) {
            m.write_lanes(
                by_truth_table(m.terms, std::array{m.read(0), m.read(1), m.read(2)}, m.immediate(), m.size(0)),
                lane_size);
        };
    }
    table["ptest"] = [](Machine& m) {
        const Pack a = m.read(0);
        const Pack b = m.read(1);
        m.flags = zero_and_carry(is_all_zero(m, bitwise(m.terms, Op::bit_and, a, b)),
                                 is_all_zero(m, bitwise(m.terms, Op::bit_and, inverted(m.terms, a), b)));
    };
    add_blends(table);
    add_mask_registers(table);
}

} // namespace clcoll::detail::lifting
