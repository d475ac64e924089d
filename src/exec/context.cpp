#include "exec/context.hpp"

#include "base/environment.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/host.hpp"
#include "exec/repeating/reads.hpp"
#include "runtime/devices/choice.hpp"
#include "runtime/devices/discovery.hpp"
#include "runtime/engine.hpp"

#include <clcoll/context.hpp>
#include <clcoll/detail/core/drop_in.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

namespace clcoll {
namespace {

using detail::runtime::default_device;

thread_local const Context* scoped_context = nullptr;
constinit std::atomic<const Context*> default_context{nullptr};

bool environment_requires_device() {
    static const bool is_required = detail::is_switched_on("CLCOLL_REQUIRE_DEVICE");
    return is_required;
}

[[maybe_unused]] const bool has_read_environment = [] {
    if (environment_requires_device()) detail::may_require_device = true;
    return true;
}();

} // namespace

constinit std::atomic<bool> detail::may_require_device{false};

const Context* detail::context_in_use() { return scoped_context != nullptr ? scoped_context : default_context.load(); }

bool detail::requires_device(const Context* context) {
    return environment_requires_device() || (context != nullptr && context->options().require_device);
}

void detail::check_options(const ContextOptions& options, std::size_t devices) {
    if (options.memory_limit < 0 || options.max_group_size < 0) {
        throw UsageError("Context: memory_limit and max_group_size must not be negative, but are " +
                         std::to_string(options.memory_limit) + " and " + std::to_string(options.max_group_size));
    }
    const auto is_share = [](double weight) { return std::isfinite(weight) && weight > 0; };
    if (!options.weights.empty() &&
        (options.weights.size() != devices || !std::ranges::all_of(options.weights, is_share))) {
        throw UsageError("Context: weights must hold one positive number for each device");
    }
}

void detail::require_one_device(const char* operation, const runtime::Engine& engine) {
    if (engine.team() != nullptr)
        throw UsageError(
            std::string(operation) +
            ": a context with several devices has no one queue or buffer to share; copy with a.to(context) first");
}

Context Context::best() {
    static const Context& shared =
        *(default_context = new Context(best(ContextOptions{}))); // Outlives every static array.
    return shared;
}

Context Context::best(const ContextOptions& options) {
    const Device device = default_device();
    detail::check_options(options, 1);
    return Context(detail::runtime::Engine::create(device, options));
}

Context Context::adopt(cl_command_queue queue, const ContextOptions& options) {
    const Device device = detail::runtime::device_of(queue);
    detail::check_options(options, 1);
    return Context(detail::runtime::Engine::create(device, options, queue));
}

cl_command_queue Context::native() const {
    detail::require_one_device("native", *engine_);
    return engine_->shared_queue();
}

Context Context::current() { return scoped_context != nullptr ? *scoped_context : best(); }

std::vector<Device> Context::devices() const { return engine_->listed_devices; }
const std::vector<double>& Context::shares() const { return engine_->listed_shares; }
const ContextOptions& Context::options() const { return engine_->options(); }
Stats Context::stats() const { return engine_->stats(); }

void Context::finish() const {
    detail::refuse_while_tracing();
    detail::exec::refuse_in_step();
    detail::exec::enqueue_held_work();
    engine_->count_host_wait();
    engine_->finish();
}

std::ostream& operator<<(std::ostream& out, const Context& context) {
    const char* separator = "";
    for (const Device& device : context.devices()) out << std::exchange(separator, ", ") << device;
    return out;
}

ScopedContext::ScopedContext(Context context)
    : context_(std::move(context)), previous_(std::exchange(scoped_context, &context_)) {
    if (context_.options().require_device) detail::may_require_device = true;
}

ScopedContext::~ScopedContext() { scoped_context = previous_; }

} // namespace clcoll
