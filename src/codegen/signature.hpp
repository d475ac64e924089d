#pragma once
// A stage's kernel arguments. The emitter and the launcher both follow this order:
// input buffers, output buffers, the status, then numbers (offsets, the output offset, constants).

#include "ir/kernel.hpp"

namespace clcoll::detail::codegen {

struct Signature {
    /// The node that reads each input buffer, by slot.
    SmallVector<ir::Node> inputs;
    SmallVector<Type, 16> constants;
    std::size_t output_count = 0;
    std::size_t offset_count = 0;
    bool can_fail = false;
    bool uses_doubles = false;

    explicit Signature(const ir::Kernel& kernel);

    std::size_t buffer_count() const { return inputs.size() + output_count; }
    std::size_t argument_count() const { return buffer_count() + (can_fail ? 1 : 0) + offset_count + constants.size(); }
};

} // namespace clcoll::detail::codegen
