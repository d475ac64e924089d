#pragma once
// What the rows of the instruction table work with: the operands of one instruction, in one state.

#include "lift/instructions/instruction.hpp"
#include "lift/memory.hpp"

namespace clcoll::detail::lifting {

class Machine {
public:
    Machine(Ledger& ledger, std::span<const Area> areas, State& state)
        : ledger(ledger), terms(ledger.terms), state(state), flags(state.flags), memory(ledger, areas, state) {}

    /// The instruction must have semantics.
    void execute(const Instruction& next);
    void turn_to(const Instruction& next) { instruction_ = &next; }

    const Instruction& instruction() const { return *instruction_; }
    std::size_t operand_count() const { return instruction_->operands.size(); }
    std::size_t last() const { return operand_count() - 1; }
    std::uint64_t immediate() const { return *instruction_->immediate; }
    bool is_memory(std::size_t k) const { return instruction_->operands[k].type == ZYDIS_OPERAND_TYPE_MEMORY; }
    bool is_vector(std::size_t k) const;
    bool is_mask(std::size_t k) const;
    /// All of a register, or what is accessed of memory.
    std::size_t size(std::size_t k) const;

    Term address(std::size_t k, Type type = Type::u64);
    Pack read(std::size_t k);
    /// The operand after the last is the immediate, which gets the size of the first.
    Term integer(std::size_t k);
    Term lane(const Pack& pack, std::size_t k, Type type) { return joined(terms, pack.lane(k, size_of(type)), type); }
    /// Of a vector instruction: `source(0)` is the last operand, and `source(1)` the one before it.
    Pack source(std::size_t from_last) { return read(last() - from_last); }

    void write(std::size_t k, ByteView bytes);
    void write(std::size_t k, Term value) { write(k, Pack(value)); }
    /// Writes the first operand under the instruction's mask, with zeros after the lanes.
    void write_lanes(Pack lanes, std::size_t lane_size);
    /// The same for one lane, with the rest of 16 bytes from `rest`.
    void write_low_lane(ByteView low, Pack rest);
    /// Writes a vector of masks, or a mask register.
    void write_truths(std::span<const Term> truths, std::size_t lane_size);
    /// Whether the instruction's mask lets it write lane `k`.
    Term writes_lane(std::size_t k);

    Term get(Register number, Type type = Type::u64);
    void set(Register number, Term value);
    std::span<Byte> vector_register(std::size_t number) {
        return std::span(state.bytes).subspan(layout::vectors + number * vector_bytes, vector_bytes);
    }

    void push(ByteView bytes);
    Pack pop();
    /// `memmove` and `memset`, with a length that does not depend on the element.
    void copy(Term to, Term from, Term length);
    void fill(Term to, Term pattern, Term count);

    Ledger& ledger;
    Terms& terms;
    State& state;
    Flags& flags;
    Memory memory;

private:
    std::span<Byte> bytes_of(ZydisRegister name);
    void write_register(ZydisRegister name, ByteView bytes);
    void apply_mask(Pack& lanes, std::size_t lane_size);
    std::uint64_t steady_length(Term length);

    const Instruction* instruction_ = nullptr;
};

/// `lane(k)` for each `k` below `count`, side by side.
template <std::invocable<std::size_t> Lane>
Pack lanes_of(std::size_t count, const Lane& lane) {
    Pack pack;
    for (std::size_t k = 0; k < count; ++k) pack.append(lane(k));
    return pack;
}

} // namespace clcoll::detail::lifting
