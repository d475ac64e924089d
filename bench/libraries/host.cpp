// Gives the loops in native/ their memory, and the interface of a library.

#include "harness/host_array.hpp"
#include "libraries/library.hpp"
#include "libraries/native/loops.hpp"

#include <algorithm>

namespace bench {
namespace {

/// `write(out)` returns how many elements it wrote.
template <class T, class Write>
Contender<T> array_contender(HostArray<T> initial, Write write) {
    const auto array = std::make_shared<HostArray<T>>(std::move(initial));
    const auto size = std::make_shared<std::size_t>();
    return {[array, size, write] { *size = write(array->data()); },
            [array, size](T* out, std::size_t capacity) {
                if (*size <= capacity) std::copy_n(array->data(), *size, out);
                return *size;
            }};
}

class HostLibrary final : public Library {
public:
    HostLibrary(std::string name, const native::Loops& loops) : Library(std::move(name)), loops_(loops) {}

    Contender<float> cosine(Input<std::int32_t> numbers) override {
        if (loops_.cosine == nullptr) return {};
        return array_contender(HostArray<float>(numbers.size), [this, numbers](float* out) {
            loops_.cosine(numbers.data, out, numbers.size);
            return numbers.size;
        });
    }

    Contender<float> map(Input<float> b) override {
        if (loops_.map == nullptr) return {};
        return array_contender(HostArray<float>(b.size), [this, b](float* a) {
            loops_.map(b.data, a, b.size);
            return b.size;
        });
    }

    Contender<float> axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) override {
        if (loops_.axpy == nullptr) return {};
        HostArray<float> copy(initial.size, [&](std::uint32_t i) { return initial.data[i]; });
        return array_contender(std::move(copy), [this, b, c, d](float* a) {
            loops_.axpy(a, b.data, c.data, d.data, b.size);
            return b.size;
        });
    }

    Contender<float> dot(Input<float> a, Input<float> b) override {
        if (loops_.dot == nullptr) return {};
        return scalar_contender<float>([this, a, b] { return loops_.dot(a.data, b.data, a.size); });
    }

    Contender<std::uint64_t> stream(std::uint32_t n) override {
        if (loops_.stream == nullptr) return {};
        return scalar_contender<std::uint64_t>([this, n] { return loops_.stream(0, n); });
    }

    Contender<std::uint32_t> compact(Input<std::uint32_t> values) override {
        if (loops_.compact == nullptr) return {};
        return array_contender(HostArray<std::uint32_t>(values.size), [this, values](std::uint32_t* odd) {
            return loops_.compact(values.data, odd, values.size);
        });
    }

private:
    native::Loops loops_;
};

} // namespace

std::unique_ptr<Library> make_serial() { return std::make_unique<HostLibrary>("serial", native::serial_loops); }

std::unique_ptr<Library> make_branch_free() {
    return std::make_unique<HostLibrary>("branch-free", native::branch_free_loops);
}

#ifdef BENCH_HAS_TBB
std::unique_ptr<Library> make_tbb() { return std::make_unique<HostLibrary>("tbb", native::tbb_loops); }
#endif

#ifdef BENCH_HAS_RANGE_V3
std::unique_ptr<Library> make_range_v3() { return std::make_unique<HostLibrary>("range-v3", native::range_v3_loops); }
#endif

} // namespace bench
