#pragma once
// For algorithms whose method depends on the data. Unless the device tells soon which it is, the host enqueues every
// method, and those that are not needed get a length of zero.

#include "ops/vocabulary.hpp"

#include <optional>

namespace clcoll::detail::ops {

/// The last fiber of a stored scalar, unless it is better not to wait for that.
std::optional<bool> prompt_answer(const NodePtr& flag);

/// Inputs for two methods, of which at most one has elements. The other is null if the host knows that.
struct Ways {
    NodePtr if_false;
    NodePtr if_true;
};

enum class Waiting : std::uint8_t { briefly, until_known };

Ways choose(const NodePtr& flag, const NodePtr& if_false, const NodePtr& if_true, Waiting waiting);

} // namespace clcoll::detail::ops
