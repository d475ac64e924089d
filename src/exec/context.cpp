#include "exec/host.hpp"
#include "runtime/choice.hpp"
#include "runtime/discovery.hpp"
#include "runtime/engine.hpp"

#include <clcoll/context.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <string>
#include <utility>

namespace clcoll {
namespace {

using detail::runtime::best_of;
using detail::runtime::default_device;
using detail::runtime::describe_available_devices;
using detail::runtime::matches_of;

thread_local const Context* scoped_context = nullptr;

void validate(const std::vector<Device>& devices, const ContextOptions& options) {
    if (devices.empty()) throw UsageError("Context: the list of devices is empty; " + describe_available_devices());
    if (devices.size() > 1) {
        throw UsageError("Context: a context runs on one device, but got " + std::to_string(devices.size()) +
                         "; use Context::best(filter), or add && device::count(1)");
    }
    if (options.memory_limit < 0 || options.max_group_size < 0) {
        throw UsageError("Context: memory_limit and max_group_size must not be negative, but are " +
                         std::to_string(options.memory_limit) + " and " + std::to_string(options.max_group_size));
    }
    const auto is_share = [](double weight) { return std::isfinite(weight) && weight > 0; };
    if (!options.weights.empty() &&
        (options.weights.size() != devices.size() || !std::ranges::all_of(options.weights, is_share))) {
        throw UsageError("Context: weights must hold one positive number for each device");
    }
}

} // namespace

Context::Context(const DeviceFilter& filter, const ContextOptions& options) : Context(matches_of(filter), options) {}

Context::Context(const std::vector<Device>& devices, const ContextOptions& options) {
    validate(devices, options);
    engine_ = detail::runtime::Engine::create(devices.front(), options);
}

Context Context::best() {
    static const Context& shared = *new Context(best(ContextOptions{})); // Outlives every static array.
    return shared;
}

Context Context::best(const ContextOptions& options) { return Context(std::vector{default_device()}, options); }

Context Context::best(const DeviceFilter& filter, const ContextOptions& options) {
    return Context(std::vector{best_of(matches_of(filter))}, options);
}

Context Context::adopt(cl_command_queue queue, const ContextOptions& options) {
    const Device device = detail::runtime::device_of(queue);
    validate({device}, options);
    return Context(detail::runtime::Engine::create(device, options, queue));
}

cl_command_queue Context::native() const { return engine_->shared_queue(); }

Context Context::current() { return scoped_context != nullptr ? *scoped_context : best(); }

std::vector<Device> Context::devices() const { return {engine_->device()}; }
const ContextOptions& Context::options() const { return engine_->options(); }
Stats Context::stats() const { return engine_->stats(); }

void Context::finish() const {
    detail::refuse_while_tracing();
    engine_->count_host_wait();
    engine_->finish();
}

std::ostream& operator<<(std::ostream& out, const Context& context) { return out << context.engine_->device(); }

ScopedContext::ScopedContext(Context context)
    : context_(std::move(context)), previous_(std::exchange(scoped_context, &context_)) {}

ScopedContext::~ScopedContext() { scoped_context = previous_; }

} // namespace clcoll
