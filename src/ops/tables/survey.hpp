#pragma once
// What a table must know of its rows beforehand. It is guessed from a sample, and the pass that fills the table finds
// out whether the guess holds.

#include "ops/vocabulary.hpp"

#include <vector>

namespace clcoll::detail::ops {

/// Of one fiber's ordered bits: each is `low` plus a number up to `last`, shifted left.
struct KeyRange {
    std::uint64_t low = 0;
    std::uint64_t last = 0;
    int shift = 0;
};

/// Every bit of these floats is worth 2^low or more, and less than 2^high.
struct ExponentRange {
    bool is_empty() const { return low >= high; }

    int low = 0;
    int high = 0;
};

struct Survey {
    /// Those that are present, or an estimate of that.
    std::int64_t rows = 0;
    std::vector<KeyRange> keys;
    /// For each fiber after the key. That of an integer is empty.
    std::vector<ExponentRange> values;
    bool is_exact = false;
};

/// Waits, but does not throw if the input has failed.
Survey survey_all(const NodePtr& input, std::size_t key_count);
/// The same with margins, from some thousand positions. The input's length is known.
Survey survey_sample(const NodePtr& input, std::size_t key_count);

/// About `count` positions at even distances, under the input's filter.
NodePtr sample_of(const NodePtr& input, std::int64_t count);

/// The fold of each fiber of 64-bit terms, by `add`, `max` or `bit_or`. It waits in the same way.
std::vector<std::uint64_t> read_folds(const NodePtr& terms, std::span<const Op> joins);

} // namespace clcoll::detail::ops
