// What the rows that only stream a GPU's memory are measured against.

#include "libraries/cuda_memory.cuh"

namespace bench {
namespace {

class CudaCopy final : public Library {
public:
    CudaCopy() : Library("cuda-copy") {}

    Contender<float> copy(Input<float> input) override {
        const std::shared_ptr<float> to = device_array<float>(input.size);
        return array_contender(to, input.size, [to, from = upload(input), bytes = input.size * sizeof(float)] {
            check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice));
        });
    }
};

} // namespace

std::unique_ptr<Library> make_cuda_copy(const std::string& device) {
    return select_device(device) ? std::make_unique<CudaCopy>() : nullptr;
}

} // namespace bench
