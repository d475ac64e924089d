// What a transfer to or from a CPU device is measured against.

#include "libraries/library.hpp"

#include <cstring>

namespace bench {
namespace {

class Memcpy final : public Library {
public:
    Memcpy() : Library("memcpy") {}

    Contender<float> to_device(const std::vector<float>& values) override {
        return vector_contender<float>(values.size(), [&values](std::vector<float>& out) {
            std::memcpy(out.data(), values.data(), values.size() * sizeof(float));
        });
    }

    Contender<float> to_host(const std::vector<float>& values) override { return to_device(values); }
};

} // namespace

std::unique_ptr<Library> make_memcpy() { return std::make_unique<Memcpy>(); }

} // namespace bench
