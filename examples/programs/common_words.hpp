#pragma once
// The ten commonest words of a file. A word is any run of bytes between ASCII white space. Words are compared where
// they lie in the text, so they may have any length, and no two are confused as by a hash.

#include "demo/text_file.hpp"
#include "demo/word_count.hpp"

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace common_words {

using namespace clcoll;

struct Word {
    std::int64_t start, end;
};
CLCOLL_STRUCT(Word, start, end);

using Text = CLArray<unsigned char>;
using Ranking = std::vector<std::pair<std::string, std::int64_t>>;

/// `text` starts with a space, so its changes between space and word are a start, an end, a start, and so on.
inline CLArray<Word> split(const Text& text) {
    const auto is_gap = [&](auto i) { return i == text.size() || demo::is_space(text[i]); };
    const CLArray<std::int64_t> edges =
        (iota(text.size()) + 1).filter([&](auto i) { return is_gap(i - 1) != is_gap(i); });
    return iota(edges.size() / 2).map([&](auto k) { return make<Word>(edges[2 * k], edges[2 * k + 1]); });
}

/// Equally common words come in the order of their bytes.
inline Ranking commonest(const Text& text, int how_many) {
    const auto precedes = [&](auto a, auto b) {
        const auto shared = min(a.end - a.start, b.end - b.start);
        const auto agrees = [&](auto k) { return k < shared && text[a.start + k] == text[b.start + k]; };
        const auto k = while_loop(std::int64_t{0}, agrees, [](auto j) { return j + 1; });
        return k < shared ? text[a.start + k] < text[b.start + k] : shared < b.end - b.start;
    };
    const CLArray<Word> words = split(text).sort(precedes);
    // Each word counts towards the first of its kind.
    const CLArray<std::int64_t> counts = words.lower_bound(words, precedes).histogram(words.size());
    const auto is_rarer = [](auto a, auto b) { return get<1>(a) < get<1>(b); };

    Ranking ranking;
    for (const auto& [word, count] : zip(words, counts).top_k(how_many, is_rarer).to_vector()) {
        if (count == 0) break;
        const std::vector<unsigned char> bytes = text.slice(word.start, word.end).to_vector();
        ranking.emplace_back(std::string(bytes.begin(), bytes.end()), count);
    }
    return ranking;
}

inline Ranking plain_commonest(const std::string& path, int how_many) {
    std::map<std::string, std::int64_t> counts;
    std::ifstream file(path, std::ios::binary);
    for (std::string word; file >> word;) ++counts[word];
    Ranking ranking(counts.begin(), counts.end());
    std::ranges::stable_sort(ranking, std::greater{}, &Ranking::value_type::second);
    if (std::ssize(ranking) > how_many) ranking.resize(how_many);
    return ranking;
}

inline bool run(const std::string& path) {
    const Ranking ranking = commonest(demo::load_after_a_space(path), 10);
    for (const auto& [word, count] : ranking) std::cout << std::setw(7) << count << ' ' << word << '\n';
    return ranking == plain_commonest(path, 10);
}

} // namespace common_words
