#include <clcoll/clcoll.hpp>

#include <cstdint>
#include <cstdlib>
#include <iostream>

int main() {
    const int n = 1000;
    const std::int64_t total = clcoll::iota(n).map([](auto i) { return 2 * i + 1; }).sum();
    std::cout << "The first " << n << " odd numbers add up to " << total << '\n';
    return total == std::int64_t{n} * n ? EXIT_SUCCESS : EXIT_FAILURE;
}
