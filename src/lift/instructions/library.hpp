#pragma once
// The functions of the C library whose meaning is known, so that their code is not read.

#include "lift/instructions/instruction.hpp"

namespace clcoll::detail::lifting {

/// Null for any other. The semantics leave the return address on the stack.
const Semantics* library_function(std::string_view name);
const Semantics* library_function(Address address);

} // namespace clcoll::detail::lifting
