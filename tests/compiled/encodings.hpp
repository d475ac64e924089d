#pragma once
// Finds instructions for each row of the table by decoding random bytes, so that no form is left out by oversight.

#include "lift/instructions/instruction.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <vector>

namespace encodings {

using namespace clcoll::detail::lifting;

struct Encoding {
    std::vector<std::uint8_t> bytes;
    Instruction instruction;
};

inline std::vector<std::uint8_t> random_bytes(std::mt19937_64& random) {
    const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
    const auto bits = [&](unsigned count) { return static_cast<unsigned>(random() % (1U << count)); };
    const auto map = static_cast<unsigned>(1 + random() % 3);
    // Many instructions want the field for a second source left empty.
    const unsigned source_and_prefix = bits(1) << 7U | (bits(1) != 0 ? 15 : bits(4)) << 3U | bits(2);
    std::vector<unsigned> head;
    switch (random() % 4) {
    case 0: head = {0xc4, bits(3) << 5U | map, source_and_prefix | bits(1) << 2U}; break;
    case 1:
        head = {0x62, bits(4) << 4U | map, source_and_prefix | 4U,
                (bits(2) == 0 ? 0x80U : 0) | static_cast<unsigned>(random() % 3) << 5U | (bits(2) == 0 ? 0x10U : 0) |
                    (bits(2) == 0 ? 0 : 8U) | (bits(1) != 0 ? bits(3) : 0)};
        break;
    default:
        if (bits(1) != 0) head.push_back(std::array{0x66U, 0xf2U, 0xf3U}[random() % 3]);
        if (bits(1) != 0) head.push_back(0x40 | bits(4));
        if (bits(2) == 0) break;
        head.push_back(0x0f);
        if (map > 1) head.push_back(map == 2 ? 0x38 : 0x3a);
    }
    // Memory is reached through rbx.
    const unsigned operands = bits(1) != 0 ? 0xc0 | bits(6) : bits(3) == 0 ? byte() : bits(3) << 3U | 3;
    head.insert(head.end(), {byte(), operands});
    std::vector<std::uint8_t> bytes(head.begin(), head.end());
    constexpr std::array<std::uint8_t, 8> common{0, 0, 1, 2, 8, 31, 32, 0xff};
    while (bytes.size() < 15) bytes.push_back(bits(1) != 0 ? byte() : common[bits(3)]);
    return bytes;
}

/// Terms take a pointer into an area to stay near it, so the two registers that hold one get no other use.
inline bool holds_pointer(ZydisRegister name) {
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole == ZYDIS_REGISTER_RBX || whole == ZYDIS_REGISTER_RSP || name == ZYDIS_REGISTER_RIP;
}

inline bool stays_in_scratch(const Instruction& instruction) {
    return std::ranges::all_of(instruction.operands, [&](const ZydisDecodedOperand& operand) {
        if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) return !holds_pointer(operand.reg.value);
        if (operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN)
            return !holds_pointer(operand.mem.base) && !holds_pointer(operand.mem.index);
        return operand.mem.base == ZYDIS_REGISTER_RBX && operand.mem.index == ZYDIS_REGISTER_NONE &&
               operand.mem.segment == ZYDIS_REGISTER_DS && std::abs(operand.mem.disp.value) <= 128;
    });
}

inline std::map<const Semantics*, std::vector<Encoding>> find_encodings(std::mt19937_64& random) {
    constexpr int draws = 4'000'000;
    constexpr std::size_t most_for_a_row = 400;
    // It has one encoding, which chance would not find.
    const std::vector<std::uint8_t> endbr64{0xf3, 0x0f, 0x1e, 0xfa};
    std::map<const Semantics*, std::vector<Encoding>> found;
    for (int k = 0; k < draws; ++k) {
        std::vector<std::uint8_t> bytes = k == 0 ? endbr64 : random_bytes(random);
        const Instruction instruction = decode(bytes, 0);
        if (instruction.semantics == nullptr || !stays_in_scratch(instruction)) continue;
        bytes.resize(instruction.length);
        std::vector<Encoding>& row = found[instruction.semantics];
        if (row.size() < most_for_a_row) row.push_back({bytes, instruction});
    }
    return found;
}

} // namespace encodings
