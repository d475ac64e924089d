#pragma once

#include "lift/terms/bytes.hpp"

namespace clcoll::detail::lifting {

/// `a` and `b` under `bit_and`, `bit_or` or `bit_xor`. Bits have no lanes, so this goes by the terms that are there,
/// and packing or masking whole bytes leaves those terms as they were.
Pack bitwise(Terms& terms, Op op, const Pack& a, const Pack& b);
Pack inverted(Terms& terms, const Pack& a);

} // namespace clcoll::detail::lifting
