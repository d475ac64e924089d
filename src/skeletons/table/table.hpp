#pragma once
// Fills the table behind joins and groups: slots of 64-bit words, which start as zeros. With words for a key it is a
// hash table with linear probing, and without them an array.

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// A key lies less far than this from its first slot. There are so many more slots, so that no search wraps round.
inline constexpr std::int64_t most_probes = 256;

struct TableShape {
    std::int64_t words_of_copy() const { return slots * width; }
    std::int64_t slot_step() const { return is_by_word ? 1 : width; }
    std::int64_t word_step() const { return is_by_word ? slots : 1; }

    std::int64_t slots = 1;
    std::int64_t width = 1;
    /// With more than one, each of a CPU's cores fills its own, and needs no atomics.
    std::int64_t copies = 1;
    /// The slots' first words lie side by side, then their second words, and so on.
    bool is_by_word = false;
};

struct FilledTable {
    array::FiberPtr words;
    /// Some position had no slot to start from, or a word of zero in its key.
    bool has_misfit;
    bool is_full;
    bool has_repeated_key;
};

/// Waits, but does not throw if the stage has failed. The table is unfinished if it is full or has a misfit.
FilledTable fill_table(runtime::Engine& engine, const Job& job, const TableShape& shape);

/// The bits in which the kernel reports those three.
inline constexpr std::uint32_t misfit_flag = 1;
inline constexpr std::uint32_t full_flag = 2;
inline constexpr std::uint32_t repeat_flag = 4;

} // namespace clcoll::detail::skeletons
