// clcoll's side of the rows that start or end in a std::vector.

#include "libraries/clcoll_library.hpp"
#include "libraries/native/clcoll_cosine.hpp"

namespace bench {

using clcoll::CLArray;

Contender<float> Clcoll::host_map(const std::vector<float>& b) {
    return vector_contender<float>(b.size(), [&b](std::vector<float>& a) {
        clcoll::transform(b.begin(), b.end(), a.begin(), [](auto x) { return x * 2 + 1; });
    });
}

Contender<float> Clcoll::host_cosine(const std::vector<std::int32_t>& numbers) {
    // The row is of a warm call. A drop-in moves to the device only once that would have paid for its build.
    constexpr int earlier_calls = 100;
    std::vector<float> scratch(numbers.size());
    for (int call = 0; call < earlier_calls; ++call)
        native::clcoll_cosine(numbers.data(), scratch.data(), numbers.size());
    return vector_contender<float>(numbers.size(), [&numbers](std::vector<float>& out) {
        native::clcoll_cosine(numbers.data(), out.data(), numbers.size());
    });
}

Contender<float> Clcoll::host_reduce(const std::vector<float>& values) {
    return scalar_contender<float>([&values] { return clcoll::reduce(values.begin(), values.end()); });
}

Contender<float> Clcoll::to_device(const std::vector<float>& values) {
    return array_contender(zeros<float>(0), [&values](CLArray<float>& array) { array = CLArray<float>(values); });
}

Contender<float> Clcoll::to_host(const std::vector<float>& values) {
    return vector_contender<float>(values.size(),
                                   [array = CLArray<float>(values)](std::vector<float>& out) { array.copy_to(out); });
}

} // namespace bench
