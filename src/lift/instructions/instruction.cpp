#include "lift/instructions/instruction.hpp"

#include <array>

namespace clcoll::detail::lifting {
namespace {

using Flow = Instruction::Flow;

/// Two mnemonics stand both for an instruction on strings and for one on doubles.
std::string row_name(const ZydisDecodedInstruction& decoded, std::string_view name) {
    if (decoded.meta.category == ZYDIS_CATEGORY_STRINGOP) return std::string(name) + " of strings";
    const bool is_avx =
        decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX || decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    return std::string(is_avx && name.starts_with('v') ? name.substr(1) : name);
}

bool has_plain_operand(const ZydisDecodedOperand& operand) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand.mem.type == ZYDIS_MEMOP_TYPE_MEM || operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN;
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
    const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
    return (kind >= ZYDIS_REGCLASS_GPR8 && kind <= ZYDIS_REGCLASS_GPR64) ||
           (kind >= ZYDIS_REGCLASS_XMM && kind <= ZYDIS_REGCLASS_ZMM) || kind == ZYDIS_REGCLASS_MASK;
}

bool is_plain(const ZydisDecodedInstruction& decoded, const Instruction& instruction) {
    return (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) == 0 &&
           decoded.avx.rounding.mode == ZYDIS_ROUNDING_MODE_INVALID && decoded.address_width == 64 &&
           decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX && decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_XOP &&
           std::ranges::all_of(instruction.operands, has_plain_operand);
}

void find_flow(const ZydisDecodedInstruction& decoded, Instruction& instruction) {
    if (decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) return;
    const std::string_view name = instruction.name();
    if (const auto found = conditions().find(name.substr(1)); name.starts_with('j') && found != conditions().end()) {
        instruction.flow = Flow::conditional_jump;
        instruction.condition = found->second;
    } else if (name == "call" || name == "jmp" || (name == "ret" && !instruction.immediate)) {
        instruction.flow = name == "call" ? Flow::call : name == "jmp" ? Flow::jump : Flow::back;
    } else if (const auto row = instruction_table().find(row_name(decoded, name));
               row != instruction_table().end() && is_plain(decoded, instruction)) {
        instruction.flow = Flow::next;
        instruction.semantics = &row->second;
    }
}

} // namespace

// The tables are never destroyed, since a global's destructor may pass a function.

const InstructionTable& instruction_table() {
    static const InstructionTable& table = *[] {
        auto* rows = new InstructionTable;
        for (const auto add_rows : {add_integer_arithmetic, add_integer_bits, add_integer_moves, add_float_arithmetic,
                                    add_vector_integers, add_vector_logic, add_vector_moves})
            add_rows(*rows);
        return rows;
    }();
    return table;
}

const std::map<std::string, Condition, std::less<>>& conditions() {
    static const auto& table = *[] {
        auto* rows = new std::map<std::string, Condition, std::less<>>;
        std::uint8_t test = 0;
        for (const std::string ending : {"b", "z", "s", "o", "p", "be", "l", "le"}) {
            (*rows)[ending] = {Test{test}, false};
            (*rows)["n" + ending] = {Test{test++}, true};
        }
        return rows;
    }();
    return table;
}

Address Instruction::target() const { return immediate ? next() + *immediate : 0; }

Instruction decode(std::span<const std::uint8_t> code, Address address) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction decoded;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
    Instruction instruction;
    instruction.address = address;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data())))
        return instruction;
    instruction.length = decoded.length;
    instruction.mnemonic = decoded.mnemonic;
    for (const ZydisDecodedOperand& operand : std::span(operands).first(decoded.operand_count_visible)) {
        if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            instruction.immediate = operand.imm.value.u;
        } else if (operand.encoding != ZYDIS_OPERAND_ENCODING_MASK) {
            instruction.operands.push_back(operand);
        }
    }
    instruction.operand_bytes = decoded.operand_width / 8U;
    instruction.repeats =
        (decoded.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
    instruction.is_avx = decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    instruction.broadcasts =
        decoded.avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID && decoded.avx.broadcast.is_static == 0;
    instruction.vector_length = instruction.is_avx ? decoded.avx.vector_length / 8U : 16;
    if (decoded.avx.mask.reg > ZYDIS_REGISTER_K0) instruction.mask = decoded.avx.mask.reg - ZYDIS_REGISTER_K0;
    instruction.clears_other_lanes =
        decoded.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING || decoded.avx.mask.mode == ZYDIS_MASK_MODE_CONTROL_ZEROING;
    find_flow(decoded, instruction);
    return instruction;
}

} // namespace clcoll::detail::lifting
