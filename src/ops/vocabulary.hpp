#pragma once
// The algorithms are written in the rows, arrays and statements of `exec`, and their forms for a team in the parts of
// `split`. Those names need no prefix here.

#include "exec/arrays.hpp"
#include "exec/rows.hpp"
#include "split/parts.hpp"

namespace clcoll::detail::ops {

using namespace exec;

namespace in_parts {
using namespace split;
}

} // namespace clcoll::detail::ops
