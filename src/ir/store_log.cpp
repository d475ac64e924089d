#include "ir/store_log.hpp"

#include "ir/tracer.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <unordered_set>

namespace clcoll::detail {
namespace ir {

const Target* StoreLog::find(const void* array) const {
    const auto found = std::ranges::find(targets, array, &Target::array);
    return found != targets.end() ? &*found : nullptr;
}

std::uint16_t StoreLog::output_of(const Place& place) {
    const Target* target = find(place.array);
    if (target == nullptr) {
        target = &targets.emplace_back(Target{place.array, output_count});
        output_count += place.fiber_count;
        if (output_count >= trusted_bit) throw TraceError("parallel_for: the body stores into more than 32767 fields");
    }
    return static_cast<std::uint16_t>((target->first_output + place.fiber) | place.trust);
}

void drop_unused_reads(Function& function) {
    NodeList& nodes = function.nodes;
    std::unordered_set<Id> used_names;
    for (const Node& node : nodes) {
        for (const Id operand : node.operands().subspan(node.op == Op::fetch ? 1 : 0)) {
            if (nodes[operand].op == Op::variable) used_names.insert(nodes[operand].slot());
        }
    }
    decltype(Function::captures) captures;
    for (Node& node : nodes) {
        if (node.op == Op::fetch && !used_names.contains(nodes[node.words[0]].slot())) node = {Op::nothing, Type::none};
        if (node.op != Op::lookup && node.op != Op::captured) continue;
        auto found = std::ranges::find(captures, function.captures[node.slot()]);
        if (found == captures.end()) found = captures.insert(found, function.captures[node.slot()]);
        node.words[1] = static_cast<Id>(found - captures.begin());
    }
    function.captures = std::move(captures);
}

} // namespace ir

void require_parallel_for() {
    if (current_tracer() == nullptr || current_tracer()->stores() == nullptr) {
        throw TraceError("an array element can be stored into or updated atomically only inside parallel_for; in any "
                         "other function, "
                         "return the new value instead");
    }
}

void store_element(Value element, Value value) { update_element(Op::store, element, value); }

Value update_element(Op op, Value element, Value value) {
    require_parallel_for();
    return current_tracer()->write(op, element, value);
}

void forget_array(const void* array) noexcept {
    ir::StoreLog* stores = current_tracer() != nullptr ? current_tracer()->stores() : nullptr;
    if (stores != nullptr && stores->find(array) != nullptr) stores->has_lost_a_target = true;
}

} // namespace clcoll::detail
