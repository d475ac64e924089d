#pragma once
// What the functions that write_functions draws take, give and may call.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace drawn {

struct Variables {
    std::uint64_t wide;
    double y;
    std::uint32_t a;
    std::uint32_t b;
    float x;
    std::uint16_t half;
    std::uint8_t byte;
    bool flag;
};

struct Captures {
    std::vector<std::uint32_t> table;
    std::array<float, 5> weights;
    std::uint32_t number;
    double factor;
};

using Function = Variables (*)(Variables, const Captures&);

/// The list ends with a null.
extern "C" const Function drawn_functions[];

inline std::int32_t with_sign(std::uint32_t bits) { return static_cast<std::int32_t>(bits); }
inline std::int64_t with_sign(std::uint64_t bits) { return static_cast<std::int64_t>(bits); }

/// Any float, as a number that fits 32 bits.
template <class T>
std::int32_t whole(T value) {
    return value > -1e9 && value < 1e9 ? static_cast<std::int32_t>(value) : 7;
}

} // namespace drawn
