#include "device_report.hpp"

#include "byte_size.hpp"
#include "runtime/devices/choice.hpp"
#include "runtime/devices/device_info.hpp"
#include "runtime/devices/discovery.hpp"
#include "self_test.hpp"
#include "speed_report.hpp"

#include <clcoll/context.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <ostream>

namespace clcoll::info {
namespace {

namespace runtime = detail::runtime;

/// With a number, since two devices may share a name.
std::string label_of(const Device& device) {
    const std::vector<Device>& devices = runtime::all_devices();
    return '[' + std::to_string(std::ranges::find(devices, device) - devices.begin()) + "] " + device.name();
}

const char* kind_of(const Device& device) {
    if (device.is_gpu()) return device.is_cpu() ? "simulator" : "GPU";
    return device.is_cpu() ? "CPU" : "accelerator";
}

void report_device(std::ostream& out, const Device& device) {
    const runtime::DeviceInfo& facts = clcoll_info(device);
    out << "  " << label_of(device) << '\n';
    out << "      kind           " << kind_of(device) << '\n';
    out << "      vendor         " << facts.vendor << '\n';
    out << "      platform       " << facts.platform << '\n';
    out << "      driver         " << facts.driver_version << '\n';
    out << "      compute units  " << facts.compute_units << '\n';
    out << "      memory         " << byte_size(facts.memory_bytes) << '\n';
    out << "      largest buffer " << byte_size(facts.max_allocation_bytes) << '\n';
    out << "      local memory   " << byte_size(facts.local_memory_bytes) << '\n';
    out << "      largest group  " << facts.max_group_size << '\n';
    out << "      double         " << (facts.has_fp64 ? "yes" : "no") << '\n';
    out << "      64-bit atomics " << (facts.has_int64_atomics ? "yes" : "no") << '\n';
    if (facts.sub_groups.size > 0) out << "      sub-group      " << facts.sub_groups.size << '\n';
}

bool check_device(std::ostream& out, const Device& device) {
    report_device(out, device);
    try {
        const ScopedContext use{Context(std::vector{device})};
        out << "    Results:\n";
        if (!run_self_test(out)) return false;
        report_speed(out);
        return true;
    } catch (const Error& error) {
        out << "FAILED: " << error.what() << '\n';
        return false;
    }
}

void explain_choice(std::ostream& out, const std::vector<Device>& candidates) {
    const Device chosen = runtime::best_of(candidates);
    out << "Default device: " << label_of(chosen) << '\n';
    if (const std::string wanted = runtime::wanted_device(); !wanted.empty()) {
        out << "  CLCOLL_DEVICE=" << wanted << " matches " << candidates.size() << " of "
            << runtime::all_devices().size() << '\n';
    } else if (candidates.size() == 1) {
        out << "  it is the only device\n";
    }
    for (const Device& other : candidates) {
        if (other != chosen)
            out << "  before " << label_of(other) << ": " << runtime::why_preferred(chosen, other) << '\n';
    }
    if (const std::string advice = runtime::unlisted_driver_advice(); !advice.empty()) out << "  " << advice << '\n';
}

} // namespace

void report_devices(std::ostream& out) {
    out << (runtime::all_devices().empty() ? "Devices: none\n" : "Devices:\n");
    for (const Device& device : runtime::all_devices()) report_device(out, device);
    for (const std::string& flaw : runtime::flaws_of_unlisted_devices()) out << "  left out: " << flaw << '\n';
}

bool check_devices(std::ostream& out) {
    const std::vector<Device> devices = runtime::default_candidates();
    bool passed = true;
    for (const Device& device : devices) passed = check_device(out, device) && passed;
    for (const std::string& flaw : runtime::flaws_of_unlisted_devices()) out << "  left out: " << flaw << '\n';
    out << (passed ? "\nAll checks passed.\n" : "\nSome checks FAILED.\n");
    return passed;
}

bool report_choice(std::ostream& out) {
    try {
        explain_choice(out, runtime::default_candidates());
        return true;
    } catch (const Error& error) {
        out << "Default device: none\n  " << error.what() << '\n';
        if (!runtime::all_devices().empty()) out << "  unset CLCOLL_DEVICE, or set it to gpu, cpu or part of a name\n";
        return false;
    }
}

} // namespace clcoll::info
