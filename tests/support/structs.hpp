#pragma once
// Element types that several test files use.

#include <clcoll/struct.hpp>

#include <array>

namespace test {

struct Particle {
    float x, v, mass;
    friend bool operator==(const Particle&, const Particle&) = default;
};
CLCOLL_STRUCT(Particle, x, v, mass);

/// Every element width, with padding between the fields.
struct Padded {
    char tag;
    double weight;
    bool flag;
    std::array<short, 3> levels;
    friend bool operator==(const Padded&, const Padded&) = default;
};
CLCOLL_STRUCT(Padded, tag, weight, flag, levels);

} // namespace test
