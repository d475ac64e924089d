// A typical small program. clcoll_costs times its compilation, and runs it twice to count its builds.
#include <clcoll/clcoll.hpp>

#include <iostream>

int main() try {
    using namespace clcoll;
    const CLArray<float> wave = iota(100000).map([](auto i) { return cos(i / 100.0F); });
    const CLArray<float> peaks =
        wave.zip_with_index().map([](auto c, auto i) { return c * 10 + i; }).filter([](auto v) {
            return cast<int>(v) % 2 == 1;
        });
    const CLArray<float> scaled = sqrt(2 * peaks) + 1;
    const float energy = dot(wave, wave).get();
    const std::vector<float> host = scaled.to_vector();
    std::cout << Context::current().stats().builds << " builds\n";
    std::cout << host.size() << " peaks, energy " << energy << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
