#pragma once

#include <clcoll/clcoll.hpp>

#include <cstdint>
#include <tuple>

namespace demo {

struct Counts {
    std::int64_t lines;
    std::int64_t words;
    std::int64_t bytes;
    std::int64_t control_characters;
};

inline constexpr auto is_space = [](auto c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
inline constexpr auto is_control = [](auto c) { return c < '\t' || (c > '\r' && c < ' ') || c == '\x7f'; };

/// `text` starts with a space that is not counted.
inline Counts count_in_one_pass(const clcoll::CLArray<unsigned char>& text) {
    const auto classify = [](auto c, auto previous) {
        return std::tuple(c == '\n', is_space(previous) && !is_space(c), true, is_control(c));
    };
    return std::make_from_tuple<Counts>(text.drop(1).zip(text.take(text.size() - 1)).map(classify).sum().get());
}

/// Counts as `wc` does on ASCII text. Other bytes are parts of words.
inline Counts count_like_wc(const clcoll::CLArray<unsigned char>& text) {
    Counts counts = count_in_one_pass(text);
    // To GNU wc 9.1, control characters neither start nor end a word, however many stand in a row.
    if (counts.control_characters > 0) {
        counts.words = count_in_one_pass(text.filter([](auto c) { return !is_control(c); })).words;
    }
    return counts;
}

} // namespace demo
