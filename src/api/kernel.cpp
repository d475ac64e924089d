// Launches a handwritten kernel on stored arrays.

#include "api/kernel_arguments.hpp"
#include "exec/overwrite.hpp"
#include "graph/build.hpp"
#include "skeletons/status.hpp"
#include "split/operations.hpp"

#include <clcoll/errors.hpp>
#include <clcoll/kernel.hpp>

#include <algorithm>
#include <utility>

namespace clcoll {
namespace detail::api {
namespace {

struct BoundFiber {
    array::FiberPtr fiber;
    bool is_written;
};

/// Throws unless the arguments share one, which is `engine` if that is not null.
graph::EnginePtr common_engine(graph::EnginePtr engine, std::span<const KernelArgument> given) {
    for (const KernelArgument& argument : given) {
        if (const NodePtr& collection = api::collection_of(argument)) graph::join_context(engine, *collection);
    }
    return engine ? engine : clcoll_engine(Context::current());
}

/// One for each parameter, and null for those that are not buffers.
SmallVector<BoundFiber> bind_fibers(std::span<const KernelArgument> given, const runtime::KernelDescription& kernel) {
    // Every array gets fibers of its own before any is held here, or one that is passed twice would be copied.
    for (const KernelArgument& argument : given) {
        if (argument.written != nullptr) exec::own_fibers(*argument.written);
    }
    SmallVector<BoundFiber> bound;
    for (const KernelArgument& argument : given) {
        if (!api::collection_of(argument)) {
            bound.push_back({nullptr, false});
            continue;
        }
        NodePtr stored = api::collection_of(argument);
        if (stored->as<graph::Stored>() == nullptr || stored->is_filtered()) stored = store(std::move(stored));
        for (const array::FiberPtr& fiber : stored->as<graph::Stored>()->fibers) {
            // Through a pointer that is not const the kernel could change what other arrays share.
            const bool is_writable = !kernel.parameters[bound.size()].is_read_only;
            const bool needs_copy = is_writable && argument.written == nullptr;
            bound.push_back({needs_copy ? array::copy_of(*stored->engine, *fiber) : fiber, is_writable});
        }
    }
    return bound;
}

} // namespace
} // namespace detail::api

Kernel::Kernel(std::string source, std::string name) : source_(std::move(source)), name_(std::move(name)) {
    clcoll_engine(Context::current())->build_handwritten(source_, name_);
}

void Kernel::run(const WorkSize& global, const WorkSize& local, std::span<const detail::KernelArgument> given) const {
    using namespace detail;
    if (current_tracer() != nullptr) throw_trace_error("a Kernel cannot be launched inside a function");
    const graph::EnginePtr engine = api::common_engine(nullptr, given);
    if (engine->team() != nullptr)
        return split::launch_at_home(engine, given,
                                     [&](auto arguments, std::int64_t /*n*/) { run(global, local, arguments); });
    runtime::Program& program = engine->build_handwritten(source_, name_);
    const auto& description = std::any_cast<const runtime::KernelDescription&>(notes_of(program));
    const api::LaunchChecker checker(name_, description, engine->info());
    SmallVector<runtime::Argument, 24> arguments = checker.arguments(given);
    const runtime::NdRange grid = checker.grid(global, local);
    if (std::ranges::count(global.extents, 0) > 0) return;

    const ScopedContext use{Context(engine)}; // For a scalar made of host values.
    const SmallVector<api::BoundFiber> fibers = api::bind_fibers(given, description);
    array::StatusList statuses;
    for (std::size_t k = 0; k < fibers.size(); ++k) {
        if (!fibers[k].fiber) continue;
        arguments[k] = {.buffer = &fibers[k].fiber->buffer(), .is_written = fibers[k].is_written};
        array::inherit(statuses, fibers[k].fiber->statuses());
    }
    skeletons::shorten(*engine, statuses);
    engine->launch(program, as_span(arguments), grid);
    for (const auto& [fiber, is_written] : fibers) {
        if (is_written) fiber->statuses() = statuses;
    }
}

void Kernel::run_per_part(detail::NodePtr array, std::int64_t local,
                          std::span<const detail::KernelArgument> given) const {
    using namespace detail;
    const auto launch = [&](std::span<const KernelArgument> arguments, std::int64_t n) {
        run(local > 0 && n % local != 0 ? n - n % local + local : n, local, arguments);
    };
    if (graph::team_of(*array) == nullptr || current_tracer() != nullptr) {
        const std::int64_t n = size_of(std::exchange(array, nullptr)); // Another owner would make the array be copied.
        return launch(given, n);
    }
    api::common_engine(array->engine, given);
    split::launch_per_part(array, given, launch);
}

} // namespace clcoll
