#pragma once
// The core's side of `iterate_on_device`.

#include <clcoll/detail/core.hpp>
#include <clcoll/detail/core/shapes.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace clcoll::detail {

struct Iteration {
    struct Part {
        NodePtr* handle;
        /// Null for a scalar.
        std::function<Extents()> shape;
    };

    std::vector<Part> state;
    std::int64_t max_steps = 0;
    /// Takes the number of the step, and stores the next state in the same handles.
    std::function<void(NodePtr)> step;
    /// Gives a scalar, which says whether to go on. It may be null.
    std::function<NodePtr()> condition;
    /// The user's body and condition, whose captures may be changed by a step.
    std::vector<std::span<const std::byte>> closures;
};

void repeat(const Iteration& iteration);

} // namespace clcoll::detail
