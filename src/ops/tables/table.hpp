#pragma once
// The one table behind joins, `is_in`, `distinct` and groups. Keys from a small range are places in an array. Others
// are packed into words and hashed. A word of zero is free, so the words are mixed with a seed, and the rare key that
// then gives a zero makes the table start again with another.

#include "ops/tables/survey.hpp"
#include "skeletons/table/table.hpp"

#include <functional>
#include <optional>

namespace clcoll::detail::ops {

/// What one position does to one word of its slot, counted from the first after the key.
struct Update {
    Value word;
    Value operand;
};

/// How a table's slots are used.
struct SlotUse {
    /// The fibers after the key that are kept with it, as the first row that has the key gives them.
    std::size_t rider_count = 0;
    std::int64_t updated_words = 0;
    SmallVector<Op> ops = {};
    /// Gives one for each of `ops`, from the fibers after the riders. It clears `fits` if the words cannot take them.
    std::function<SmallVector<Update>(RowView values, Value& fits)> updates = nullptr;
};

class Table {
public:
    /// For rows of these types. Empty if the ranges have more than `most_words` words. If nothing is kept of a key, it
    /// takes one bit.
    static std::optional<Table> dense(std::span<const Type> types, std::span<const KeyRange> ranges, SlotUse use,
                                      std::int64_t most_words);
    /// With room for about `keys`.
    static Table hashed(std::span<const Type> types, std::size_t key_count, SlotUse use, std::int64_t keys);

    enum class Filling : std::uint8_t { done, misfit, full };
    /// Waits. The input has fewer than 2^31 positions.
    Filling fill(const NodePtr& input);
    void reseed();

    bool is_dense() const { return !ranges_.empty(); }
    bool has_repeated_key() const { return has_repeated_key_; }
    skeletons::TableShape& shape() { return shape_; }
    const skeletons::TableShape& shape() const { return shape_; }
    /// All its words, or after `merge_copies` those of one copy.
    const NodePtr& words() const { return words_; }
    /// Of a dense table. `join(word, a, b)` gives the word for both.
    void merge_copies(const std::function<Value(Value, Value, Value)>& join);
    /// The slots of all copies, or the bits.
    std::int64_t places() const;

    // The rest is for functions that read a filled table.

    /// One that updates have changed.
    Value word_at(Value place, Value word) const;
    /// Not for a dense table with updates, whose words have to say so themselves.
    Value is_taken(Value place) const;
    Row key_at(Value place) const;
    /// Whether the key is there, and then its riders.
    Row look_up(RowView key) const;

private:
    struct Field {
        Type type;
        std::size_t word;
        int shift;
    };

    Table(std::span<const Type> types, std::span<const KeyRange> ranges, std::size_t key_count, SlotUse use);

    bool is_of_bits() const { return shape_.width == 1 && masks_.empty() && use_.ops.empty(); }
    /// In the ranges, which sets `fits`.
    Value dense_place(RowView key, Value& fits) const;
    /// Of a key, with its riders or without.
    Row packed(RowView fields) const;
    Value first_slot(RowView key_words) const;
    Row key_words_at(Value place) const;
    Value unpacked(const Field& field, RowView key_words) const;
    Value any_word_at(Value place, Value word) const;

    graph::TypeList key_types_;
    std::vector<KeyRange> ranges_;
    SlotUse use_;
    /// The key's fibers unless it is dense, and then the riders.
    SmallVector<Field> fields_;
    SmallVector<std::uint64_t, 2> masks_;
    std::uint64_t seed_;
    std::int64_t first_slots_ = 1;
    skeletons::TableShape shape_;
    NodePtr words_;
    bool has_repeated_key_ = false;
};

/// Words that are cheap to clear and to go through beside so many rows, and that the device has room for.
std::int64_t affordable_words(const runtime::Engine& engine, std::int64_t rows);

/// About how many different keys the input has, from how often those of a sample repeat. Waits.
std::int64_t estimate_keys(const NodePtr& input, std::size_t key_count, std::int64_t rows);

inline constexpr std::int64_t most_table_rows = (std::int64_t{1} << 31) - 1;
/// The seed that each table starts with.
inline constexpr std::uint64_t first_seed = 0xa3b195354a39b70d;

} // namespace clcoll::detail::ops
