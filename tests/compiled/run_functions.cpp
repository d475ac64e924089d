// Runs each drawn function on the device, and compares every field with what the processor gives.
//
// usage: run_functions LIBRARY

#include "corpus.hpp"
#include "drawn_functions.hpp"

#include <dlfcn.h>

#include <iostream>

namespace {

bool are_identical(const drawn::Variables& p, const drawn::Variables& q) {
    const auto is_same = [](auto a, auto b) {
        return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
    };
    return std::tie(p.wide, p.a, p.b, p.half, p.byte, p.flag) == std::tie(q.wide, q.a, q.b, q.half, q.byte, q.flag) &&
           is_same(p.x, q.x) && is_same(p.y, q.y);
}

} // namespace

int main(int argc, char** argv) {
    void* const library = argc == 2 ? dlopen(argv[1], RTLD_LAZY) : nullptr;
    if (library == nullptr) return 2;
    const auto* functions = static_cast<const drawn::Function*>(dlsym(library, "drawn_functions"));
    const auto inputs = corpus::made_by([](const corpus::Draw& draw) {
        const auto word = [&] { return draw(0U, ~0U) >> draw(0, 1) * draw(0, 31); };
        const float x =
            std::array{draw(-100.0f, 100.0f), draw(-1.0f, 1.0f), 0.0f, NAN, -INFINITY}[draw(0UL, 1UL) * draw(0UL, 4UL)];
        return drawn::Variables{draw(0UL, ~0UL) >> draw(0, 1) * draw(0, 63),
                                draw(-1e3, 1e3),
                                word(),
                                word(),
                                x,
                                static_cast<std::uint16_t>(word()),
                                static_cast<std::uint8_t>(word()),
                                draw(0, 1) == 1};
    });
    const drawn::Captures captures{{9, 4'000'000'000, 0, 77, 3, 12'345, 8}, {0.5f, -2, 1e6f, 0, 3.25f}, 26, 1.0 / 3};
    corpus::Corpus all("");
    for (int number = 0; functions[number] != nullptr; ++number) {
        const drawn::Function function = functions[number];
        all.run(("drawn" + std::to_string(number)).c_str(), [&] {
            const auto f = [&](const drawn::Variables& v) { return function(v, captures); };
            std::vector<drawn::Variables> results(inputs.size());
            clcoll::transform(inputs, results, f);
            return std::ranges::equal(results, inputs, are_identical, {}, f);
        });
    }
    std::cout << all.on_device << " of " << all.total << " on the device, " << all.wrong << " wrong\n";
    return all.wrong == 0 && 2 * all.on_device > all.total ? 0 : 1;
}
