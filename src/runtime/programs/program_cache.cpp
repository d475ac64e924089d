#include "runtime/programs/program_cache.hpp"

#include "base/environment.hpp"
#include "runtime/check.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/process/shutdown.hpp"
#include "runtime/programs/background_builds.hpp"
#include "runtime/programs/build_notice.hpp"
#include "runtime/programs/handwritten.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

thread_local bool is_background_thread = false;

std::string build_options(const DeviceInfo& device) {
    std::string options = "-w -cl-std=CL1.2";
    if (device.rounds_divide_and_sqrt) options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (needs_unoptimised_kernels(device)) options += " -cl-opt-disable";
    return options;
}

/// What the generated kernels need to know of the driver.
std::string macro_options(const DeviceInfo& device) {
    std::string options = " -D MAX_GROUPS=" + std::to_string(device.max_groups);
    if (needs_unoptimised_kernels(device)) options += " -D NO_INLINING";
    if (detects_races(device)) options += " -D DETECTS_RACES";
    if (rejects_required_group_size(device)) options += " -D ANY_GROUP_SIZE";
    return options;
}

cl_int find_kernel(Program& program, const char* name) {
    cl_int code = CL_SUCCESS;
    program.kernel = boost::compute::kernel(clCreateKernel(program.program.get(), name, &code), false);
    return code;
}

void show_if_asked(const std::string& source) {
    if (is_switched_on("CLCOLL_SHOW_KERNELS")) std::fputs(source.c_str(), stderr);
}

/// The key of one of the library's own kernels begins with its name. That of a generated one is not text.
std::string name_in_key(std::string_view key) {
    if (key.starts_with("// ")) key.remove_prefix(3);
    return key.empty() || key[0] < ' ' ? "" : std::string(key.substr(0, key.find('\n')));
}

timeline::Span build_span(const Program& program) {
    return {.kind = timeline::Kind::build, .name = "build", .kernel = program.listing};
}

} // namespace

ProgramCache::ProgramCache(boost::compute::context context, const DeviceInfo& device, Counters& counters)
    : context_(std::move(context)), device_(device), counters_(counters),
      options_(build_options(device) + macro_options(device)) {}

Program* ProgramCache::find(std::string_view key) {
    const std::lock_guard lock(mutex_);
    const auto found = programs_.find(key);
    return found != programs_.end() && found->second.is_built ? &found->second : nullptr;
}

Program& ProgramCache::build_once(std::string_view key, const std::function<void(Program&)>& make) {
    std::unique_lock lock(mutex_);
    Program& program = programs_[std::string(key)];
    lock.unlock();

    const std::lock_guard building(program.building);
    if (program.is_built) return program;
    refuse_too_late(device_);
    make(program);
    program.is_built = true;
    return program;
}

Program& ProgramCache::build(std::string_view key, const std::string& source, std::any notes,
                             const std::optional<NdRange>& idle_grid) {
    // The text, not the graph: an entry must not outlive a change to clcoll's code generator.
    const std::string disk_key =
        device_.platform + '\n' + device_.name + '\n' + device_.driver_version + '\n' + options_ + '\n' + source;
    const auto make = [this, source, disk_key, name = name_in_key(key), notes = std::move(notes)](Program& program) {
        show_if_asked(source);
        program.listing = timeline::new_kernel(name, source);
        timeline::HostSpan building(build_span(program));
        if (load(program, disk_key)) {
            building.span.kind = timeline::Kind::cache_load;
            building.span.name = "load from the cache";
            ++counters_.cache_loads;
        } else {
            compile(program, source, options_, "a kernel (CLCOLL_SHOW_KERNELS=1 prints it)");
            check(find_kernel(program, "run"), "clCreateKernel");
            if (disk_.is_enabled()) program.disk_key = disk_key;
        }
        program.notes = notes;
    };
    if (BackgroundBuilds::is_on() && !disk_.load(disk_key)) {
        // Saved at once, or a program that ends before its next call would start on the host every time.
        const auto make_and_save = [this, make, idle_grid](Program& program) {
            make(program);
            if (idle_grid && compiles_at_first_launch(device_)) launch_idle(program, *idle_grid);
            if (!program.disk_key.empty()) save(program.program, std::exchange(program.disk_key, {}));
        };
        if (builds_in_background(key, make_and_save)) throw BuildPending{};
    }
    return build_once(key, make);
}

bool ProgramCache::builds_in_background(std::string_view key, std::function<void(Program&)> make) {
    const std::lock_guard lock(mutex_);
    Program& program = programs_[std::string(key)];
    if (program.background.valid())
        return program.background.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    program.background = std::async(std::launch::async, [this, key = std::string(key), make = std::move(make)] {
        is_background_thread = true;
        build_once(key, make);
    });
    background_.push_back(program.background);
    return true;
}

void ProgramCache::wait_for_background() {
    std::unique_lock lock(mutex_);
    const std::vector<std::shared_future<void>> builds = background_;
    lock.unlock();
    for (const std::shared_future<void>& build : builds) build.wait();
}

void ProgramCache::launch_idle(Program& program, const NdRange& grid) {
    const std::uint64_t zero = 0;
    for (cl_uint k = 0; k < program.kernel.arity(); ++k) {
        // The driver accepts only the parameter's own size.
        for (std::size_t size = sizeof zero; size > 0; size /= 2) {
            if (clSetKernelArg(program.kernel, k, size, &zero) == CL_SUCCESS) break;
        }
    }
    boost::compute::command_queue queue(context_, boost::compute::device(device_.id));
    queue.enqueue_nd_range_kernel(program.kernel, grid.rank, nullptr, grid.global.data(), grid.local.data());
    queue.finish();
}

Program& ProgramCache::build_handwritten(const std::string& source, const std::string& name) {
    return build_once("handwritten " + name + '\n' + source, [&](Program& program) {
        show_if_asked(source);
        program.listing = timeline::new_kernel(name, source);
        const timeline::HostSpan building(build_span(program));
        compile(program, source, build_options(device_) + " -cl-kernel-arg-info", "Kernel " + name);
        if (find_kernel(program, name.c_str()) != CL_SUCCESS) {
            const auto names = program.program.get_info<std::string>(CL_PROGRAM_KERNEL_NAMES);
            throw BuildError("Kernel " + name +
                             ": the source has no kernel of that name; it has: " + (names.empty() ? "none" : names));
        }
        program.notes = describe_kernel(program.kernel, device_.id, source);
        if (aborts_on_overlapping_grids(device_)) program.launches.emplace();
    });
}

cl_int ProgramCache::build_for_device(Program& program, const std::string& options) {
    return clBuildProgram(program.program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
}

bool ProgramCache::load(Program& program, const std::string& disk_key) {
    const std::optional<std::string> binary = disk_.load(disk_key);
    if (!binary) return false;
    const std::size_t size = binary->size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
    cl_int code = CL_SUCCESS;
    program.program = boost::compute::program(
        clCreateProgramWithBinary(context_.get(), 1, &device_.id, &size, &bytes, nullptr, &code), false);
    return code == CL_SUCCESS && build_for_device(program, options_) == CL_SUCCESS &&
           find_kernel(program, "run") == CL_SUCCESS;
}

void ProgramCache::compile(Program& program, const std::string& source, const std::string& options,
                           const std::string& subject) {
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    int attempts = races_in_its_cache(device_) ? 4 : 1;
    do {
        program.program =
            boost::compute::program(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &code), false);
        check(code, "clCreateProgramWithSource");
        const auto build = [&] { code = build_for_device(program, options); };
        !is_background_thread ? BuildNotice::of_process().during(build) : build();
    } while (code == CL_BUILD_PROGRAM_FAILURE && --attempts > 0 &&
             program.program.build_log().find("error") == std::string::npos);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        throw BuildError(subject + " failed to build on " + device_.name + ":\n" + program.program.build_log());
    check(code, "clBuildProgram");
    ++counters_.builds;
}

void ProgramCache::save_after(Program& program, EventPtr first_launch) {
    const std::lock_guard lock(mutex_);
    unsaved_.push_back({program.program, std::exchange(program.disk_key, {}), std::move(first_launch)});
    has_unsaved_ = true;
}

void ProgramCache::save_launched() {
    if (!has_unsaved_) return;
    std::vector<Unsaved> ready;
    {
        const std::lock_guard lock(mutex_);
        const auto launched =
            std::ranges::partition(unsaved_, [](const Unsaved& u) { return !u.first_launch->poll(); });
        std::ranges::move(launched, std::back_inserter(ready));
        unsaved_.erase(launched.begin(), launched.end());
        has_unsaved_ = !unsaved_.empty();
    }
    for (const Unsaved& entry : ready) save(entry.program, entry.disk_key);
}

void ProgramCache::save(const boost::compute::program& program, const std::string& disk_key) {
    try {
        const std::vector<unsigned char> binary = program.binary();
        if (!binary.empty()) disk_.save(disk_key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
    } catch (const boost::compute::opencl_error&) {
        return; // The cache is never a reason to fail.
    }
}

} // namespace clcoll::detail::runtime
