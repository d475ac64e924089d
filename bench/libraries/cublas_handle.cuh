#pragma once

#include "libraries/cuda_memory.cuh"

#include <cublas_v2.h>

namespace bench {

inline void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// On the default stream, as all CUDA peers are. `scalars` says where its calls read and write them.
inline std::shared_ptr<cublasContext> cublas_handle(cublasPointerMode_t scalars) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
    check(cublasSetPointerMode(handle, scalars));
    return owner;
}

} // namespace bench
