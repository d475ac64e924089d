// Chooses where a drop-in runs. It goes by counts and never by a clock, so a program makes the same choices each time.
// The times below are rough ones, in picoseconds, for one core of a server and for a GPU on PCIe 4.

#include "api/compiled_call.hpp"
#include "base/restore.hpp"
#include "exec/context.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/host.hpp"
#include "runtime/devices/discovery.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/engine.hpp"
#include "runtime/process/fork.hpp"
#include "runtime/process/workers.hpp"
#include "runtime/programs/background_builds.hpp"

#include <clcoll/detail/core/drop_in.hpp>

#include <algorithm>
#include <cerrno>
#include <cfenv>
#include <cmath>

namespace clcoll::detail::api {
namespace {

constexpr double operation_time = 100;
constexpr double memory_byte_time = 25;
constexpr double bus_byte_time = 55;
constexpr double launch_time = 80e6;
/// Starting a driver and building a kernel. The host is used until it has lost this much to the device.
constexpr double build_time = 200e9;
/// Waking threads pays from here on.
constexpr double least_threaded_time = 600e6;
/// With fewer than `device_threshold` elements, only work of this length goes to the device.
constexpr double least_short_time = 20e9;
/// The estimates are rough, so the device must seem this much faster.
constexpr double margin = 1.5;
constexpr double unknown_operations = 100;
/// From this length on, looking at a function again costs nothing beside the work.
constexpr double always_weighed_length = 1 << 18;

/// What an algorithm itself takes for one element, and how often the device calls the function for it.
struct PatternTimes {
    double on_host;
    double on_cpu_unit;
    double on_gpu;
    double device_calls;
};

PatternTimes times_of(Pattern pattern, double n) {
    const double levels = std::log2(std::max(n, 2.0));
    switch (pattern) {
    case Pattern::map: return {0, 0, 0, 1};
    case Pattern::reduction: return {100, 100, 2, 1};
    case Pattern::selection: return {700, 1000, 5, 1};
    case Pattern::scan: return {400, 800, 5, 1};
    case Pattern::guessed_scan: return {400, 8000, 50, 4};
    case Pattern::radix_sort: return {2500 * levels, 12'000, 100, 0};
    case Pattern::merge: return {4000, 20'000, 50, 12};
    case Pattern::nth_by_radix: return {8000, 6000, 30, 0};
    case Pattern::nth_by_sort: return {8000, 4000 * levels, 15 * levels, levels};
    case Pattern::merge_sort: break;
    }
    return {2500 * levels, 4000 * levels, 15 * levels, levels};
}

class Forecast {
public:
    explicit Forecast(const DropIn& call)
        : call_(call), n_(static_cast<double>(call.n)), times_(times_of(call.pattern, n_)) {
        for (const Callback& f : call.functions) {
            if (f.compiled != nullptr) add(f.compiled->call());
        }
    }

    bool is_readable() const { return is_readable_; }

    double serial() const {
        const double calls = call_.pattern == Pattern::merge_sort ? times_.device_calls : 1;
        return n_ * (times_.on_host + calls * operations_ * operation_time + bytes() * memory_byte_time);
    }

    bool may_use_threads() const { return call_.splits && (is_pure_ || call_.has_parallel_policy); }
    bool uses_threads() const { return may_use_threads() && serial() >= least_threaded_time; }

    double on_host() const {
        constexpr double gain_per_thread = 0.45;
        return serial() / (uses_threads() ? 1 + gain_per_thread * static_cast<double>(runtime::host_threads() - 1) : 1);
    }

    /// What a device would save; without one, a GPU.
    double saving(const runtime::DeviceInfo* device = nullptr) const {
        if (!is_readable_ || (call_.n < device_threshold && serial() < least_short_time)) return 0;
        const double computing = times_.device_calls * operations_ * operation_time;
        // A CPU's kernel uses vectors, where the host's loop often cannot.
        const double each =
            device != nullptr && device->is_cpu
                ? (times_.on_cpu_unit + computing / 3) / device->compute_units + bytes() * memory_byte_time
                : times_.on_gpu + computing / 1000 + bytes() * bus_byte_time;
        const double total = launch_time + n_ * each + table_bytes_ * 8 * bus_byte_time;
        return total * margin < on_host() ? on_host() - total : 0;
    }

    /// Below this length, the same function would surely run in a plain loop.
    std::int64_t least_length() const {
        const double worth_a_look = may_use_threads() ? least_threaded_time : launch_time * margin;
        return static_cast<std::int64_t>(std::min(n_ * worth_a_look / std::max(serial(), 1.0), always_weighed_length));
    }

private:
    double bytes() const { return static_cast<double>(call_.bytes); }

    void add(const CompiledCall& function) {
        const lifting::Recipe& recipe = *function.binding().recipe;
        is_readable_ = is_readable_ && recipe.refusal.empty();
        is_pure_ = is_pure_ && function.is_pure();
        double longest_walk = ir::guessed_steps;
        for (const lifting::TableRecipe& table : recipe.tables) {
            const auto rows = static_cast<double>(lifting::apparent_length(function.binding(), table));
            table_bytes_ += rows * static_cast<double>(std::abs(table.stride));
            if (table.is_walked) longest_walk = std::max(longest_walk, rows);
        }
        operations_ += recipe.refusal.empty() ? static_cast<double>(recipe.cost) * longest_walk / ir::guessed_steps
                                              : unknown_operations;
    }

    const DropIn& call_;
    double n_;
    PatternTimes times_;
    double operations_ = 0;
    double table_bytes_ = 0;
    bool is_readable_ = true;
    bool is_pure_ = true;
};

bool builds_in_background(const Context* context) {
    if (context == nullptr) return false;
    const runtime::Engine& engine = *clcoll_engine(*context);
    return engine.options().start_on_host && engine.team() == nullptr && !runtime::needs_one_thread(engine.info());
}

bool has_device() { return !runtime::is_forked_child() && !runtime::all_devices().empty(); }

/// Asks nothing of OpenCL until the calls at this site together would have paid for a build.
bool is_worth_device(const DropIn& call, const Forecast& forecast) {
    constexpr double per_count = 1000;
    const double saving = forecast.saving();
    if (saving == 0) return false;
    const auto forgone = static_cast<double>(call.site.forgone_nanoseconds +=
                                             static_cast<std::int64_t>(std::min(saving, build_time) / per_count));
    if (forgone * per_count < build_time && !builds_in_background(context_in_use())) return false;
    return has_device() && forecast.saving(&clcoll_engine(Context::current())->info()) > 0;
}

/// If this fails, `work` has changed no output.
bool ran_on_device(const std::function<void()>& work, bool may_start_on_host) {
    try {
        const exec::LaunchAtOnce before_builds_may_be_put_off;
        std::optional<runtime::BackgroundBuilds> background_builds;
        if (may_start_on_host && builds_in_background(context_in_use())) background_builds.emplace();
        work();
        return true;
    } catch (const runtime::BuildPending&) {
        return false;
    } catch (const DropInAttempt::StaysOnHost&) {
        return false;
    }
}

} // namespace

std::span<const std::byte> any_memory() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only its bounds are used
    return {reinterpret_cast<const std::byte*>(std::uintptr_t{1}), std::size_t{1} << 62U};
}

bool device_is_required() { return !runtime::is_forked_child() && requires_device(context_in_use()); }

void note_host_only(const char* reason) {
    if (device_is_required()) throw_device_is_required(reason);
}

Place place_drop_in(const DropIn& call, const std::function<void()>& on_device) {
    const Restore<int> drivers_errors(errno, 0);
    const DropInAttempt attempt{call.written};
    const Restore<const DropInAttempt*> in_attempt(DropInAttempt::current(), &attempt);
    const auto is_traced = [](const Callback& f) { return f.compiled == nullptr; };
    if (device_is_required() || std::ranges::any_of(call.functions, is_traced)) {
        refuse_while_tracing();
        const bool goes = device_is_required() || ((call.reads_device || call.n >= device_threshold) && has_device());
        return goes && ran_on_device(on_device, !device_is_required()) ? Place::device : Place::host;
    }
    if (current_tracer() != nullptr) return Place::host;
    const Forecast forecast(call);
    call.site.least_length = call.site.least_with_policy = forecast.least_length();
    if (const Context* context = context_in_use(); context != nullptr && !forecast.is_readable())
        clcoll_engine(*context)->count_host_function();
    if (is_worth_device(call, forecast) && ran_on_device(on_device, true)) return Place::device;
    return forecast.uses_threads() ? Place::threads : Place::host;
}

void in_parts(std::int64_t n, const std::function<void(std::int64_t, std::int64_t)>& work) {
    // Several for each thread, since elements may differ in their cost.
    const std::int64_t parts = std::min(n, 8 * runtime::host_threads());
    // Each thread has its own of these, and the caller expects those of a loop.
    std::vector<int> errors(static_cast<std::size_t>(parts));
    std::atomic<int> float_exceptions = std::fetestexcept(FE_ALL_EXCEPT);
    int last_error = errno;
    runtime::in_parallel(parts, runtime::host_threads(), [&](std::int64_t part) {
        errno = 0;
        std::feclearexcept(FE_ALL_EXCEPT);
        work(n * part / parts, n * (part + 1) / parts);
        errors[static_cast<std::size_t>(part)] = errno;
        float_exceptions |= std::fetestexcept(FE_ALL_EXCEPT);
    });
    std::feraiseexcept(float_exceptions);
    for (const int error : errors) last_error = error != 0 ? error : last_error;
    errno = last_error;
}

} // namespace clcoll::detail::api
