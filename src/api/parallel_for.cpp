// A user's `parallel_for`, which loses no update. Most bodies need nothing for that, or only atomics. Any other is run
// with each item claiming what it writes. If two claim one element, the arrays get their old contents back, and one
// work-item runs the items in order.

#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/observer.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "runtime/devices/quirks.hpp"
#include "split/operations.hpp"
#include "trace/shared_places.hpp"

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace clcoll::detail {
namespace api {
namespace {

/// With this many elements for each item, keeping the old contents costs more than running the items in order.
constexpr std::int64_t elements_per_lone_item = 1 << 12;

/// Gives false, with the targets as they were, if two items wrote to one element.
bool runs_without_contest(const Statements& statements, const graph::Closure& body, const Statements::Targets& own,
                          std::span<const tracing::Target> contested, std::span<const std::int64_t> extents) {
    const graph::Node& context = *own.arrays[0];
    const Type owner = std::in_range<std::int32_t>(count_elements("parallel_for", extents)) ? Type::u32 : Type::u64;
    Statements::Targets targets = own;
    const auto add_zeros = [&](Type type, std::int64_t n) {
        targets.fibers.push_back(fibers_of(targets.arrays.emplace_back(zeros(context, type, n)))[0]);
    };
    array::FiberList before;
    try {
        for (const tracing::Target& target : contested) add_zeros(owner, own.fibers[target.first_output]->capacity);
        add_zeros(Type::i64, 1);
        for (const array::FiberPtr& fiber : own.fibers) before.push_back(array::copy_of(*context.engine, *fiber));
    } catch (const OutOfMemory&) {
        return false;
    }
    run_body(tracing::with_claims(*body.function, statements.log(), contested, extents, owner), body.captures, targets,
             extents);
    if (array::read_count(*context.engine, *targets.fibers.back()) == 0) return true;
    for (std::size_t k = 0; k < before.size(); ++k) {
        own.fibers[k]->statuses().clear();
        array::copy_into(*context.engine, *own.fibers[k], 0, *before[k], before[k]->capacity);
    }
    return false;
}

void run_losing_nothing(Statements& statements, std::span<const std::int64_t> extents) {
    const std::int64_t items = count_elements("parallel_for", extents);
    if (statements.function().watches) show_observer(statements, extents, nullptr);
    if (statements.stores_nothing()) return;
    const graph::Closure body = statements.close(items);
    if (items == 0) return;
    const Statements::Targets targets = statements.own_targets();
    const std::vector<tracing::Target> contested = tracing::protect_updates(*body.function, statements.log(), extents);
    if (contested.empty()) return run_body(*body.function, body.captures, targets, extents);

    const auto is_vast = [items](const array::FiberPtr& fiber) {
        return fiber->capacity / elements_per_lone_item >= items;
    };
    // A simulator would report the races of an attempt that is thrown away.
    const bool is_worth_trying = !runtime::detects_races(targets.arrays[0]->engine->info()) &&
                                 (body.function->loop_depth > 0 || std::ranges::none_of(targets.fibers, is_vast));
    if (is_worth_trying && runs_without_contest(statements, body, targets, contested, extents)) return;
    run_body(*body.function, body.captures, targets, extents, nullptr, ItemOrder::serial);
}

} // namespace
} // namespace api

void run_parallel_for(LambdaSite& site, std::span<const std::int64_t> extents, Body body) {
    if (current_tracer() != nullptr)
        throw_trace_error("parallel_for cannot run inside a function; write loop(n).for_each(f), or give it more axes");
    exec::Statements statements(&site, std::vector(extents.size(), Type::i64), body);
    const graph::EnginePtr engine = statements.engine();
    if (!engine || engine->team() == nullptr) return api::run_losing_nothing(statements, extents);
    split::with_arrays_at_home("parallel_for", engine, statements.handles(), [&](split::Distributor& /*distributor*/) {
        api::run_losing_nothing(statements, extents);
    });
}

} // namespace clcoll::detail
