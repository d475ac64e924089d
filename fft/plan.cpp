#include "plan.hpp"

#include "base/restore.hpp"
#include "split_numbers.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#define clCreateProgramWithSource clcoll::detail::fourier::create_split_program
#define clSetKernelArg clcoll::detail::fourier::set_split_argument
#include <vkFFT.h>
#undef clCreateProgramWithSource
#undef clSetKernelArg

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace clcoll::detail::fourier {
namespace {

constexpr std::size_t most_plans = 16;

class Plan {
public:
    Plan(const runtime::Engine& engine, const Rows& rows)
        : rows_(rows), device_(engine.info().id), context_(engine.native_context()),
          bytes_(static_cast<std::uint64_t>(rows.count * rows.length * (rows.has_doubles ? 16 : 8))) {
        VkFFTConfiguration wanted{};
        wanted.FFTdim = 1;
        wanted.size[0] = static_cast<std::uint64_t>(rows.length);
        wanted.numberBatches = static_cast<std::uint64_t>(rows.count);
        wanted.doublePrecision = rows.has_doubles ? 1 : 0;
        wanted.isInputFormatted = 1;
        // A sector of memory has 32 bytes, and each of the two fibers gets half of these.
        wanted.coalescedMemory = 64;
        // Its own sines would be the device's fast ones, whose accuracy OpenCL leaves open.
        wanted.useLUT = 1;
        wanted.makeForwardPlanOnly = 1;
        wanted.device = &device_;
        wanted.context = &context_;
        wanted.bufferSize = &bytes_;
        wanted.inputBufferSize = &bytes_;
        const Restore<SplitTransform> planning(current_transform, {.has_doubles = rows.has_doubles});
        require(initializeVkFFT(&application_, wanted));
        clRetainContext(context_);
    }

    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    ~Plan() {
        deleteVkFFT(&application_);
        if (last_use_ != nullptr) clReleaseEvent(last_use_);
        clReleaseContext(context_);
    }

    bool suits(const runtime::Engine& engine, const Rows& rows) const {
        return rows == rows_ && engine.info().id == device_ && engine.native_context() == context_;
    }

    /// Its scratch memory serves one transform at a time, on whichever queue.
    void enqueue(cl_command_queue queue, SplitNumbers input, SplitNumbers output) {
        const std::lock_guard lock(mutex_);
        if (last_use_ != nullptr && queue != queue_)
            require_cl(clEnqueueBarrierWithWaitList(queue, 1, &last_use_, nullptr));
        queue_ = queue;
        input_ = input.real;
        output_ = output.real;
        const Restore<SplitTransform> launching(current_transform, {input, output});
        VkFFTLaunchParams launch{};
        launch.commandQueue = &queue_;
        launch.inputBuffer = &input_;
        launch.buffer = &output_;
        require(VkFFTAppend(&application_, -1, &launch));
        cl_event done = nullptr;
        require_cl(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &done));
        if (last_use_ != nullptr) clReleaseEvent(last_use_);
        last_use_ = done;
    }

private:
    void require(VkFFTResult result) const {
        if (result == VKFFT_SUCCESS) return;
        const std::string what = fmt::format("fft of {} lines of {} numbers", rows_.count, rows_.length);
        if (result == VKFFT_ERROR_FAILED_TO_ALLOCATE)
            throw OutOfMemory(what + ": the device has no room for VkFFT's scratch memory");
        throw DeviceError(fmt::format("{}: VkFFT failed with code {}", what, static_cast<int>(result)));
    }

    static void require_cl(cl_int code) {
        if (code != CL_SUCCESS) throw DeviceError(fmt::format("fft: OpenCL refused to order it, with code {}", code));
    }

    Rows rows_;
    // VkFFT keeps the addresses of these.
    cl_device_id device_;
    cl_context context_;
    std::uint64_t bytes_;
    cl_command_queue queue_ = nullptr;
    cl_mem input_ = nullptr;
    cl_mem output_ = nullptr;

    VkFFTApplication application_{};
    std::mutex mutex_;
    cl_event last_use_ = nullptr;
};

std::shared_ptr<Plan> plan_for(const runtime::Engine& engine, const Rows& rows) {
    // Never destroyed, since the driver may be gone by then. The last that was used comes first.
    static auto& plans = *new std::list<std::shared_ptr<Plan>>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const auto found =
        std::ranges::find_if(plans, [&](const std::shared_ptr<Plan>& plan) { return plan->suits(engine, rows); });
    found != plans.end() ? plans.splice(plans.begin(), plans, found)
                         : plans.push_front(std::make_shared<Plan>(engine, rows));
    if (plans.size() > most_plans) plans.pop_back();
    return plans.front();
}

} // namespace

void transform_rows(runtime::Engine& engine, const Rows& rows, std::span<const runtime::Argument, 4> parts) {
    engine.enqueue_foreign("fft", parts,
                           [plan = plan_for(engine, rows)](cl_command_queue queue, std::span<const cl_mem> memory) {
                               plan->enqueue(queue, {memory[0], memory[1]}, {memory[2], memory[3]});
                           });
}

} // namespace clcoll::detail::fourier
