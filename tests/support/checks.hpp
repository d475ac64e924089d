#pragma once
// Assertions on clcoll's results. Unlike CHECK they expand their arguments once, so each lambda is compiled once.

#include "catch.hpp"
#include "profile.hpp"

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

/// CHECK_RESULT(collection, {elements...}) or CHECK_RESULT(scalar, value). Exact, down to the sign of a zero.
#define CHECK_RESULT(...) CLCOLL_TEST_CHECK(#__VA_ARGS__, test::difference(__VA_ARGS__))

/// The expression throws `Error`, and the message has each of the space-separated `words`.
#define CHECK_ERROR(Error, words, ...)                                                                                 \
    CLCOLL_TEST_CHECK(#__VA_ARGS__, test::difference_from_error<Error>(words, [&] { static_cast<void>(__VA_ARGS__); }))

/// For counts of launches, waits and bytes. Those of several devices have tests of their own.
#define CHECK_ON_ONE_DEVICE(...)                                                                                       \
    do {                                                                                                               \
        if (test::device_count() == 1) CHECK(__VA_ARGS__);                                                             \
    } while (false)

#define CLCOLL_TEST_CHECK(text, ...)                                                                                   \
    do {                                                                                                               \
        const std::string found_difference = __VA_ARGS__;                                                              \
        INFO(text << '\n' << found_difference);                                                                        \
        CHECK(found_difference.empty());                                                                               \
    } while (false)

namespace test {

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr std::int64_t mebibyte = 1 << 20;

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

inline bool is_close(double actual, double expected, double relative) {
    return std::fabs(actual - expected) <= relative * std::fabs(expected);
}

template <class T>
bool is_identical(const T& a, const T& b) {
    if constexpr (std::floating_point<T>) {
        return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
    } else {
        return a == b;
    }
}

template <class T>
std::string mismatch(const T& actual, const T& expected) {
    std::ostringstream out;
    out.precision(17);
    const auto print = [&out](const auto& leaf) {
        if constexpr (std::is_enum_v<std::remove_cvref_t<decltype(leaf)>>) {
            out << static_cast<std::int64_t>(leaf) << ' ';
        } else {
            out << +leaf << ' ';
        }
    };
    clcoll::detail::for_each_leaf(print, actual);
    out << "instead of ";
    clcoll::detail::for_each_leaf(print, expected);
    return out.str();
}

template <class T>
std::string difference(const std::vector<T>& actual, const std::type_identity_t<std::vector<T>>& expected) {
    if (actual.size() != expected.size()) return "length " + mismatch(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
        if (!is_identical<T>(actual[i], expected[i])) {
            return "element " + std::to_string(i) + " is " + mismatch<T>(actual[i], expected[i]);
        }
    }
    return {};
}

template <clcoll::detail::Collection C>
std::string difference(const C& actual, const std::vector<typename C::value_type>& expected) {
    return difference(actual.to_vector(), expected);
}

template <class T>
std::string difference(const clcoll::CLScalar<T>& actual, const std::type_identity_t<T>& expected) {
    const T value = actual.get();
    return is_identical(value, expected) ? std::string() : mismatch(value, expected);
}

inline std::string missing_words(const std::string& message, const std::string& words) {
    if (message.empty()) return "the message is empty";
    std::istringstream in(words);
    std::string word;
    while (in >> word) {
        if (!contains(message, word)) return "no " + word.append(" in: ").append(message);
    }
    return {};
}

template <class Error, class F>
std::string difference_from_error(const std::string& words, const F& run) {
    try {
        run();
    } catch (const Error& error) {
        const std::string message = error.what();
        if (std::same_as<Error, clcoll::TraceError> && contains(message, "\n")) return "not one line: " + message;
        return missing_words(message, words);
    }
    return "nothing was thrown";
}

/// {f(0), ..., f(n - 1)}, on the host.
template <class F>
auto tabulate(std::int64_t n, const F& f) {
    std::vector<decltype(f(n))> values;
    values.reserve(static_cast<std::size_t>(n));
    for (std::int64_t i = 0; i < n; ++i) values.push_back(f(i));
    return values;
}

/// {f(x) for x in values}, on the host.
template <class T, class F>
auto mapped(const std::vector<T>& values, const F& f) {
    return tabulate(std::ssize(values), [&](std::int64_t i) { return f(values[static_cast<std::size_t>(i)]); });
}

/// The values that pass, on the host.
template <class T, class F>
std::vector<T> filtered(const std::vector<T>& values, const F& keep) {
    std::vector<T> kept;
    for (const T& value : values) {
        if (keep(value)) kept.push_back(value);
    }
    return kept;
}

/// Test data with no period that a tile could hide behind.
inline std::uint32_t scrambled(std::int64_t i) {
    std::uint64_t bits = static_cast<std::uint64_t>(i + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29) * 0xd1342543de82ef95;
    return static_cast<std::uint32_t>(bits >> 32);
}

/// Composes the maps x -> first * x + second: associative, and does not commute.
inline constexpr auto compose = [](auto f, auto g) {
    return std::pair{f.first * g.first, f.second * g.first + g.second};
};

/// How far the current context's counters have moved since this was made.
class Meter {
public:
    std::int64_t operator()(std::int64_t clcoll::Stats::* counter) const {
        return context_.stats().*counter - start_.*counter;
    }

    /// Kernels that were not in memory yet, whether or not the disk cache had them.
    std::int64_t new_kernels() const { return (*this)(&clcoll::Stats::builds) + (*this)(&clcoll::Stats::cache_loads); }

private:
    clcoll::Context context_ = clcoll::Context::current();
    clcoll::Stats start_ = context_.stats();
};

} // namespace test
