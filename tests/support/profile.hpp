#pragma once
// The device and options that the tests run with. CLCOLL_TEST_PROFILE chooses them:
//
//   default        the default device as it is
//   portable       the same, with no vendor code
//   gpu_skeletons  the same, posing as a GPU
//   integrated_gpu the same, posing as a GPU that works in the host's memory
//   rusticl        Mesa's software GPU, which the environment must make the only device
//   oclgrind       the simulator, with sizes that it can finish
//   two_devices    the default device, listed twice
//   three_devices  three times, with uneven weights
//   gpu_and_cpu    the default device and the best CPU
//   ranks          the default device of each rank, under mpirun
//   no_device      none, for the cases of tests/unit

#include <clcoll/context.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace test {

const std::string& profile_name();
bool is_simulated();
int device_count();
/// Those of this process, over which `Stats` are summed.
int local_device_count();
/// Neither simulated nor posing.
bool has_real_gpu();

// The profile's device, and copies of it that report one property differently.
clcoll::Device profile_device();
clcoll::Device device_without_fp64();
clcoll::Device device_with_argument_bytes(std::int64_t bytes);
clcoll::Device device_with_local_memory(std::int64_t bytes);
clcoll::Device device_with_float_lanes(int lanes);
clcoll::Device device_without_cache();
clcoll::Device device_that_needs_no_events();
clcoll::Device device_posing_as_cpu();
clcoll::Device device_posing_as_gpu();
clcoll::Device gpu_with_local_memory(std::int64_t bytes);

clcoll::Context new_context(clcoll::ContextOptions options = {}, const clcoll::Device& device = profile_device());

/// A context with nothing in it yet, current until the end of the scope.
class FreshContext : public clcoll::Context {
public:
    explicit FreshContext(const clcoll::ContextOptions& options = {}, const clcoll::Device& device = profile_device())
        : Context(new_context(options, device)), use_(*this) {}

private:
    clcoll::ScopedContext use_;
};

/// For what differs by design on several devices, whatever the profile.
class OneDevice {
public:
    explicit OneDevice(const clcoll::ContextOptions& options = {})
        : use_(clcoll::Context(std::vector{profile_device()}, options)) {}

private:
    clcoll::ScopedContext use_;
};

/// `n`, or as much of it as the simulator can do.
std::int64_t affordable(std::int64_t n);
/// Lengths on, just below and just above every tile edge.
std::vector<std::int64_t> edge_sizes();
/// Lengths at which a reduction's grid wraps around. None for the simulator.
std::vector<std::int64_t> large_sizes();
/// The value of an environment variable, else `usual`.
unsigned number_from(const char* name, unsigned usual);
/// How many seeds a property test tries.
inline unsigned seed_count(unsigned usual) { return number_from("CLCOLL_TEST_SEEDS", usual); }

/// When an open-ended test stops.
class Deadline {
public:
    bool has_passed() const { return std::chrono::steady_clock::now() > end_; }

private:
    std::chrono::steady_clock::time_point end_ =
        std::chrono::steady_clock::now() + std::chrono::seconds(number_from("CLCOLL_TEST_SECONDS", 60));
};

} // namespace test
