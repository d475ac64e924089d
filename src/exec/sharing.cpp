#include "exec/sharing.hpp"

#include "exec/arrays.hpp"
#include "exec/context.hpp"
#include "exec/host.hpp"
#include "exec/overwrite.hpp"
#include "graph/build.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <string>

namespace clcoll::detail {
namespace exec {
namespace {

const array::Fiber& fiber_to_share(const NodePtr& array, std::int64_t number) {
    require_one_device("native", *array->engine);
    if (number < 0 || number >= std::ssize(array->types)) {
        throw UsageError("native: the element has " + std::to_string(array->types.size()) +
                         " fibers, so none is number " + std::to_string(number));
    }
    return *fibers_of(array)[static_cast<std::size_t>(number)];
}

/// Other code would not know that a result has failed.
void wait_for_failures(const NodePtr& array) {
    const auto may_have_failed = [](const array::FiberPtr& fiber) {
        return !std::ranges::all_of(fiber->statuses(),
                                    [](const array::StatusPtr& status) { return status->is_clean.load(); });
    };
    if (std::ranges::any_of(fibers_of(array), may_have_failed)) {
        array->engine->count_host_wait();
        wait_for_stored(*array);
    }
}

} // namespace

bool is_private_array(const graph::Node& node) {
    const graph::Stored* stored = node.as<graph::Stored>();
    return stored != nullptr && std::ranges::none_of(stored->fibers, &array::Fiber::is_foreign);
}

bool writes_through(const graph::Node& array) {
    const graph::Stored* stored = array.as<graph::Stored>();
    return stored != nullptr && stored->fibers[0]->writes_through;
}

bool write_through(const graph::Node& array, const NodePtr& result) {
    if (!writes_through(array) || array.engine != result->engine || size_of(result) != array.length.bound) return false;
    for (std::size_t k = 0; k < array.types.size(); ++k) {
        array::Fiber& own = *array.as<graph::Stored>()->fibers[k];
        const array::Fiber& fresh = *fibers_of(result)[k];
        if (&own == &fresh) continue;
        own.statuses().clear();
        array::copy_into(*array.engine, own, 0, fresh, array.length.bound);
    }
    return true;
}

} // namespace exec

NodePtr adopt(cl_mem memory, Type type, std::int64_t n) {
    const graph::EnginePtr engine = clcoll_engine(Context::current());
    require_one_device("adopt", *engine);
    runtime::Engine::Adopted adopted = engine->adopt(memory, n, ir::byte_size(type));
    if (n == 0) return make_empty({&type, 1});
    const auto fiber = std::make_shared<array::Fiber>(std::move(adopted.buffer), type, n);
    fiber->writes_through = adopted.is_writable;
    return graph::stored(engine, {{fiber}, nullptr, nullptr}, {n, nullptr});
}

cl_mem share_for_reading(const NodePtr& array, std::int64_t fiber) {
    const array::Fiber& chosen = exec::fiber_to_share(array, fiber);
    exec::wait_for_failures(array);
    return array->engine->share(chosen.buffer());
}

cl_mem share_for_writing(NodePtr& array, std::int64_t fiber) {
    exec::fiber_to_share(array, fiber);
    exec::wait_for_failures(array);
    if (!exec::writes_through(*array)) {
        const std::int64_t n = size_of(array);
        for (const array::FiberPtr& own : exec::own_fibers(array)) {
            array->engine->share(own->buffer());
            own->writes_through = true;
        }
        array = exec::array_of(*array, exec::fibers_of(array), {n, nullptr});
    }
    return array->engine->share(exec::fiber_to_share(array, fiber).buffer());
}

} // namespace clcoll::detail
