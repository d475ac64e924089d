// The instructions that move integers, and those that do nothing.

#include "lift/instructions/machine.hpp"

namespace clcoll::detail::lifting {
namespace {

Pack second_operand(Machine& m) { return m.operand_count() == 1 ? Pack(m.integer(1)) : m.read(1); }

void move_extended(Machine& m, Sign sign) {
    const Type to = integer_of(m.size(0));
    m.write(0, convert(to, m.integer(1), sign));
}

void exchange(Machine& m) {
    const Pack first = m.read(0);
    const Pack second = m.read(1);
    // The operand in memory, which comes first, may have its address in the other.
    m.write(0, second);
    m.write(1, first);
}

Pack reversed(Pack bytes) {
    std::ranges::reverse(bytes);
    return bytes;
}

void require_whole_word(Machine& m) {
    if (m.instruction().operand_bytes != 8) throw Refusal{"it pushes or pops half a word"};
}

void add_conditional_moves(InstructionTable& table) {
    for (const auto& [ending, of_ending] : conditions()) {
        const Condition condition = of_ending;
        table["set" + ending] = [condition](Machine& m) {
            m.write(0, flag(m.flags.holds(m.terms, condition), Type::u8));
        };
        table["cmov" + ending] = [condition](Machine& m) {
            Pack value = m.read(1);
            keep_where(m.flags.holds(m.terms, condition), {value.data(), value.size()}, m.read(0), Op::select);
            m.write(0, value);
        };
    }
}

void add_string_moves(InstructionTable& table) {
    for (const auto& [ending, of_ending] :
         {std::pair{"b", Type::u8}, {"w", Type::u16}, {"d", Type::u32}, {"q", Type::u64}}) {
        const Type type = of_ending;
        // Gives the number of elements, and steps over them.
        const auto advance = [type](Machine& m, std::initializer_list<Register> pointers) {
            const Term count = m.instruction().repeats ? m.get(rcx) : m.terms.literal(Type::u64, 1);
            for (const Register pointer : pointers) m.set(pointer, m.get(pointer) + count * count.like(size_of(type)));
            if (m.instruction().repeats) m.set(rcx, count.like(0));
            return count;
        };
        table[std::string("stos") + ending + " of strings"] = [=](Machine& m) {
            const Term to = m.get(rdi);
            m.fill(to, m.get(rax, type), advance(m, {rdi}));
        };
        table[std::string("movs") + ending + " of strings"] = [=](Machine& m) {
            const Term to = m.get(rdi);
            const Term from = m.get(rsi);
            const Term count = advance(m, {rdi, rsi});
            m.copy(to, from, count * count.like(size_of(type)));
        };
    }
}

} // namespace

void add_integer_moves(InstructionTable& table) {
    for (const char* name : {"nop", "endbr64", "prefetcht0", "prefetcht1", "prefetcht2", "prefetchnta", "prefetchw"})
        table[name] = [](Machine& /*m*/) {};
    table["mov"] = [](Machine& m) { m.write(0, second_operand(m)); };
    table["movzx"] = [](Machine& m) { m.write(0, m.read(1)); };
    table["movsx"] = table["movsxd"] = [](Machine& m) { move_extended(m, Sign::yes); };
    table["lea"] = [](Machine& m) { m.write(0, m.address(1, integer_of(m.size(0)))); };
    table["xchg"] = exchange;
    table["movbe"] = [](Machine& m) { m.write(0, reversed(m.read(1))); };
    table["bswap"] = [](Machine& m) {
        if (m.size(0) < 4) throw Refusal{"it swaps the bytes of half a word"};
        m.write(0, reversed(m.read(0)));
    };
    table["push"] = [](Machine& m) {
        require_whole_word(m);
        m.push(m.operand_count() == 0 ? Pack(m.terms.literal(Type::u64, m.immediate())) : m.read(0));
    };
    table["pop"] = [](Machine& m) {
        require_whole_word(m);
        m.write(0, m.pop());
    };
    table["leave"] = [](Machine& m) {
        require_whole_word(m);
        m.set(rsp, m.get(rbp));
        std::ranges::copy(m.pop(), &m.state.bytes[layout::integers + std::size_t{8} * rbp]);
    };
    table["cbw"] = table["cwde"] = table["cdqe"] = [](Machine& m) {
        const std::size_t size = m.instruction().operand_bytes;
        m.set(rax, convert(integer_of(size), m.get(rax, integer_of(size / 2)), Sign::yes));
    };
    table["cwd"] = table["cdq"] = table["cqo"] = [](Machine& m) {
        const Term low = m.get(rax, integer_of(m.instruction().operand_bytes));
        m.set(rdx, binary(Op::shift_right, low, low.like(low.width() - 1), Sign::yes));
    };
    add_conditional_moves(table);
    add_string_moves(table);
}

} // namespace clcoll::detail::lifting
