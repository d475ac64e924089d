// Which cores the threads of a CPU's driver may run on.

#include "runtime/devices/quirks.hpp"
#include "support/checks.hpp"
#include "support/subprocess.hpp"

#include <sched.h>

#include <iostream>

using namespace clcoll;
using namespace test;

namespace {

cpu_set_t cores_of(pid_t thread) {
    cpu_set_t cores{};
    sched_getaffinity(thread, sizeof cores, &cores);
    return cores;
}

int own_core_count() {
    const cpu_set_t cores = cores_of(0);
    return CPU_COUNT(&cores);
}

/// Prints the cores that have a thread tied to them, and then those that the main thread may use.
const ChildProgram count_taken_cores("count_taken_cores", [] {
    const ScopedContext use(Context::best(device_list(device::cpu).empty() ? DeviceFilter(device::any) : device::cpu));
    if (iota(4).sum().get() != 6) return 1;
    cpu_set_t taken{};
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        const cpu_set_t cores = cores_of(std::stoi(thread.path().filename()));
        if (CPU_COUNT(&cores) == 1) CPU_OR(&taken, &taken, &cores);
    }
    std::cout << CPU_COUNT(&taken) << ' ' << own_core_count();
    return 0;
});

} // namespace

TEST_CASE("PoCL's threads get a core each, unless there are fewer or the user has chosen",
          "[worker_threads][needs_pocl]") {
    const int cores = own_core_count();
    const auto cpus = device_list(device::cpu);
    SKIP_UNLESS(!cpus.empty() && detail::runtime::wakes_threads_on_one_core(clcoll_info(cpus[0])) &&
                    clcoll_info(cpus[0]).compute_units == cores,
                "it needs PoCL with a thread for each of several cores");
    const auto taken_with = [](const Environment& changes) {
        return ChildProcess(count_taken_cores, changes).finish().output;
    };
    const std::string all = std::to_string(cores);
    const std::string fewer = std::to_string(cores - 1);
    CHECK(taken_with({{"POCL_AFFINITY", std::nullopt}}) == all + " " + all);
    CHECK(taken_with({{"POCL_AFFINITY", "0"}}) == "0 " + all);
    CHECK(taken_with({{"POCL_MAX_PTHREAD_COUNT", fewer}, {"POCL_CPU_MAX_CU_COUNT", fewer}}) == "0 " + all);
}

TEST_CASE("a context leaves the cores of the user's thread alone", "[worker_threads]") {
    const std::string output = ChildProcess(count_taken_cores).finish().output;
    CHECK(output.ends_with(" " + std::to_string(own_core_count())));
}
