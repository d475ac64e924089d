#pragma once
// A trace is made of the nodes of `ir`, whose names need no prefix here.

#include "ir/types.hpp"

namespace clcoll::detail::tracing {
using namespace ir;
}
