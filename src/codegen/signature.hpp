#pragma once
// A stage's kernel arguments. The emitter and the launcher both follow this order:
// input buffers, output buffers, the statuses and that of the inputs, each with its tag, any guard, numbers (offsets,
// the output offset, constants), and last a buffer for each field of the tally.

#include "ir/kernel.hpp"

namespace clcoll::detail::codegen {

/// An output that is only ever updated by one atomic operation, whose old value no one uses.
struct Accumulator {
    std::size_t output;
    Op op;
};

struct Signature {
    /// The node that reads each input buffer, by slot.
    SmallVector<ir::Node> inputs;
    SmallVector<Type, 16> constants;
    std::size_t output_count = 0;
    std::size_t offset_count = 0;
    SmallVector<Accumulator, 2> accumulators;
    /// Results that are fused into one kernel fail apart, so it may have several statuses.
    std::size_t status_count = 0;
    std::size_t tally_count = 0;
    bool has_loops = false;
    /// A `while_loop` might never end on the zeros of a failed input, so the kernel is told of one.
    bool needs_input_status = false;
    bool uses_doubles = false;

    explicit Signature(const ir::Kernel& kernel);

    std::size_t buffer_count() const { return inputs.size() + output_count; }
    std::size_t argument_count() const {
        return buffer_count() + 2 * (status_count + (needs_input_status ? 1 : 0)) + offset_count + constants.size() +
               tally_count;
    }
};

} // namespace clcoll::detail::codegen
