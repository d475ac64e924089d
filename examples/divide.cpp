// One template serves every element type: each instantiation traces into a kernel of its own.

#include <clcoll/clcoll.hpp>

#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string_view>
#include <vector>

using namespace clcoll;

template <class T>
CLArray<T> divide(const CLArray<T>& a, const CLArray<T>& b) {
    return a.zip(b).map([](auto x, auto y) { return x / y; });
}

template <class T>
bool divides_as_the_host_does(std::string_view type_name) {
    const std::vector<T> a{7, -7, 1, 0, 1000, 22};
    const std::vector<T> b{2, 2, 3, 5, -8, 7};
    const std::vector<T> quotients = divide<T>(a, b).to_vector();

    // OpenCL lets a device's float division be 2.5 ulp off. For an integer type this is zero.
    const T tolerance = 3 * std::numeric_limits<T>::epsilon();
    bool correct = quotients.size() == a.size();
    std::cout << type_name << ':';
    for (std::size_t i = 0; correct && i < a.size(); ++i) {
        const T expected = a[i] / b[i];
        correct = abs(quotients[i] - expected) <= tolerance * abs(expected);
        std::cout << ' ' << quotients[i];
    }
    std::cout << (correct ? "\n" : " is WRONG\n");
    return correct;
}

int main() {
    bool correct = divides_as_the_host_does<int>("int");
    correct &= divides_as_the_host_does<float>("float");
    if (Context::current().devices().front().has_fp64()) {
        correct &= divides_as_the_host_does<double>("double");
    } else {
        std::cout << "double: this device has none\n";
    }
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
