// Times clcoll::fft of complex floats beside VkFFT called directly, in place on interleaved numbers.

#include "harness/timing.hpp"

#include <clcoll/clcoll.hpp>
#include <clcoll/fft.hpp>

#include <vkFFT.h>

#include <iostream>

namespace {

using namespace clcoll;
using Number = std::complex<float>;

class DirectTransform {
public:
    DirectTransform(const CLArray<Number, 2>& signal) : queue_(Context::current().native()) {
        const std::vector<Number> numbers = signal.to_vector();
        parts_ = CLArray<float>(std::span(reinterpret_cast<const float*>(numbers.data()), 2 * numbers.size()));
        buffer_ = parts_.native();
        bytes_ = numbers.size() * sizeof(Number);
        clGetCommandQueueInfo(queue_, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device_), nullptr);
        clGetCommandQueueInfo(queue_, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context_), nullptr);
        VkFFTConfiguration wanted{};
        wanted.FFTdim = 1;
        wanted.size[0] = static_cast<std::uint64_t>(signal.shape()[1]);
        wanted.numberBatches = static_cast<std::uint64_t>(signal.shape()[0]);
        wanted.makeForwardPlanOnly = 1;
        wanted.device = &device_;
        wanted.context = &context_;
        wanted.buffer = &buffer_;
        wanted.bufferSize = &bytes_;
        if (initializeVkFFT(&application_, wanted) != VKFFT_SUCCESS) throw std::runtime_error("VkFFT made no plan");
    }

    DirectTransform(const DirectTransform&) = delete;
    DirectTransform& operator=(const DirectTransform&) = delete;
    ~DirectTransform() { deleteVkFFT(&application_); }

    void run() {
        VkFFTLaunchParams launch{};
        launch.commandQueue = &queue_;
        if (VkFFTAppend(&application_, -1, &launch) != VKFFT_SUCCESS) throw std::runtime_error("VkFFT did not run");
        clFinish(queue_);
    }

    CLView<Number> result() const {
        return zip(parts_.slice(0, parts_.size(), 2), parts_.slice(1, parts_.size(), 2)).map([](auto re, auto im) {
            return make<Number>(re, im);
        });
    }

private:
    CLArray<float> parts_;
    cl_command_queue queue_;
    cl_device_id device_ = nullptr;
    cl_context context_ = nullptr;
    cl_mem buffer_ = nullptr;
    std::uint64_t bytes_ = 0;
    VkFFTApplication application_{};
};

void race(std::int64_t lines, std::int64_t n) {
    const CLArray<Number, 2> signal =
        polar(random_uniform<float>(lines * n, 1), 6.28F * random_uniform<float>(lines * n, 2)).reshape({lines, n});
    DirectTransform direct(signal);
    direct.run();
    if (!(abs(fft(signal).flatten() - direct.result()).max().get() < 1e-4 * std::sqrt(n)))
        throw std::runtime_error("the results differ");
    const auto as_view = [&] {
        static_cast<void>(fft(signal));
        Context::current().finish();
    };
    const std::vector<bench::Timing> times =
        bench::time_in_turns({[&] { direct.run(); }, as_view, [&] { fft(signal).eval().wait(); }}, 7);
    std::cout << lines << " x " << n << ": VkFFT " << bench::median(times[0].microseconds) << " us, fft "
              << bench::median(times[1].microseconds) << " us, and stored " << bench::median(times[2].microseconds)
              << " us\n";
}

} // namespace

int main() try {
    std::cout << Context::current() << '\n';
    const std::int64_t numbers = Context::current().devices()[0].is_gpu() ? 1 << 26 : 1 << 22;
    for (const std::int64_t n : {1024, 1 << 20, 10'007}) race(numbers / n, n);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
