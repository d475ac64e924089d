#include "runtime/program_cache.hpp"

#include "runtime/check.hpp"
#include "runtime/handwritten.hpp"
#include "runtime/quirks.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

std::string build_options(const DeviceInfo& device) {
    std::string options = "-w -cl-std=CL1.2";
    if (device.rounds_divide_and_sqrt) options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (needs_unoptimised_kernels(device)) options += " -cl-opt-disable";
    return options;
}

/// What the generated kernels need to know of the driver.
std::string macro_options(const DeviceInfo& device) {
    std::string options;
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
    const char* wanted = std::getenv("CLCOLL_SHOW_KERNELS");
    if (wanted != nullptr && *wanted != '\0' && std::string_view(wanted) != "0") std::fputs(source.c_str(), stderr);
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
    if (!program.is_built) make(program);
    program.is_built = true;
    return program;
}

Program& ProgramCache::build(std::string_view key, const std::string& source, std::any notes) {
    return build_once(key, [&](Program& program) {
        show_if_asked(source);
        // The text, not the graph: an entry must not outlive a change to clcoll's code generator.
        std::string disk_key =
            device_.platform + '\n' + device_.name + '\n' + device_.driver_version + '\n' + options_ + '\n' + source;
        if (load(program, disk_key)) {
            ++counters_.cache_loads;
        } else {
            compile(program, source, options_, "a kernel (CLCOLL_SHOW_KERNELS=1 prints it)");
            check(find_kernel(program, "run"), "clCreateKernel");
            if (disk_.is_enabled()) program.disk_key = std::move(disk_key);
        }
        program.notes = std::move(notes);
    });
}

Program& ProgramCache::build_handwritten(const std::string& source, const std::string& name) {
    return build_once("handwritten " + name + '\n' + source, [&](Program& program) {
        show_if_asked(source);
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
    program.program =
        boost::compute::program(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &code), false);
    check(code, "clCreateProgramWithSource");
    code = build_for_device(program, options);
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
    for (const Unsaved& entry : ready) {
        try {
            const std::vector<unsigned char> binary = entry.program.binary();
            if (!binary.empty())
                disk_.save(entry.disk_key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
        } catch (const boost::compute::opencl_error&) {
            continue; // The cache is never a reason to fail.
        }
    }
}

} // namespace clcoll::detail::runtime
