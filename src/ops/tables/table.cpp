#include "ops/tables/table.hpp"

#include "exec/bound_stage.hpp"
#include "exec/store.hpp"
#include "ops/tables/key_bits.hpp"
#include "skeletons/tuning.hpp"
#include "trace/sequence_walk.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace clcoll::detail::ops {
namespace {

constexpr int word_bits = 64;
constexpr int word_bit_shift = 6;
constexpr std::int64_t most_slots = (std::int64_t{1} << 32) - 2 * skeletons::most_probes;

Value as_word(Value x) { return calc.convert(Type::u64, x); }
Value bit_of_word(Value place) {
    return calc.binary(Op::shift_left, calc.literal(std::uint64_t{1}), calc.binary(Op::bit_and, place, word_bits - 1));
}

} // namespace

Table::Table(std::span<const Type> types, std::span<const KeyRange> ranges, std::size_t key_count, SlotUse use)
    : key_types_(types.begin(), types.begin() + static_cast<std::ptrdiff_t>(key_count)),
      ranges_(ranges.begin(), ranges.end()), use_(std::move(use)), seed_(first_seed) {
    int used = word_bits;
    for (std::size_t k = is_dense() ? key_count : 0; k < key_count + use_.rider_count; ++k) {
        if (used + bits_of(types[k]) > word_bits) {
            masks_.push_back(0);
            used = 0;
        }
        fields_.push_back({types[k], masks_.size() - 1, used});
        if (k < key_count) masks_.back() |= all_ones(bits_of(types[k])) << used;
        used += bits_of(types[k]);
    }
    shape_.width = std::max<std::int64_t>(std::ssize(masks_) + use_.updated_words, 1);
}

std::optional<Table> Table::dense(std::span<const Type> types, std::span<const KeyRange> ranges, SlotUse use,
                                  std::int64_t most_words) {
    Table table(types, ranges, ranges.size(), std::move(use));
    const std::int64_t most =
        std::min(table.is_of_bits() ? most_words * word_bits : most_words / table.shape_.width, most_slots);
    for (const KeyRange& range : ranges) {
        if (range.last >= static_cast<std::uint64_t>(most / table.first_slots_)) return std::nullopt;
        table.first_slots_ *= static_cast<std::int64_t>(range.last) + 1;
    }
    table.shape_.slots =
        table.is_of_bits() ? ceil_div(table.first_slots_, std::int64_t{word_bits}) : table.first_slots_;
    return table;
}

Table Table::hashed(std::span<const Type> types, std::size_t key_count, SlotUse use, std::int64_t keys) {
    Table table(types, {}, key_count, std::move(use));
    table.first_slots_ = std::clamp(2 * keys, skeletons::most_probes, most_slots);
    table.shape_.slots = table.first_slots_ + skeletons::most_probes;
    return table;
}

void Table::reseed() {
    // No result depends on it, and no one can choose keys against it.
    std::random_device source;
    seed_ = std::uniform_int_distribution<std::uint64_t>()(source);
}

std::int64_t Table::places() const { return is_of_bits() ? first_slots_ : shape_.slots * shape_.copies; }

Value Table::dense_place(RowView key, Value& fits) const {
    Value place = calc.literal(0U);
    for (std::size_t k = 0; k < key.size(); ++k) {
        const KeyRange& range = ranges_[k];
        const Value distance = calc.binary(Op::subtract, ordered_bits(key[k]), known(range.low));
        const Value steps = calc.binary(Op::shift_right, distance, known(range.shift));
        const Value is_on_step =
            calc.binary(Op::equal, calc.binary(Op::shift_left, steps, known(range.shift)), distance);
        fits = calc.binary(Op::bit_and, fits,
                           calc.binary(Op::bit_and, is_on_step, calc.binary(Op::less_equal, steps, known(range.last))));
        place = k == 0 ? calc.convert(Type::u32, steps)
                       : calc.binary(Op::add, calc.binary(Op::multiply, place, known(range.last + 1)), steps);
    }
    return place;
}

Row Table::packed(RowView fields) const {
    const std::size_t skipped = is_dense() ? key_types_.size() : 0;
    Row words(masks_.size(), known(seed_));
    for (std::size_t k = skipped; k < fields.size(); ++k) {
        const Field& field = fields_[k - skipped];
        const Value bits = as_word(k < key_types_.size() ? ordered_bits(fields[k]) : raw_bits(fields[k]));
        words[field.word] = calc.binary(Op::bit_xor, calc.binary(Op::shift_left, bits, field.shift), words[field.word]);
    }
    return words;
}

Value Table::first_slot(RowView key_words) const {
    Row keys_alone;
    for (std::size_t k = 0; k < masks_.size() && masks_[k] != 0; ++k)
        keys_alone.push_back(calc.binary(Op::bit_and, key_words[k], masks_[k]));
    return share_of_hash(hash_of(as_span(keys_alone)), first_slots_);
}

Table::Filling Table::fill(const NodePtr& input) {
    const std::size_t kept = key_types_.size() + use_.rider_count;
    const SmallVector<Op> ops = is_of_bits() ? SmallVector<Op>{Op::bit_or} : use_.ops;
    const NodePtr rows =
        within_limits(map_rows(nullptr, {input}, 1 + masks_.size() + 2 * ops.size(), [&](RowView element) {
            Value fits = calc.literal(true);
            Row row = packed(element.first(kept));
            Value slot = is_dense() ? dense_place(element.first(key_types_.size()), fits) : first_slot(as_span(row));
            if (is_of_bits()) {
                row = {calc.literal(0U), bit_of_word(slot)};
                slot = calc.binary(Op::shift_right, slot, word_bit_shift);
            }
            for (const auto& [word, operand] :
                 use_.updates ? use_.updates(element.subspan(kept), fits) : SmallVector<Update>())
                row.insert(row.end(), {compute(Op::add, Type::u32, word, known(masks_.size())), as_word(operand)});
            row.insert(row.begin(), calc.select(fits, slot, calc.literal(ir::output::Table::misfit)));
            return row;
        }));
    words_ = nullptr;
    const graph::Stage stage = graph::plan_table(*rows, as_span(masks_), as_span(ops));
    const BoundStage bound(*rows, stage);
    const skeletons::FilledTable filled = skeletons::fill_table(*input->engine, bound.job(), shape_);
    if (filled.has_misfit || filled.is_full) return filled.is_full ? Filling::full : Filling::misfit;
    words_ = array_of(*input, {filled.words}, {shape_.copies * shape_.words_of_copy(), nullptr});
    has_repeated_key_ = filled.has_repeated_key;
    return Filling::done;
}

void Table::merge_copies(const std::function<Value(Value, Value, Value)>& join) {
    if (shape_.copies == 1) return;
    words_ = store(map_positions(nullptr, *words_, {shape_.words_of_copy(), nullptr}, 1, [&](Value position) {
        const Value word =
            calc.binary(Op::modulo, calc.convert(Type::u32, position), known(static_cast<std::uint32_t>(shape_.width)));
        Row merged{calc.literal(std::uint64_t{0})};
        tracing::repeat_step(known(shape_.copies), as_span(merged), [&](Value copy, std::span<Value> so_far) {
            const Value start = compute(Op::multiply, Type::i64, copy, known(shape_.words_of_copy()));
            so_far[0] = join(word, so_far[0], read_row(words_, calc.binary(Op::add, start, position))[0]);
        });
        return merged;
    }));
    shape_.copies = 1;
}

Value Table::any_word_at(Value place, Value word) const {
    const bool is_one_word = masks_.size() <= 1 && use_.ops.empty();
    if (is_one_word) return read_row(words_, calc.convert(Type::i64, place))[0];
    return read_row(words_, calc.binary(Op::add, compute(Op::multiply, Type::i64, place, known(shape_.slot_step())),
                                        compute(Op::multiply, Type::i64, word, known(shape_.word_step()))))[0];
}

Value Table::word_at(Value place, Value word) const {
    return any_word_at(place, compute(Op::add, Type::i64, word, known(masks_.size())));
}

Row Table::key_words_at(Value place) const {
    Row words;
    for (std::size_t k = 0; k < masks_.size(); ++k) words.push_back(any_word_at(place, calc.literal(k)));
    return words;
}

Value Table::is_taken(Value place) const {
    if (!is_of_bits()) return calc.convert(Type::boolean, any_word_at(place, calc.literal(0)));
    const Value word = any_word_at(calc.binary(Op::shift_right, place, word_bit_shift), calc.literal(0));
    return calc.convert(Type::boolean, calc.binary(Op::bit_and, word, bit_of_word(place)));
}

Value Table::unpacked(const Field& field, RowView key_words) const {
    return calc.binary(Op::shift_right, calc.binary(Op::bit_xor, key_words[field.word], known(seed_)), field.shift);
}

Row Table::key_at(Value place) const {
    Row key(key_types_.size());
    const Row words = key_words_at(place);
    Value rest = calc.convert(Type::u32, place);
    for (std::size_t k = key.size(); k-- > 0;) {
        if (!is_dense()) {
            key[k] = from_ordered_bits(key_types_[k], unpacked(fields_[k], as_span(words)));
            continue;
        }
        const Value extent = known(static_cast<std::uint32_t>(ranges_[k].last + 1));
        const Value steps = k > 0 ? calc.binary(Op::modulo, rest, extent) : rest;
        if (k > 0) rest = calc.binary(Op::divide, rest, extent);
        const Value distance = calc.binary(Op::shift_left, as_word(steps), known(ranges_[k].shift));
        key[k] = from_ordered_bits(key_types_[k], calc.binary(Op::add, distance, known(ranges_[k].low)));
    }
    return key;
}

Row Table::look_up(RowView key) const {
    Value is_found = calc.literal(true);
    Row words;
    if (is_dense()) {
        const Value wanted = dense_place(key, is_found);
        const Value place = calc.select(is_found, wanted, calc.literal(0U));
        is_found = calc.binary(Op::bit_and, is_found, is_taken(place));
        words = key_words_at(place);
    } else {
        const Row wanted = packed(key);
        const auto differs = [&](const Value* seen) {
            Value bits = calc.literal(std::uint64_t{0});
            for (std::size_t k = 0; k < masks_.size() && masks_[k] != 0; ++k)
                bits = calc.binary(Op::bit_or, bits,
                                   calc.binary(Op::bit_and, calc.binary(Op::bit_xor, seen[k], wanted[k]), masks_[k]));
            return calc.convert(Type::boolean, bits);
        };
        const Value first = first_slot(as_span(wanted));
        const auto holds_another = [&](const Value* in, Value* out) {
            *out = calc.binary(Op::bit_and, calc.convert(Type::boolean, in[1]), differs(in + 1));
        };
        const auto next = [&](const Value* in, Value* out) {
            std::ranges::copy(key_words_at(calc.binary(Op::add, calc.binary(Op::add, first, in[0]), 1)), out);
        };
        words = key_words_at(first);
        const Value most = calc.literal(static_cast<std::int32_t>(skeletons::most_probes));
        const Body test(holds_another);
        run_loop(&most, as_span(words), &test, Body(next));
        is_found = calc.binary(Op::bit_and, calc.convert(Type::boolean, words[0]),
                               calc.unary(Op::logical_not, differs(words.data())));
    }
    Row found{is_found};
    for (const Field& field : as_span(fields_).last(use_.rider_count))
        found.push_back(from_raw_bits(field.type, unpacked(field, as_span(words))));
    return found;
}

std::int64_t affordable_words(const runtime::Engine& engine, std::int64_t rows) {
    constexpr std::int64_t always = 1 << 16;
    constexpr std::int64_t share_of_memory = 8;
    const std::int64_t room = std::min(engine.memory_limit() / share_of_memory, engine.info().max_allocation_bytes / 2);
    return std::min(std::max(2 * rows, always), room / ir::byte_size(Type::u64));
}

// Keys that the sample has only once hint at those which it lacks, as Anne Chao showed in 1984.
std::int64_t estimate_keys(const NodePtr& input, std::size_t key_count, std::int64_t rows) {
    constexpr std::int64_t sampled_positions = 1 << 15;
    if (rows <= sampled_positions) return rows;
    const NodePtr sample = sample_of(make_pick(input, 0, key_count), sampled_positions);
    const auto count_one = [](RowView /*values*/, Value& /*fits*/) {
        return SmallVector<Update>{{calc.literal(0), calc.literal(1)}};
    };
    Table table = Table::hashed(as_span(input->types), key_count, {0, 1, {Op::add}, count_one}, sample->length.bound);
    if (table.fill(sample) != Table::Filling::done) return rows;
    const NodePtr terms = map_positions(nullptr, *input, {table.places(), nullptr}, 3, [&](Value place) {
        const Value count = table.word_at(place, calc.literal(0));
        return Row{as_word(calc.convert(Type::boolean, count)), as_word(calc.binary(Op::equal, count, 1)),
                   as_word(calc.binary(Op::equal, count, 2))};
    });
    const std::vector<std::uint64_t> keys = read_folds(terms, std::array{Op::add, Op::add, Op::add});
    const std::uint64_t unseen =
        std::min(keys[1] * keys[1] / (2 * keys[2] + 1),
                 keys[1] * static_cast<std::uint64_t>(input->length.bound / sample->length.bound));
    return std::min(static_cast<std::int64_t>(keys[0] + unseen + unseen / 4), rows);
}

} // namespace clcoll::detail::ops
