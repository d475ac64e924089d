#include "runtime/programs/binaries.hpp"

#include "runtime/devices/quirks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <random>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

// An entry's contents start with one of these lines.
constexpr std::string_view holds_own_binary = "alone\n";
constexpr std::string_view holds_shared_binary = "shared\n";
constexpr std::string_view names_other_entry = "see\n";

} // namespace

std::string suffix_in_shared_program(const Program& program) {
    return std::to_string(std::hash<std::string>{}(program.text.source));
}

// The key has the text, and not the graph: an entry must not outlive a change to clcoll's code generator.
Binaries::Binaries(boost::compute::context context, const DeviceInfo& device, std::string options)
    : context_(std::move(context)), device_(device), options_(std::move(options)),
      key_start_(device.platform + '\n' + device.name + '\n' + device.driver_version + '\n' + options_ + '\n') {}

/// Null if the driver refuses it.
boost::compute::program Binaries::program_from(std::string_view binary) const {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int code = CL_SUCCESS;
    boost::compute::program program(
        clCreateProgramWithBinary(context_.get(), 1, &device_.id, &size, &bytes, nullptr, &code), false);
    if (code == CL_SUCCESS) code = clBuildProgram(program.get(), 1, &device_.id, options_.c_str(), nullptr, nullptr);
    return code == CL_SUCCESS ? program : boost::compute::program();
}

bool Binaries::load(Program& program) {
    std::string holder = key_of(program);
    std::string contents = disk_.load(holder).value_or("");
    if (contents.empty()) return false;
    const timeline::HostSpan loading(
        {.kind = timeline::Kind::cache_load, .name = "load from the cache", .kernel = program.listing});
    const auto take_kernel = [&](const boost::compute::program& from, const std::string& name) {
        if (from.get() != nullptr)
            program.kernel = boost::compute::kernel(clCreateKernel(from.get(), name.c_str(), nullptr), false);
        return program.kernel.get() != nullptr;
    };
    if (contents.starts_with(holds_own_binary))
        return take_kernel(program_from(contents.substr(holds_own_binary.size())), "run");

    const bool is_elsewhere = contents.starts_with(names_other_entry);
    if (is_elsewhere) holder = contents.substr(names_other_entry.size());
    std::unique_lock lock(mutex_);
    boost::compute::program shared = loaded_[holder];
    lock.unlock();
    if (shared.get() == nullptr) {
        if (is_elsewhere) contents = disk_.load(holder).value_or("");
        if (!contents.starts_with(holds_shared_binary)) return false;
        shared = program_from(contents.substr(holds_shared_binary.size()));
        lock.lock();
        loaded_[holder] = shared;
    }
    return take_kernel(shared, "run_" + suffix_in_shared_program(program));
}

std::string Binaries::options_for_source() const {
    if (!races_in_its_cache(device_) || !disk_.is_writable()) return options_;
    // The driver names a program's folder after the options too, so no other build will write in this one.
    std::random_device random;
    return fmt::format("{} -D THIS_BUILD={}_{}", options_, random(), random());
}

void Binaries::save_once_launched(const boost::compute::program& built, std::span<Program* const> kernels) const {
    if (!disk_.is_writable()) return;
    const auto unsaved = std::make_shared<UnsavedBinary>(UnsavedBinary{built, {kernels.begin(), kernels.end()}, {}});
    for (Program* kernel : kernels) kernel->unsaved = unsaved;
}

void Binaries::note_first_launch(Program& program, EventPtr launch) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<UnsavedBinary> unsaved = std::move(program.unsaved);
    unsaved->first_launches.push_back(std::move(launch));
    if (unsaved->first_launches.size() < unsaved->kernels.size()) return;
    launched_.push_back(std::move(unsaved));
    has_launched_ = true;
}

void Binaries::save_launched() {
    if (!has_launched_) return;
    std::vector<std::shared_ptr<UnsavedBinary>> ready;
    {
        const std::lock_guard lock(mutex_);
        const auto finished = std::ranges::partition(launched_, [](const std::shared_ptr<UnsavedBinary>& unsaved) {
            return std::ranges::any_of(unsaved->first_launches,
                                       [](const EventPtr& launch) { return launch && !launch->poll(); });
        });
        std::ranges::move(finished, std::back_inserter(ready));
        launched_.erase(finished.begin(), finished.end());
        has_launched_ = !launched_.empty();
    }
    for (const std::shared_ptr<UnsavedBinary>& unsaved : ready) save(*unsaved);
}

void Binaries::save(const UnsavedBinary& unsaved) const {
    std::vector<unsigned char> binary;
    try {
        binary = unsaved.program.binary();
    } catch (const boost::compute::opencl_error&) {
        return; // The cache is never a reason to fail.
    }
    if (binary.empty()) return;
    const std::string holder = key_of(*unsaved.kernels[0]);
    disk_.save(holder, std::string(unsaved.kernels.size() == 1 ? holds_own_binary : holds_shared_binary)
                           .append(binary.begin(), binary.end()));
    for (const Program* other : std::span(unsaved.kernels).subspan(1))
        disk_.save(key_of(*other), std::string(names_other_entry) + holder);
}

} // namespace clcoll::detail::runtime
