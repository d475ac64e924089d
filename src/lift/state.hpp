#pragma once
// What the processor holds at one point of one path through a function.

#include "lift/instructions/flags.hpp"
#include "lift/terms/bytes.hpp"

#include <vector>

namespace clcoll::detail::lifting {

/// Where the registers and the stack lie among a state's bytes. The arguments and the result follow.
namespace layout {
inline constexpr std::size_t integers = 0;
inline constexpr std::size_t masks = integers + std::size_t{16} * 8;
inline constexpr std::size_t vectors = masks + std::size_t{8} * 8;
inline constexpr std::size_t stack = vectors + 32 * vector_bytes;
inline constexpr std::size_t stack_bytes = 16'384;
inline constexpr std::size_t end_of_stack = stack + stack_bytes;
} // namespace layout

/// In the processor's order.
enum Register : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi };

struct State {
    std::vector<Byte> bytes;
    Flags flags;
    /// The conditions that all hold for an element which comes this way.
    std::vector<Term> path;
};

Term all_of(Terms& terms, std::span<const Term> conditions);

/// One state for paths that meet. No element takes two of them, and there is at least one.
State merged(Terms& terms, std::vector<State> states);

} // namespace clcoll::detail::lifting
