#include "trace/store_log.hpp"

#include "trace/tracer.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>
#include <utility>

namespace clcoll::detail {
namespace tracing {
namespace {

using HostElements = std::map<std::tuple<std::uintptr_t, const void*, std::uint64_t>, std::shared_ptr<void>>;

/// What this thread has named with `a[i]` outside a trace, by array, type and index. It is null while there is none,
/// and has no destructor, since a static's destructor may still come here.
thread_local HostElements* host_elements = nullptr;

void forget_host_elements(const void* array) {
    const auto address = reinterpret_cast<std::uintptr_t>(array);
    host_elements->erase(host_elements->lower_bound({address, nullptr, 0}),
                         host_elements->lower_bound({address + 1, nullptr, 0}));
    if (host_elements->empty()) delete std::exchange(host_elements, nullptr);
}

} // namespace

const Target* StoreLog::find(const void* array) const {
    const auto found = std::ranges::find(targets, array, &Target::array);
    return found != targets.end() ? &*found : nullptr;
}

std::uint16_t StoreLog::output_of(const Place& place) {
    const Target* target = find(place.array);
    if (target == nullptr) {
        target = &targets.emplace_back(Target{place.array, output_count, place.fiber_count});
        output_count += place.fiber_count;
        if (output_count >= trusted_bit) throw_trace_error("parallel_for: the body stores into more than 32767 fields");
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

} // namespace tracing

void require_parallel_for() {
    if (current_tracer() == nullptr || current_tracer()->stores() == nullptr) {
        throw_trace_error("an array element can be stored into or updated atomically only inside parallel_for; in any "
                          "other function, "
                          "return the new value instead");
    }
}

std::shared_ptr<void>& room_for_element(const void* array, const void* kind, Value index, bool is_writable) {
    if (current_tracer() != nullptr) return current_tracer()->room_for_element(array, kind, index, is_writable);
    if (tracing::host_elements == nullptr) tracing::host_elements = new tracing::HostElements;
    return (*tracing::host_elements)[{reinterpret_cast<std::uintptr_t>(array), kind, index.bits}];
}

void throw_element_has_no_address() {
    throw_trace_error("an element of a CLArray has no address on the host; pass a[i] by reference, index the array "
                      "again for its neighbours, and compare indices instead of addresses");
}

Value current_value(Value element) {
    return element.trace == 0 ? Value{element.bits, 0, element.type} : tracing::running_tracer().read_place(element);
}

void store_element(Value element, Value value) { update_element(Op::store, element, value); }

Value update_element(Op op, Value element, Value value) {
    require_parallel_for();
    return current_tracer()->write(op, element, value);
}

void forget_array(const void* array) noexcept {
    if (tracing::host_elements != nullptr) tracing::forget_host_elements(array);
    tracing::StoreLog* stores = current_tracer() != nullptr ? current_tracer()->stores() : nullptr;
    if (stores != nullptr && stores->find(array) != nullptr) stores->has_lost_a_target = true;
}

} // namespace clcoll::detail
