#pragma once
// A decoded instruction, and the table that says what each does.

#include "lift/instructions/flags.hpp"
#include "lift/process.hpp"

#include <Zydis/Zydis.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

namespace clcoll::detail::lifting {

class Machine;

using Semantics = std::function<void(Machine&)>;

/// By mnemonic. A row also serves the AVX forms, whose names have a `v` in front.
using InstructionTable = std::map<std::string, Semantics, std::less<>>;

void add_integer_arithmetic(InstructionTable& table);
void add_integer_bits(InstructionTable& table);
void add_integer_moves(InstructionTable& table);
void add_float_arithmetic(InstructionTable& table);
void add_vector_integers(InstructionTable& table);
void add_vector_logic(InstructionTable& table);
void add_vector_moves(InstructionTable& table);

const InstructionTable& instruction_table();

/// By the endings that `j`, `set` and `cmov` take.
const std::map<std::string, Condition, std::less<>>& conditions();

struct Instruction {
    /// How it passes control on.
    enum class Flow : std::uint8_t { next, call, jump, conditional_jump, back, trap };

    Address next() const { return address + length; }
    std::string_view name() const { return ZydisMnemonicGetString(mnemonic); }
    /// Of a direct call or jump, and else 0.
    Address target() const;

    Address address = 0;
    std::size_t length = 0;
    ZydisMnemonic mnemonic = ZYDIS_MNEMONIC_INVALID;
    Flow flow = Flow::trap;
    /// Null for an instruction that is not in the table, or that passes control on.
    const Semantics* semantics = nullptr;
    Condition condition{};
    /// Those that are written in assembly, without a mask or an immediate.
    SmallVector<ZydisDecodedOperand, 3> operands;
    std::optional<std::uint64_t> immediate;
    std::size_t operand_bytes = 0;
    bool repeats = false;
    /// Whether it clears the rest of a vector register that it writes.
    bool is_avx = false;
    /// Whether its operand in memory is one element, for all lanes.
    bool broadcasts = false;
    std::size_t vector_length = 0;
    /// The number of the mask register that says which lanes are written, or 0 for all.
    std::size_t mask = 0;
    bool clears_other_lanes = false;
};

/// What cannot be decoded is a trap.
Instruction decode(std::span<const std::uint8_t> code, Address address);

} // namespace clcoll::detail::lifting
