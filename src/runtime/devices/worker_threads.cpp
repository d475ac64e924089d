#include "runtime/devices/worker_threads.hpp"

#include "runtime/check.hpp"
#include "runtime/devices/quirks.hpp"

#include <boost/compute/command_queue.hpp>

#include <sched.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace clcoll::detail::runtime {
namespace {

std::vector<std::size_t> allowed_cores() {
    cpu_set_t allowed{};
    std::vector<std::size_t> cores;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cores;
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed)) cores.push_back(core);
    }
    return cores;
}

/// Each native kernel holds on to its thread until all cores are taken, so that no thread runs two.
struct Seating {
    std::vector<std::size_t> free_cores;
    /// Some threads may be busy with other work.
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    std::mutex mutex{};
    std::condition_variable is_full{};

    void take_a_core() {
        std::unique_lock lock(mutex);
        cpu_set_t own{};
        CPU_SET(free_cores.back(), &own);
        free_cores.pop_back();
        if (free_cores.empty()) is_full.notify_all();
        const bool all_came = is_full.wait_until(lock, deadline, [this] { return free_cores.empty(); });
        lock.unlock();
        if (all_came) sched_setaffinity(0, sizeof own, &own);
    }
};

} // namespace

void pin_worker_threads(const boost::compute::context& context, const DeviceInfo& device) {
    static std::atomic_flag has_acted;
    if (!wakes_threads_on_one_core(device) || std::getenv("POCL_AFFINITY") != nullptr) return;
    Seating seating{allowed_cores()};
    if (std::ssize(seating.free_cores) != device.compute_units || has_acted.test_and_set()) return;

    cl_int code = CL_SUCCESS;
    const boost::compute::command_queue queue(
        clCreateCommandQueue(context.get(), device.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code), false);
    check(code, "clCreateCommandQueue");
    const auto take_a_core = [](void* argument) { (*static_cast<Seating**>(argument))->take_a_core(); };
    Seating* argument = &seating;
    for (int thread = 0; thread < device.compute_units && code == CL_SUCCESS; ++thread) {
        code = clEnqueueNativeKernel(queue.get(), take_a_core, static_cast<void*>(&argument), sizeof(void*), 0, nullptr,
                                     nullptr, 0, nullptr, nullptr);
    }
    check(clFinish(queue.get()), "clFinish");
    check(code, "clEnqueueNativeKernel");
}

} // namespace clcoll::detail::runtime
