#include <clcoll/clcoll.hpp>
#include <clcoll/fft.hpp>

#include <iostream>

int main() try {
    const clcoll::CLArray<float> signal{1, 2, 1, 0};
    return abs(abs(fft(signal)) - clcoll::CLArray<float>{4, 2, 0, 2}).max().get() < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
