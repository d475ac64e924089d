#pragma once
// Every driver fault that clcoll works around, and every vendor's trait that it relies on.

#include "runtime/devices/device_info.hpp"

#include <csignal>
#include <string>

namespace clcoll::detail::runtime {

inline bool is_pocl(const DeviceInfo& device) { return device.platform == "Portable Computing Language"; }

/// PoCL's vector math is a third as fast as glibc's. Its `sin`, `cos` and `tan` are wrong in small lanes when another
/// lane is 2^23 or more. On doubles, its `pow` is wrong for extreme results, and its `fmod` may never return.
inline bool has_poor_vector_math(const DeviceInfo& device) { return is_pocl(device) && device.is_cpu; }

/// Oclgrind cannot interpret what the optimiser makes of `a / b` beside `a % b`, or of an inlined struct result.
inline bool needs_unoptimised_kernels(const DeviceInfo& device) { return device.platform == "Oclgrind"; }

/// PoCL 3.1 aborts if a program's binary is fetched while a kernel of it with `reqd_work_group_size` runs. It
/// specialises kernels for their group size anyway.
inline bool rejects_required_group_size(const DeviceInfo& device) { return is_pocl(device); }

/// PoCL 3.1 aborts if a kernel starts on a larger grid while it still runs on a smaller one.
inline bool aborts_on_overlapping_grids(const DeviceInfo& device) { return is_pocl(device); }

/// PoCL makes machine code only when it knows the group size, which takes about as long as the build.
inline bool compiles_at_first_launch(const DeviceInfo& device) { return is_pocl(device); }

/// While another process or context builds the same source, as MPI's ranks do, PoCL 5 may fail a build with no error in
/// its log, and PoCL 3.1 may crash as it packs the program's folder into a binary.
inline bool races_in_its_cache(const DeviceInfo& device) { return is_pocl(device); }

/// The host's thread still holds its core as it wakes PoCL's, so Linux often puts two of them on one. A launch of a
/// few milliseconds is over before either is moved.
inline bool wakes_threads_on_one_core(const DeviceInfo& device) {
    return is_pocl(device) && device.compute_units > 1 &&
           (device.name.starts_with("pthread-") || device.name.starts_with("cpu-"));
}

/// Oclgrind runs commands on the thread that waits for them, and takes no locks.
inline bool needs_one_thread(const DeviceInfo& device) { return device.platform == "Oclgrind"; }

/// Once `main` has returned, any call of Oclgrind writes to a thread-local that is gone. None is needed, as it has run
/// each command by the end of its flush.
inline bool breaks_after_main(const DeviceInfo& device) { return device.platform == "Oclgrind"; }

/// Once the driver's statics are destroyed, a build or a new context crashes on PoCL, and uses a freed lock on NVIDIA.
inline bool needs_statics_to_build(const DeviceInfo& device) { return is_pocl(device) || device.ptx_level > 0; }

/// Oclgrind reports a plain read of a word that another work-item updates atomically.
inline bool detects_races(const DeviceInfo& device) { return device.platform == "Oclgrind"; }

/// PoCL aborts when memory runs out, unless it is asked for host memory.
inline bool needs_host_allocation(const DeviceInfo& device) { return device.is_cpu || is_pocl(device); }

/// Kernels work in the very memory that a buffer lies over, so the host can use it between them with no command.
inline bool works_in_host_memory(const DeviceInfo& device) { return is_pocl(device) && device.is_cpu; }

/// Its compiler takes `__atomic_load_n` and its kin, which order memory between work-items as OpenCL 1.2 cannot.
inline bool has_clang_atomics(const DeviceInfo& device) { return is_pocl(device); }

/// Pinned host memory has the same address on the device.
inline bool addresses_pinned_memory(const DeviceInfo& device) { return device.ptx_level >= 70; }

/// ROCm refuses 2^32 work-items along an axis, and rusticl aborts on them. NVIDIA limits only the groups.
inline bool counts_work_items_in_32_bits(const DeviceInfo& device) { return device.is_gpu && device.ptx_level == 0; }

/// Mesa 22.3 and 25.0 lose copies of structs, and the former's llvmpipe ends loops early. No way of writing kernels is
/// known to be safe there, and `-O2`, which hides the first fault, can abort the process.
inline bool may_miscompile(const DeviceInfo& device) { return device.platform == "rusticl"; }

/// SPIR-V allows a function 255 parameters, however few bytes they take. NVIDIA counts only the bytes.
inline bool takes_only_255_arguments(const DeviceInfo& device) { return device.ptx_level == 0; }

/// PoCL installs a SIGFPE handler as it starts, under which the host program's own `7 / 0` gives 7. Generated
/// kernels never trap, so the user's handler is put back.
class KeepDivisionTrap {
public:
    KeepDivisionTrap() { sigaction(SIGFPE, nullptr, &saved_); }
    ~KeepDivisionTrap() { sigaction(SIGFPE, &saved_, nullptr); }
    KeepDivisionTrap(const KeepDivisionTrap&) = delete;
    KeepDivisionTrap& operator=(const KeepDivisionTrap&) = delete;

private:
    struct sigaction saved_{};
};

} // namespace clcoll::detail::runtime
