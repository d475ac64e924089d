#pragma once
// Contenders whose results lie in the host's memory.

#include "harness/host_array.hpp"
#include "libraries/library.hpp"

namespace bench {

/// `write(out)` returns how many elements it wrote.
template <class T, class Write>
Contender<T> array_contender(HostArray<T> initial, const Write& write) {
    const auto array = std::make_shared<HostArray<T>>(std::move(initial));
    const auto size = std::make_shared<std::size_t>();
    return {[array, size, write] { *size = write(array->data()); },
            [array, size](T* out, std::size_t capacity) {
                if (*size <= capacity) std::copy_n(array->data(), *size, out);
                return *size;
            }};
}

/// `write(out)` fills `n` elements.
template <class T, class Write>
Contender<T> filling(std::size_t n, const Write& write) {
    return array_contender(HostArray<T>(n), [n, write](T* out) {
        write(out);
        return n;
    });
}

} // namespace bench
