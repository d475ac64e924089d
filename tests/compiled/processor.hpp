#pragma once
// Runs a few instructions on the processor itself, with every register set beforehand.

#include <array>
#include <cstdint>
#include <span>

namespace processor {

/// processor.cpp relies on this layout.
struct Registers {
    std::array<std::uint64_t, 16> integers;
    std::array<std::uint64_t, 8> masks;
    std::array<std::array<std::uint8_t, 64>, 32> vectors;
    std::uint64_t flags;
};

/// 16, 32 or 64. With 64 there are 32 vector registers and the masks, and else 16 and none.
std::size_t vector_bytes();

/// False if the code raised a signal, as an instruction does that this processor lacks.
bool run(std::span<const std::uint8_t> code, Registers& registers);

} // namespace processor
