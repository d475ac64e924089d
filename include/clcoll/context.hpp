#pragma once

#include <clcoll/detail/native_handles.hpp>
#include <clcoll/device.hpp>
#include <clcoll/options.hpp>

#include <iosfwd>
#include <memory>
#include <utility>
#include <vector>

namespace clcoll {

namespace detail::runtime {
class Engine;
}

/// One or more devices, each with its queues, memory pool and kernel cache. Copies refer to the same context.
class Context {
public:
    explicit Context(const DeviceFilter& filter, const ContextOptions& options = {});
    explicit Context(const std::vector<Device>& devices, const ContextOptions& options = {});
    explicit Context(std::shared_ptr<detail::runtime::Engine> engine) : engine_(std::move(engine)) {}

    /// The process's default context: the device that `CLCOLL_DEVICE` names, else a GPU if there is one.
    static Context best();
    /// A new context on the default context's device.
    static Context best(const ContextOptions& options);
    /// A new context on the best matching device.
    static Context best(const DeviceFilter& filter, const ContextOptions& options = {});
    /// This thread's innermost `ScopedContext`, else `best()`.
    static Context current();
    /// A new context in the OpenCL context of an in-order queue, which becomes its `native()` one.
    static Context adopt(cl_command_queue queue, const ContextOptions& options = {});

    /// The queue on which other OpenCL code may use this context's adopted and native buffers. It is not retained.
    cl_command_queue native() const;

    std::vector<Device> devices() const;
    /// How much of an array each device gets. They add up to 1, and that of a slow device may be 0.
    const std::vector<double>& shares() const;
    const ContextOptions& options() const;
    Stats stats() const;
    /// Waits for all queued work.
    void finish() const;

    friend bool operator==(const Context&, const Context&) = default;
    friend std::ostream& operator<<(std::ostream& out, const Context& context);
    friend const std::shared_ptr<detail::runtime::Engine>& clcoll_engine(const Context& context) {
        return context.engine_;
    }

private:
    std::shared_ptr<detail::runtime::Engine> engine_;
};

/// Makes a context this thread's `Context::current()` until the end of the scope.
class ScopedContext {
public:
    explicit ScopedContext(Context context);
    ~ScopedContext();
    ScopedContext(const ScopedContext&) = delete;
    ScopedContext& operator=(const ScopedContext&) = delete;

private:
    Context context_;
    const Context* previous_;
};

} // namespace clcoll
