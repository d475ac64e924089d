#pragma once
// The device, memory and waiting for the CUDA peers, arranged so that a warm run allocates nothing.

#include "libraries/library.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <stdexcept>

namespace bench {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

/// Makes the first CUDA device of that name current. False if there is none, or no driver.
inline bool select_device(const std::string& name) {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) return false;
    for (int device = 0; device < count; ++device) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, device));
        if (name != properties.name) continue;
        check(cudaSetDevice(device));
        return true;
    }
    return false;
}

inline void finish() { check(cudaStreamSynchronize(nullptr)); }

/// Zeroed device memory.
template <class T>
std::shared_ptr<T> device_array(std::size_t n) {
    T* data = nullptr;
    check(cudaMalloc(&data, n * sizeof(T)));
    std::shared_ptr<T> owner(data, cudaFree);
    check(cudaMemset(data, 0, n * sizeof(T)));
    return owner;
}

template <class T>
std::shared_ptr<T> upload(Input<T> input) {
    std::shared_ptr<T> array = device_array<T>(input.size);
    check(cudaMemcpy(array.get(), input.data, input.size * sizeof(T), cudaMemcpyHostToDevice));
    return array;
}

/// `Contender::fetch` of `n` elements.
template <class T>
std::size_t download(const T* array, std::size_t n, T* out, std::size_t capacity) {
    if (n <= capacity) check(cudaMemcpy(out, array, n * sizeof(T), cudaMemcpyDeviceToHost));
    return n;
}

/// A contender that times `enqueue` until the `n` elements of `result` are finished.
template <class T, class Enqueue>
Contender<T> array_contender(const std::shared_ptr<T>& result, std::size_t n, Enqueue enqueue) {
    return {[enqueue] {
                enqueue();
                finish();
            },
            [result, n](T* out, std::size_t capacity) { return download(result.get(), n, out, capacity); }};
}

/// Host memory that a kernel can write, which saves the copy of a result.
template <class T>
std::shared_ptr<T> pinned_value() {
    T* value = nullptr;
    check(cudaMallocHost(&value, sizeof(T)));
    *value = T{};
    return std::shared_ptr<T>(value, cudaFreeHost);
}

/// Allocates the scratch that a two-phase CUB call asks for, and returns a function that makes the call.
template <class Call>
auto with_scratch(Call call) {
    std::size_t needed = 0;
    check(call(nullptr, needed));
    return [call, needed, scratch = device_array<char>(needed)] {
        std::size_t bytes = needed;
        check(call(scratch.get(), bytes));
    };
}

/// An allocator of temporary storage that keeps its blocks, where Thrust's own calls `cudaMalloc` in every algorithm.
class ScratchPool {
public:
    using value_type = char;

    char* allocate(std::ptrdiff_t bytes) {
        auto block = std::find_if(blocks_.begin(), blocks_.end(),
                                  [&](const Block& candidate) { return !candidate.lent && candidate.bytes >= bytes; });
        if (block == blocks_.end()) {
            block = blocks_.insert(block, {device_array<char>(static_cast<std::size_t>(bytes)), bytes, false});
        }
        block->lent = true;
        return block->memory.get();
    }

    void deallocate(char* memory, std::size_t /*bytes*/) {
        for (Block& block : blocks_) {
            if (block.memory.get() == memory) block.lent = false;
        }
    }

private:
    struct Block {
        std::shared_ptr<char> memory;
        std::ptrdiff_t bytes;
        bool lent;
    };

    std::vector<Block> blocks_;
};

} // namespace bench
