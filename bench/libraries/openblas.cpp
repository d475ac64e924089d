// OpenBLAS's matrix product, on all cores.

#include "libraries/host_contenders.hpp"

#include <cblas.h>

namespace bench {
namespace {

class OpenBlas final : public Library {
public:
    OpenBlas() : Library("openblas") {}

    Contender<float> matmul(Matrix a, Matrix b) override {
        return filling<float>(a.rows * b.columns, [a, b](float* c) {
            const auto depth = static_cast<int>(a.columns);
            const auto columns = static_cast<int>(b.columns);
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, static_cast<int>(a.rows), columns, depth, 1, a.data,
                        depth, b.data, columns, 0, c, columns);
        });
    }
};

} // namespace

std::unique_ptr<Library> make_openblas() { return std::make_unique<OpenBlas>(); }

} // namespace bench
