// Writing to a part of an array, which first gets fibers of its own if it shares them.

#include "exec/overwrite.hpp"

#include "exec/bound_stage.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/sharing.hpp"
#include "exec/splitter.hpp"
#include "graph/build.hpp"
#include "ir/failure.hpp"
#include "skeletons/map/map.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <string>
#include <utility>

namespace clcoll::detail {
namespace {

bool is_sole_owner(const NodePtr& array) {
    const array::FiberList& fibers = array->as<graph::Stored>()->fibers;
    return array.use_count() == 1 &&
           std::ranges::all_of(fibers, [](const array::FiberPtr& f) { return f.use_count() == 1 && !f->is_foreign(); });
}

} // namespace

const array::FiberList& exec::own_fibers(NodePtr& array) {
    enqueue_held_work(); // It may be the other owner.
    if (!writes_through(*array) && !is_sole_owner(array)) {
        graph::Stored own;
        for (const array::FiberPtr& fiber : array->as<graph::Stored>()->fibers) {
            const bool is_shared = array.use_count() > 1 || fiber.use_count() > 1 || fiber->is_foreign();
            own.fibers.push_back(is_shared ? array::copy_of(*array->engine, *fiber) : fiber);
        }
        array = graph::stored(array->engine, std::move(own), array->length);
    }
    return array->as<graph::Stored>()->fibers;
}

void throw_part_is_a_copy() {
    throw UsageError("a part named by `auto& [x, y] = a` is a copy, so changing it would leave a as it is; write "
                     "`auto [x, y] = a` for copies, and `a = a.map(f)` to change a");
}

void assign_part(NodePtr& destination, std::int64_t offset, NodePtr source) {
    if (current_tracer() != nullptr) {
        throw_trace_error(
            "a.assign(...) cannot run inside a function; store elements with a[i] = v, in a parallel_for");
    }
    graph::EnginePtr engine = destination->engine;
    graph::join_context(engine, *source);
    if (source->is_filtered() || source->length.count) source = store(std::move(source));
    const std::int64_t room = size_of(destination);
    const std::int64_t n = source->is_scalar ? 1 : size_of(source);
    if (offset < 0 || n > room - offset) {
        if (source->is_scalar) ir::throw_failure(ir::Failure::bad_index, offset, room);
        throw UsageError("assign: " + std::to_string(n) + " elements at offset " + std::to_string(offset) +
                         " do not fit an array of size " + std::to_string(room));
    }
    // Replacing everything also ends any failure that the old contents carried.
    if (!source->is_scalar && n == room) return assign(destination, std::move(source));
    if (graph::team_of(*destination) != nullptr)
        return exec::splitter_of(*destination)->assign_part(destination, offset, n, source);
    const exec::LaunchAtOnce part_is_written_now;
    // The source may be the other owner, and then it is the cheaper of the two to copy.
    // Memory that is written through is never copied, so there the source always is.
    if (!is_sole_owner(destination) && source->engine && (n < room / 2 || exec::writes_through(*destination)))
        source = store(std::move(source));
    const array::FiberList& fibers = exec::own_fibers(destination);

    graph::Stage stage = graph::plan_overwrite(*source);
    stage.bound = n;
    const exec::BoundStage bound(*destination, stage);
    skeletons::map(*engine, bound.job(), as_span(fibers), offset);
}

} // namespace clcoll::detail
