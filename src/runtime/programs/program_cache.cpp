#include "runtime/programs/program_cache.hpp"

#include "base/environment.hpp"
#include "runtime/check.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/process/shutdown.hpp"
#include "runtime/programs/background_builds.hpp"
#include "runtime/programs/build_notice.hpp"
#include "runtime/programs/handwritten.hpp"
#include "runtime/programs/scoped_text.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

thread_local bool on_background_thread = false;

std::string build_options(const DeviceInfo& device) {
    std::string options = "-w -cl-std=CL1.2";
    if (device.sub_groups.size > 0 && !device.sub_groups.are_intels)
        options = fmt::format("-w -cl-std=CL{}.0 -cl-uniform-work-group-size", device.version_level >= 30 ? 3 : 2);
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
    if (const SubGroups& groups = device.sub_groups; groups.size > 0) {
        options += fmt::format(" -D SUB_GROUPS_TAKE_A_SIZE={:d} -D SUB_GROUPS_ARE_INTELS={:d} -D SUB_GROUPS_VOTE={:d}",
                               groups.takes_a_size, groups.are_intels, groups.can_vote);
    }
    return options;
}

cl_int find_kernel(Program& program, const boost::compute::program& built, const std::string& name) {
    cl_int code = CL_SUCCESS;
    program.kernel = boost::compute::kernel(clCreateKernel(built.get(), name.c_str(), &code), false);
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
      binaries_(context_, device, build_options(device) + macro_options(device)) {}

Program* ProgramCache::find(const ProgramKey& key) {
    const std::lock_guard lock(mutex_);
    const auto found = programs_.find(key);
    if (found == programs_.end()) return nullptr;
    Program& program = found->second;
    if (program.is_built) return &program;
    const bool can_wait = program.is_known && program.text.building != Building::at_once && !BackgroundBuilds::is_on();
    return can_wait ? &program : nullptr;
}

Program& ProgramCache::entry(std::string_view key) {
    const std::lock_guard lock(mutex_);
    return programs_[std::string(key)];
}

Program& ProgramCache::request(std::string_view key, KernelText text, std::any notes) {
    Program& program = entry(key);
    if (!program.is_known) {
        const std::lock_guard building(program.building);
        if (!program.is_known) {
            refuse_too_late(device_);
            show_if_asked(text.source);
            program.listing = timeline::new_kernel(name_in_key(key), text.source);
            program.text = std::move(text);
            program.notes = std::move(notes);
            program.is_built = binaries_.load(program);
            if (program.is_built) ++counters_.cache_loads;
            program.is_known = true;
        }
    }
    if (program.is_built) return program;
    if (BackgroundBuilds::is_on() && builds_in_background(program)) throw BuildPending{};
    if (program.text.building != Building::at_once) return program;
    BuildNotice::of_process().during([&] {
        if (const std::exception_ptr error = build(std::array{&program})[&program]) std::rethrow_exception(error);
    });
    return program;
}

ProgramCache::Errors ProgramCache::build(std::span<Program* const> programs) {
    std::vector<std::unique_lock<std::mutex>> locks;
    std::vector<Program*> together;
    for (Program* program : programs) {
        locks.emplace_back(program->building);
        if (!program->is_built && program->text.building == Building::with_others) together.push_back(program);
    }
    const auto error_of = [this](std::span<Program* const> some) -> std::exception_ptr {
        try {
            build_as_one(some);
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    };
    // If that fails, building each alone shows which is to blame.
    if (together.size() > 1) error_of(together);
    Errors errors;
    for (Program* program : programs) {
        if (!program->is_built) errors[program] = error_of({&program, 1});
    }
    return errors;
}

void ProgramCache::build_as_one(std::span<Program* const> programs) {
    refuse_too_late(device_);
    const bool is_shared = programs.size() > 1;
    const timeline::HostSpan building(build_span(*programs[0]));
    std::string source;
    for (const Program* program : programs) {
        const std::string& own = program->text.source;
        // Two graphs may give one text.
        if (*std::ranges::find(programs, own, [](const Program* other) { return other->text.source; }) != program)
            continue;
        source += is_shared ? scoped_text(own, suffix_in_shared_program(*program)) : own;
    }
    const boost::compute::program built =
        compile(source, binaries_.options_for_source(), "a kernel (CLCOLL_SHOW_KERNELS=1 prints it)");
    for (Program* program : programs) {
        check(find_kernel(*program, built, is_shared ? "run_" + suffix_in_shared_program(*program) : "run"),
              "clCreateKernel");
    }
    binaries_.save_once_launched(built, programs);
    counters_.builds += std::ssize(programs);
    for (Program* program : programs) {
        if (on_background_thread) prepare_for_exit(*program);
        program->is_built = true;
    }
}

/// Saves it at once, or a program that ends before its next call would start on the host every time.
void ProgramCache::prepare_for_exit(Program& program) {
    if (program.text.idle_grid && compiles_at_first_launch(device_)) launch_idle(program, *program.text.idle_grid);
    if (program.unsaved) binaries_.note_first_launch(program, nullptr);
    binaries_.save_launched();
}

bool ProgramCache::builds_in_background(Program& program) {
    const std::lock_guard lock(mutex_);
    if (program.background.valid())
        return program.background.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    program.background = std::async(std::launch::async, [this, &program] {
        on_background_thread = true;
        build(std::array{&program});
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
    Program& program = entry("handwritten " + name + '\n' + source);
    const std::lock_guard lock(program.building);
    if (program.is_built) return program;
    refuse_too_late(device_);
    show_if_asked(source);
    program.listing = timeline::new_kernel(name, source);
    const timeline::HostSpan building(build_span(program));
    boost::compute::program built;
    BuildNotice::of_process().during(
        [&] { built = compile(source, build_options(device_) + " -cl-kernel-arg-info", "Kernel " + name); });
    ++counters_.builds;
    if (find_kernel(program, built, name) != CL_SUCCESS) {
        const auto names = built.get_info<std::string>(CL_PROGRAM_KERNEL_NAMES);
        throw BuildError("Kernel " + name +
                         ": the source has no kernel of that name; it has: " + (names.empty() ? "none" : names));
    }
    program.notes = describe_kernel(program.kernel, device_.id, source);
    if (aborts_on_overlapping_grids(device_)) program.launches.emplace();
    program.is_built = true;
    return program;
}

boost::compute::program ProgramCache::compile(const std::string& source, const std::string& options,
                                              const std::string& subject) {
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    int attempts = races_in_its_cache(device_) ? 4 : 1;
    boost::compute::program program;
    do {
        program = boost::compute::program(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &code), false);
        check(code, "clCreateProgramWithSource");
        code = clBuildProgram(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
    } while (code == CL_BUILD_PROGRAM_FAILURE && --attempts > 0 &&
             program.build_log().find("error") == std::string::npos);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        throw BuildError(subject + " failed to build on " + device_.name + ":\n" + program.build_log());
    check(code, "clBuildProgram");
    return program;
}

} // namespace clcoll::detail::runtime
