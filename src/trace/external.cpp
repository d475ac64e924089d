#include "ir/external.hpp"

#include "trace/tracer.hpp"

#include <bit>
#include <mutex>
#include <set>

namespace clcoll::detail {

const ir::External& ir::external_of(const Node& node) { return *std::bit_cast<const External*>(node.bits()); }

const ir::External& define_external(std::string body, Type result, std::span<const Type> params) {
    static std::mutex mutex;
    static auto& externals = *new std::set<ir::External>; // A static's destructor may still call one.
    const std::lock_guard lock(mutex);
    return *externals.insert({std::move(body), result, {params.begin(), params.end()}}).first;
}

Value call_external(const ir::External& function, const Value* arguments) {
    tracing::Tracer& tracer = tracing::running_tracer();
    ir::IdList ids;
    for (const Type type : function.params) ids.push_back(tracer.node_of(*arguments++, type));
    ir::Node call = ir::known_node(Op::external, function.result, std::bit_cast<std::uint64_t>(&function));
    call.words[0] = tracer.list(as_span(ids));
    return tracer.value_of(tracer.add(call));
}

} // namespace clcoll::detail
