#pragma once
// From the consumers of a `fuse` to the steps that run them. It decides what shares a pass, what is stored, and what is
// overwritten in place. It launches nothing, and needs no device.

#include "schedule/merge.hpp"

#include <vector>

namespace clcoll::detail::schedule {

/// Each consumer comes after those whose results it reads, and so does each step. `is_kept` says whether anything but
/// these consumers can read a fiber, be it a result or an input. No kernel is given more than `most_arguments` by
/// fusing.
std::vector<Step> schedule(std::vector<Step> consumers, const FiberTest& is_kept, std::size_t most_arguments);

} // namespace clcoll::detail::schedule
