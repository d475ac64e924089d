#pragma once
// Ordinary functions, each run by a drop-in and by its namesake in std. They were drawn up without regard to what
// clcoll can read, so the share that runs on the device says how much everyday C++ does.

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace corpus {

inline constexpr std::size_t length = 1000;

std::mt19937_64& generator();

struct Draw {
    template <class T>
    T operator()(T low, T high) const {
        if constexpr (std::is_floating_point_v<T>) {
            return std::uniform_real_distribution<T>(low, high)(generator());
        } else {
            using Wide = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;
            return static_cast<T>(std::uniform_int_distribution<Wide>(low, high)(generator()));
        }
    }
};

template <class F>
auto made_by(F make) {
    Draw draw;
    std::vector<decltype(make(draw))> values;
    values.reserve(length);
    while (values.size() < length) values.push_back(make(draw));
    return values;
}

template <class T>
std::vector<T> between(T low, T high) {
    return made_by([=](const Draw& draw) { return draw(low, high); });
}

/// The device's math functions may differ from the host's in their last bits.
template <class T>
bool are_close(const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
        return a == b || std::abs(a - b) <= 1e-4 * (1 + std::abs(b));
    } else if constexpr (requires { a.fields(); }) {
        return are_close(a.fields(), b.fields());
    } else if constexpr (requires { a.imag(); }) {
        return are_close(a.real(), b.real()) && are_close(a.imag(), b.imag());
    } else if constexpr (std::ranges::range<T>) {
        return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return are_close(x, y); });
    } else if constexpr (requires { std::get<0>(a); }) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return (are_close(std::get<I>(a), std::get<I>(b)) && ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>{});
    } else {
        return a == b;
    }
}

class Corpus {
public:
    /// Only those whose names contain `wanted` are run.
    explicit Corpus(std::string wanted) : wanted_(std::move(wanted)) {}

    template <class T, class F>
    void check(const char* name, const std::vector<T>& in, F f) {
        std::vector<std::invoke_result_t<F, const T&>> expected(in.size());
        std::transform(in.begin(), in.end(), expected.begin(), [&](const T& x) { return std::invoke(f, x); });
        run(name, [&] {
            decltype(expected) out(in.size());
            clcoll::transform(in.begin(), in.end(), out.begin(), f);
            return are_close(out, expected);
        });
    }

    template <class T, class U, class F>
    void check(const char* name, const std::vector<T>& a, const std::vector<U>& b, F f) {
        std::vector<std::invoke_result_t<F, const T&, const U&>> expected(a.size());
        std::transform(a.begin(), a.end(), b.begin(), expected.begin(), f);
        run(name, [&] {
            decltype(expected) out(a.size());
            clcoll::transform(a.begin(), a.end(), b.begin(), out.begin(), f);
            return are_close(out, expected);
        });
    }

    /// Calls `is_right` with the device required, and again without if the device refuses.
    void run(const char* name, const std::function<bool()>& is_right);

    int total = 0;
    int on_device = 0;
    int wrong = 0;

private:
    std::string wanted_;
};

void signals(Corpus& corpus);
void numerics(Corpus& corpus);
void integers(Corpus& corpus);
void objects(Corpus& corpus);

/// Shapes of calls in public code, all of which must run on the device.
void call_sites(Corpus& corpus);
/// Functions that tracing would give another meaning. They may run anywhere.
void traps(Corpus& corpus);

} // namespace corpus
