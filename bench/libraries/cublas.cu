// cuBLAS's matrix product.

#include "libraries/cublas_handle.cuh"

namespace bench {
namespace {

std::shared_ptr<float> upload_cells(Matrix matrix) {
    return upload(Input<float>{matrix.data, matrix.rows * matrix.columns});
}

class Cublas final : public Library {
public:
    Cublas() : Library("cublas") {}

    Contender<float> matmul(Matrix left, Matrix right) override {
        const std::shared_ptr<cublasContext> blas = cublas_handle(CUBLAS_POINTER_MODE_HOST);
        // This mode has no TF32, and unlike the pedantic one it keeps every kernel of full precision.
        check(cublasSetMathMode(blas.get(), CUBLAS_DEFAULT_MATH));
        const auto m = static_cast<int>(left.rows);
        const auto k = static_cast<int>(left.columns);
        const auto n = static_cast<int>(right.columns);
        const std::size_t size = left.rows * right.columns;
        const std::shared_ptr<float> c = device_array<float>(size);
        return array_contender(c, size, [blas, m, k, n, c, a = upload_cells(left), b = upload_cells(right)] {
            const float one = 1;
            const float zero = 0;
            // cuBLAS is column-major, so it sees each matrix transposed, and C' = B' A'.
            check(cublasSgemm(blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.get(), n, a.get(), k, &zero,
                              c.get(), n));
        });
    }
};

} // namespace

std::unique_ptr<Library> make_cublas(const std::string& device) {
    return select_device(device) ? std::make_unique<Cublas>() : nullptr;
}

} // namespace bench
