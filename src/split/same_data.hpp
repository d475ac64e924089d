#pragma once

#include "split/collectives.hpp"

#include <clcoll/detail/core.hpp>

namespace clcoll::detail::split {

/// Each process uses only its share of the host's elements, so ones that differ would be mixed. This throws in every
/// process if a sample shows that they do. Comparing all would cost each more than its share does.
void require_same_elements(Team& team, const HostLayout& layout, const void* elements, std::int64_t n);

} // namespace clcoll::detail::split
