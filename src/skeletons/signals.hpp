#pragma once
// The host's side of skeletons/collectives/signals.cl.

#include "ir/kernel.hpp"

#include <string>

namespace clcoll::detail::skeletons {

/// Groups that poll a memory sector which others share slow its writers by a fifth.
inline constexpr std::int64_t sector_words = 4;

/// The words of a launch with `states` of `spacing` words each.
constexpr std::int64_t signal_words(std::int64_t states, std::int64_t spacing) {
    return sector_words + states * spacing;
}

/// The words in which a group publishes an accumulator of the kernel's monoid, in whole sectors.
std::int64_t accumulator_words(const ir::Kernel& kernel);

/// Whether the kernel may leave out elements once its result is known. It does not if one of those could fail.
bool stops_early(const ir::Kernel& kernel);

std::string signals_text(const ir::Kernel& kernel);

} // namespace clcoll::detail::skeletons
