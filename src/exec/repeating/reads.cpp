#include "exec/repeating/reads.hpp"

namespace clcoll::detail {

void exec::refuse_in_step() {
    if (is_in_step && current_tracer() == nullptr) {
        throw_trace_error("a step of iterate_on_device cannot wait for the device, as it must for get(), the size of "
                          "something filtered, or a CLScalar such as the step's number in place of a plain number; "
                          "compute with the CLScalar itself, or else use iterate");
    }
}

NodePtr to_be_read(NodePtr input) {
    if (input->as<graph::Constant>() == nullptr || input.get() == exec::step_number) exec::refuse_in_step();
    return input;
}

std::int64_t read_size(const NodePtr& input) {
    const graph::Stored* count = input->length.count ? input->length.count->as<graph::Stored>() : nullptr;
    const bool is_known = !input->length.count || (count != nullptr && count->fibers[0]->known_count >= 0);
    if (input->is_filtered() || !is_known) exec::refuse_in_step();
    return size_of(input);
}

} // namespace clcoll::detail
