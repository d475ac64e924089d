// CLBlast's matrix product, on the OpenCL device that clcoll uses.

#include "libraries/library.hpp"

#include <clblast.h>
#include <clcoll/context.hpp>

#include <stdexcept>

namespace bench {
namespace {

using ClBuffer = std::shared_ptr<std::remove_pointer_t<cl_mem>>;

/// For OpenCL's codes and CLBlast's, which extend them.
template <class Status>
void check_status(Status status) {
    const auto code = static_cast<int>(status);
    if (code != CL_SUCCESS) throw std::runtime_error("CLBlast: status " + std::to_string(code));
}

class Clblast final : public Library {
public:
    explicit Clblast(cl_command_queue queue) : Library("clblast"), queue_(queue) {
        check_status(
            clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context_), nullptr));
    }
    // Left to static destructors, the programs would be released after the driver has shut down.
    ~Clblast() override { clblast::ClearCache(); }

    Contender<float> matmul(Matrix left, Matrix right) override {
        constexpr auto layout = clblast::Layout::kRowMajor;
        constexpr auto as_is = clblast::Transpose::kNo;
        const std::size_t m = left.rows;
        const std::size_t k = left.columns;
        const std::size_t n = right.columns;
        std::size_t scratch_bytes = 0;
        check_status(clblast::GemmTempBufferSize<float>(layout, as_is, as_is, m, n, k, 0, k, 0, n, 0, n, &queue_,
                                                        scratch_bytes));
        const ClBuffer scratch = scratch_bytes == 0 ? nullptr : allocate(scratch_bytes);
        // Zeros, since some of its kernels multiply the old result by beta even when that is 0.
        const ClBuffer c = upload({std::vector<float>(m * n).data(), m, n});
        return {[this, m, k, n, scratch, c, a = upload(left), b = upload(right)] {
                    check_status(clblast::Gemm(layout, as_is, as_is, m, n, k, 1.0F, a.get(), 0, k, b.get(), 0, n, 0.0F,
                                               c.get(), 0, n, &queue_, nullptr, scratch.get()));
                    check_status(clFinish(queue_));
                },
                [this, c, size = m * n](float* out, std::size_t capacity) {
                    if (size > capacity) return size;
                    check_status(clEnqueueReadBuffer(queue_, c.get(), CL_TRUE, 0, size * sizeof(float), out, 0, nullptr,
                                                     nullptr));
                    return size;
                }};
    }

private:
    ClBuffer allocate(std::size_t bytes) const {
        cl_int status = CL_SUCCESS;
        cl_mem buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
        check_status(status);
        return {buffer, clReleaseMemObject};
    }

    ClBuffer upload(Matrix matrix) const {
        const std::size_t bytes = matrix.rows * matrix.columns * sizeof(float);
        ClBuffer buffer = allocate(bytes);
        check_status(clEnqueueWriteBuffer(queue_, buffer.get(), CL_TRUE, 0, bytes, matrix.data, 0, nullptr, nullptr));
        return buffer;
    }

    cl_command_queue queue_;
    cl_context context_ = nullptr;
};

} // namespace

std::unique_ptr<Library> make_clblast() { return std::make_unique<Clblast>(clcoll::Context::current().native()); }

} // namespace bench
