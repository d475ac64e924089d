// cuSPARSE's product of a CSR matrix and a vector, alone and in conjugate gradients with cuBLAS.

#include "libraries/cublas_handle.cuh"

#include <cusparse.h>

namespace bench {
namespace {

using Doubles = std::shared_ptr<double>;

// Or the overload below would hide them.
using bench::check;

void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
        throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

std::shared_ptr<cusparseContext> cusparse_handle() {
    cusparseHandle_t handle = nullptr;
    check(cusparseCreate(&handle));
    return {handle, cusparseDestroy};
}

/// The descriptor keeps the memory alive.
std::shared_ptr<cusparseDnVecDescr> describe(const Doubles& values, std::size_t n) {
    cusparseDnVecDescr_t vector = nullptr;
    check(cusparseCreateDnVec(&vector, static_cast<std::int64_t>(n), values.get(), CUDA_R_64F));
    return {vector, [values](cusparseDnVecDescr_t done) { cusparseDestroyDnVec(done); }};
}

std::shared_ptr<cusparseSpMatDescr> upload_csr(Csr a) {
    const std::shared_ptr<std::int32_t> offsets = upload(Input<std::int32_t>{a.offsets, a.rows + 1});
    const std::shared_ptr<std::int32_t> columns = upload(Input<std::int32_t>{a.columns, a.nonzeros});
    const Doubles values = upload(Input<double>{a.values, a.nonzeros});
    const auto n = static_cast<std::int64_t>(a.rows);
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, n, n, static_cast<std::int64_t>(a.nonzeros), offsets.get(), columns.get(),
                            values.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            CUDA_R_64F));
    return {matrix, [offsets, columns, values](cusparseSpMatDescr_t done) { cusparseDestroySpMat(done); }};
}

/// Uploads and preprocesses `a`, and returns a function that enqueues `y = a * x`.
std::function<void()> prepare_product(Csr a, const Doubles& x, const Doubles& y, cusparseSpMVAlg_t algorithm) {
    // The three steps take the same arguments but for the last.
    const auto call = [algorithm, handle = cusparse_handle(), matrix = upload_csr(a), from = describe(x, a.rows),
                       to = describe(y, a.rows)](auto step, auto last) {
        const double one = 1;
        const double zero = 0;
        check(step(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), from.get(), &zero, to.get(),
                   CUDA_R_64F, algorithm, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    const std::shared_ptr<char> buffer = device_array<char>(std::max<std::size_t>(bytes, 1));
    call(cusparseSpMV_preprocess, buffer.get());
    return [call, buffer] { call(cusparseSpMV, buffer.get()); };
}

__global__ void find_step(const double* rr, const double* pq, double* alpha, double* minus_alpha) {
    *alpha = *rr / *pq;
    *minus_alpha = -*alpha;
}

/// One pass, where cuBLAS would need `scal` and then `axpy`.
__global__ void turn_direction(const double* __restrict__ next, const double* __restrict__ rr,
                               const double* __restrict__ r, double* __restrict__ p, int n) {
    const double beta = *next / *rr;
    const auto stride = static_cast<int>(gridDim.x * blockDim.x);
#pragma unroll 4
    for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < n; i += stride)
        p[i] = r[i] + beta * p[i];
}

class Cusparse final : public Library {
public:
    Cusparse(std::string name, cusparseSpMVAlg_t algorithm) : Library(std::move(name)), algorithm_(algorithm) {}

    Contender<double> spmv(Csr a, Input<double> x) override {
        const Doubles y = device_array<double>(a.rows);
        return array_contender(y, a.rows, prepare_product(a, upload(x), y, algorithm_));
    }

    Contender<double> cg(Csr a, Input<double> input, int iterations) override {
        const auto vector = [&] { return device_array<double>(a.rows); };
        const auto scalar = [] { return device_array<double>(1); };
        const Doubles b = upload(input), x = vector(), r = vector(), p = vector(), q = vector();
        const Doubles even = scalar(), odd = scalar(), pq = scalar(), alpha = scalar(), minus_alpha = scalar();
        const auto multiply = prepare_product(a, p, q, algorithm_);
        const std::shared_ptr<cublasContext> blas = cublas_handle(CUBLAS_POINTER_MODE_DEVICE);
        const auto n = static_cast<int>(a.rows);
        const std::size_t bytes = a.rows * sizeof(double);
        // Four elements to a thread, to share the division.
        constexpr unsigned threads = 256;
        const auto blocks = static_cast<unsigned>(a.rows / (4 * threads) + 1);

        return array_contender(x, a.rows, [=] {
            double* rr = even.get();
            double* next = odd.get();
            check(cudaMemsetAsync(x.get(), 0, bytes));
            check(cudaMemcpyAsync(r.get(), b.get(), bytes, cudaMemcpyDeviceToDevice));
            check(cudaMemcpyAsync(p.get(), b.get(), bytes, cudaMemcpyDeviceToDevice));
            check(cublasDdot(blas.get(), n, r.get(), 1, r.get(), 1, rr));
            for (int iteration = 0; iteration < iterations; ++iteration) {
                multiply();
                check(cublasDdot(blas.get(), n, p.get(), 1, q.get(), 1, pq.get()));
                find_step<<<1, 1>>>(rr, pq.get(), alpha.get(), minus_alpha.get());
                check(cublasDaxpy(blas.get(), n, alpha.get(), p.get(), 1, x.get(), 1));
                check(cublasDaxpy(blas.get(), n, minus_alpha.get(), q.get(), 1, r.get(), 1));
                check(cublasDdot(blas.get(), n, r.get(), 1, r.get(), 1, next));
                turn_direction<<<blocks, threads>>>(next, rr, r.get(), p.get(), n);
                std::swap(rr, next);
            }
            check(cudaGetLastError());
        });
    }

private:
    cusparseSpMVAlg_t algorithm_;
};

} // namespace

std::unique_ptr<Library> make_cusparse_alg1(const std::string& device) {
    return select_device(device) ? std::make_unique<Cusparse>("cusparse-alg1", CUSPARSE_SPMV_CSR_ALG1) : nullptr;
}

std::unique_ptr<Library> make_cusparse_alg2(const std::string& device) {
    return select_device(device) ? std::make_unique<Cusparse>("cusparse-alg2", CUSPARSE_SPMV_CSR_ALG2) : nullptr;
}

} // namespace bench
