#pragma once

#include "harness/parallel.hpp"
#include "libraries/library.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace bench {

/// An array that all cores fill, on huge pages where the system has them: quick to set up, and quick for host peers.
template <class T>
class HostArray {
public:
    template <class Generate>
    HostArray(std::size_t n, const Generate& element_at) : elements_(allocate(n)), size_(n) {
        for_each_index(n, [&, out = data()](std::uint32_t i) { out[i] = element_at(i); });
    }
    explicit HostArray(std::size_t n) : HostArray(n, [](std::uint32_t /*i*/) { return T{}; }) {}

    T* data() { return elements_.get(); }
    const T* data() const { return elements_.get(); }
    const T& operator[](std::size_t i) const { return elements_.get()[i]; }
    operator Input<T>() const { return {elements_.get(), size_}; }

private:
    struct Free {
        void operator()(T* elements) const { std::free(elements); }
    };

    static T* allocate(std::size_t n) {
        constexpr std::size_t huge_page = std::size_t{2} << 20;
        const std::size_t bytes = (n * sizeof(T) / huge_page + 1) * huge_page;
        void* memory = std::aligned_alloc(huge_page, bytes);
        if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
        return static_cast<T*>(memory);
    }

    std::unique_ptr<T, Free> elements_;
    std::size_t size_;
};

} // namespace bench
