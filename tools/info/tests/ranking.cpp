// The choice between made-up devices, and its reason: no one machine has all of these pairs.

#include "runtime/devices/choice.hpp"
#include "runtime/devices/device_info.hpp"

#include <cstdlib>
#include <iostream>

namespace {

using namespace clcoll::detail::runtime;

enum class Kind { cpu, gpu, integrated_gpu, simulator };

clcoll::Device made_up(Kind kind, int compute_units, std::int64_t memory_bytes, int unit_width = 1) {
    auto info = std::make_shared<DeviceInfo>();
    info->is_gpu = kind != Kind::cpu;
    info->is_cpu = kind == Kind::cpu || kind == Kind::simulator;
    info->is_integrated = kind == Kind::integrated_gpu;
    info->unit_width = unit_width;
    info->compute_units = compute_units;
    info->memory_bytes = memory_bytes;
    return clcoll::Device(std::move(info));
}

bool chooses(const std::vector<clcoll::Device>& pair, std::size_t winner, std::string_view reason) {
    const bool is_right = &clcoll_info(best_of(pair)) == &clcoll_info(pair[winner]) &&
                          why_preferred(pair[winner], pair[1 - winner]).find(reason) != std::string_view::npos;
    if (!is_right) std::cerr << "Wrong choice or reason where this decides: " << reason << '\n';
    return is_right;
}

} // namespace

int main() {
    using enum Kind;
    const bool passed = chooses({made_up(simulator, 9, 9), made_up(cpu, 1, 1)}, 1, "simulator") &&
                        chooses({made_up(cpu, 9, 9), made_up(gpu, 1, 1)}, 1, "GPU") &&
                        chooses({made_up(cpu, 9, 9), made_up(integrated_gpu, 1, 1)}, 1, "GPU") &&
                        chooses({made_up(integrated_gpu, 96, 9), made_up(gpu, 46, 1)}, 1, "discrete") &&
                        chooses({made_up(gpu, 128, 9, 8), made_up(gpu, 46, 1, 128)}, 1, "width") &&
                        chooses({made_up(gpu, 1, 9), made_up(gpu, 2, 1)}, 1, "compute units") &&
                        chooses({made_up(gpu, 2, 1), made_up(gpu, 2, 2)}, 1, "memory") &&
                        chooses({made_up(gpu, 2, 2), made_up(gpu, 2, 2)}, 0, "listed first");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
