#pragma once
// Inputs for the algorithms' tests. A kernel is slow to build and a length is free, so the tests share one element
// type, a few functions and three forms of input, and vary the data.

#include "checks.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace test {

using Word = std::uint32_t;
using Words = std::vector<Word>;
using WordView = clcoll::CLView<Word>;
using WordArray = clcoll::CLArray<Word>;

/// What slices and filters leave out. No input has it.
inline constexpr Word junk = 0xdeadbeef;

/// Leaves many ties, which show whether an order is stable.
inline constexpr auto by_low_bits = [](auto a, auto b) { return (a & 63U) < (b & 63U); };

/// An operand of `compose`. The factor is odd, so a product forgets none of its operands.
using Affine = std::pair<Word, Word>;
inline constexpr auto to_affine = [](auto x) { return std::pair(x | 1U, x >> 3); };

inline Words random_words(std::int64_t n) { return tabulate(n, scrambled); }

/// Enough for several work-groups, or all of a CPU's threads.
inline std::int64_t many() { return is_simulated() ? 4099 : 70'001; }

template <class T, class Less = std::less<>>
std::vector<T> stably_sorted(std::vector<T> values, const Less& less = {}) {
    std::stable_sort(values.begin(), values.end(), less);
    return values;
}

inline WordView as_slice(Words values) {
    const std::int64_t n = std::ssize(values);
    values.insert(values.begin(), 3, junk);
    values.insert(values.end(), 2, junk);
    return WordArray(values).slice(3, 3 + n);
}

inline WordView without_junk(const WordView& values) {
    return values.filter([](auto x) { return x != junk; });
}

/// The filter drops both ends, scattered elements, and in a long input whole tiles.
inline WordView as_filtered(const Words& values) {
    Words padded{junk};
    for (std::size_t i = 0; i < values.size(); ++i) {
        padded.push_back(values[i]);
        if (scrambled(std::ssize(padded)) % 4 == 0) padded.push_back(junk);
        if (i == 10'000) padded.insert(padded.end(), 20'000, junk);
    }
    padded.push_back(junk);
    return without_junk(WordArray(padded));
}

/// The same elements as an array, a slice and a filtered view.
inline void for_each_form(const Words& values, const std::function<void(const WordView&)>& check) {
    const std::pair<const char*, WordView> forms[] = {
        {"an array", WordArray(values)}, {"a slice", as_slice(values)}, {"a filtered view", as_filtered(values)}};
    for (const auto& form : forms) {
        INFO(form.first);
        check(form.second);
    }
}

/// Random elements on each side of every tile edge. Just past the edges, also sorted, reversed and equal ones.
inline void for_each_input(const std::function<void(const Words&)>& check) {
    const auto run = [&check](const char* pattern, const Words& values) {
        INFO(values.size() << ' ' << pattern << " elements");
        check(values);
    };
    const auto run_patterns = [&run](std::int64_t n) {
        Words values = random_words(n);
        run("random", values);
        std::ranges::sort(values);
        run("sorted", values);
        std::ranges::reverse(values);
        run("reversed", values);
        run("equal", Words(values.size(), 0x01020304));
    };
    run("random", {});
    if (is_simulated()) {
        run("random", random_words(3));
        run("random", random_words(many()));
        return;
    }
    for (const std::int64_t tile : {2, 32, 256, 1024, 1792, 2048, 3584, 3840, 4096, 5120, 7168, 8064, 8192}) {
        run("random", random_words(tile - 1));
        run("random", random_words(tile));
        run_patterns(tile + 1);
    }
    run_patterns(many());
    // A GPU's look-back passes over many tiles only in an input this long.
    if (has_real_gpu()) run_patterns(3'000'017);
}

} // namespace test
