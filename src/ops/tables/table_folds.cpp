#include "ops/tables/table_folds.hpp"

#include "array/transfer.hpp"
#include "graph/build.hpp"
#include "ops/sorts/sorts.hpp"
#include "ops/tables/exact_sums.hpp"
#include "ops/tables/key_bits.hpp"
#include "runtime/replay/recorder.hpp"
#include "skeletons/tuning.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace clcoll::detail::ops {
namespace {

constexpr std::int64_t least_table_rows = 1 << 17;
/// A sum of floats whose sizes differ more is left to a sort.
constexpr std::int64_t most_words_of_sum = 12;
constexpr std::int64_t growth = 8;

/// A slot's last word has a bit for whether it is taken, and these for each sum of floats. A NaN sets both infinities.
enum SumMark : std::uint8_t { has_other_than_minus_zero = 1, has_infinity = 2, has_minus_infinity = 4 };
constexpr int bits_of_marks = 3;
constexpr std::ptrdiff_t most_float_sums = 63 / bits_of_marks;

/// The update that does the work of a join. Those that start from all ones work on the complement.
Op update_for(Op join) { return join == Op::min ? Op::max : join == Op::bit_and ? Op::bit_or : join; }

/// Where a fold keeps each field in a slot. Words that are updated alike lie together.
class FoldedWords {
public:
    FoldedWords(std::span<const Type> types, const Combiner& op, std::span<const ExponentRange> ranges)
        : types_(types), op_(op), words_(types.size()), sums_(types.size()) {
        for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
            for (std::size_t k = 0; k < types.size(); ++k) {
                if (update_for(op.joins[k]) != kinds[kind]) continue;
                words_[k] = count_;
                count_ += ir::is_float(types[k]) ? sums_[k].emplace(types[k], ranges[k], count_).word_count() : 1;
            }
            ends_[kind] = count_;
        }
    }

    bool is_too_wide() const {
        return std::ranges::any_of(sums_, [](const std::optional<ExactFloatSum>& sum) {
            return sum && sum->word_count() > most_words_of_sum;
        });
    }

    SlotUse use() const {
        SlotUse use{0, count_ + 1, {}, [this](RowView values, Value& fits) { return updates(values, fits); }};
        for (std::size_t k = 0; k < types_.size(); ++k)
            use.ops.insert(use.ops.end(), sums_[k] ? sums_[k]->update_count() : 1, update_for(op_.joins[k]));
        use.ops.push_back(Op::bit_or);
        return use;
    }

    Value joined_words(Value word, Value a, Value b) const {
        Value result = calc.binary(Op::bit_or, a, b);
        for (std::size_t kind = kinds.size() - 1; kind-- > 0;)
            result =
                calc.select(calc.binary(Op::less, word, known(ends_[kind])), calc.binary(kinds[kind], a, b), result);
        return result;
    }

    Value is_taken(const Table& table, Value place) const {
        return calc.convert(Type::boolean, table.word_at(place, known(op_.counts_rows ? words_.back() : count_)));
    }

    Row totals(const Table& table, Value place) const {
        Row row;
        Value marks = calc.binary(Op::shift_right, table.word_at(place, known(count_)), 1);
        for (std::size_t k = 0; k < types_.size(); ++k) {
            if (!sums_[k]) {
                row.push_back(from_word(k, table.word_at(place, known(words_[k]))));
                continue;
            }
            const auto has = [&](SumMark mark) {
                return calc.convert(Type::boolean, calc.binary(Op::bit_and, marks, int{mark}));
            };
            const auto if_has = [&](SumMark mark, float x) {
                return calc.select(has(mark), calc.number(types_[k], x), calc.number(types_[k], -0.0F));
            };
            constexpr float infinity = std::numeric_limits<float>::infinity();
            const Value exact = sums_[k]->total([&](Value word) { return table.word_at(place, word); });
            const Value finite =
                op_.counts_rows ? exact
                                : calc.select(has(has_other_than_minus_zero), exact, calc.number(types_[k], -0.0F));
            const Value infinite =
                calc.binary(Op::add, if_has(has_infinity, infinity), if_has(has_minus_infinity, -infinity));
            row.push_back(calc.select(calc.unary(Op::isfinite, infinite), finite, infinite));
            marks = calc.binary(Op::shift_right, marks, bits_of_marks);
        }
        return row;
    }

private:
    static constexpr std::array kinds{Op::add, Op::max, Op::bit_xor, Op::bit_or};

    bool is_complemented(std::size_t k) const { return update_for(op_.joins[k]) != op_.joins[k]; }

    Value to_word(std::size_t k, Value x) const {
        const Value word = calc.convert(Type::u64, update_for(op_.joins[k]) == Op::max ? ordered_bits(x) : raw_bits(x));
        return is_complemented(k) ? calc.unary(Op::bit_not, word) : word;
    }

    Value from_word(std::size_t k, Value word) const {
        if (is_complemented(k)) word = calc.unary(Op::bit_not, word);
        return update_for(op_.joins[k]) == Op::max ? from_ordered_bits(types_[k], word)
                                                   : from_raw_bits(types_[k], word);
    }

    Value marks_of(Value x) const {
        const auto mark_if = [](Value holds, SumMark mark) {
            return calc.select(holds, calc.literal(std::uint64_t{mark}), calc.literal(std::uint64_t{0}));
        };
        const auto is_not = [&](Op comparison, float limit) {
            return calc.unary(Op::logical_not, calc.binary(comparison, x, limit));
        };
        constexpr float infinity = std::numeric_limits<float>::infinity();
        const Value marks = calc.binary(Op::bit_or, mark_if(is_not(Op::less, infinity), has_infinity),
                                        mark_if(is_not(Op::greater, -infinity), has_minus_infinity));
        if (op_.counts_rows) return marks;
        return calc.binary(
            Op::bit_or, marks,
            mark_if(calc.binary(Op::not_equal, raw_bits(x), ir::bits_as(x.type, -0.0F)), has_other_than_minus_zero));
    }

    SmallVector<Update> updates(RowView values, Value& fits) const {
        SmallVector<Update> all;
        Value marks = calc.literal(std::uint64_t{op_.counts_rows ? 0U : 1U});
        int next_marks = 1;
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (!sums_[k]) {
                all.push_back({known(words_[k]), to_word(k, values[k])});
                continue;
            }
            sums_[k]->add_updates(values[k], all, fits);
            marks = calc.binary(Op::bit_or, marks, calc.binary(Op::shift_left, marks_of(values[k]), next_marks));
            next_marks += bits_of_marks;
        }
        all.push_back({known(count_), marks});
        return all;
    }

    std::span<const Type> types_;
    const Combiner& op_;
    std::vector<std::int64_t> words_;
    std::vector<std::optional<ExactFloatSum>> sums_;
    std::array<std::int64_t, kinds.size()> ends_{};
    /// Without the marks.
    std::int64_t count_ = 0;
};

/// A fold may be left to a sort, and its table may have a copy for each core. Lookups need one table.
enum class Purpose : std::uint8_t { folding, lookups };

/// Tries tables until one has taken all rows. A guess that fails is followed by a survey of all rows, or by more room.
class TableSearch {
public:
    TableSearch(NodePtr input, std::size_t key_count, Purpose purpose)
        : input_(std::move(input)), key_count_(key_count), purpose_(purpose), engine_(*input_->engine) {
        if (input_->length.count) {
            const NodePtr count = store(input_->length.count);
            // A failure stays with the length, and so reaches the table.
            counted_ = truncated(input_, {array::read_count(engine_, *fibers_of(count)[0]), nullptr});
        }
        survey_ = survey_sample(counted_, key_count);
    }

    const Survey& survey() const { return survey_; }
    /// Even a survey of all rows can be wrong, if two kernels round a key or value differently.
    bool has_given_up() const { return purpose_ == Purpose::folding && (misfits_ > 2 || is_sort_faster_); }

    /// Empty if this try has failed.
    std::optional<Table> try_next(const SlotUse& use) {
        const std::int64_t affordable = affordable_words(engine_, survey_.rows);
        std::optional<Table> table =
            misfits_ < 2 ? Table::dense(as_span(input_->types), survey_.keys, use, affordable) : std::nullopt;
        if (!table) {
            const bool is_first = keys_ == 0;
            if (is_first) keys_ = std::max<std::int64_t>(estimate_keys(counted_, key_count_, survey_.rows), 1);
            table = Table::hashed(as_span(input_->types), key_count_, use, keys_);
            // A sort rounds sums otherwise, and whether a table overflows depends on timing.
            is_sort_faster_ = is_first && is_sort_faster_than(*table);
            if (has_given_up()) return std::nullopt;
            if (misfits_ > 0 || keys_ >= input_->length.bound) table->reseed();
        }
        choose_layout(*table);
        const Table::Filling filling = table->fill(input_);
        if (filling == Table::Filling::done) return table;
        if (filling == Table::Filling::full) {
            keys_ = std::min(keys_ * growth, input_->length.bound);
        } else {
            ++misfits_;
            if (!survey_.is_exact) survey_ = survey_all(input_, key_count_);
        }
        return std::nullopt;
    }

private:
    bool is_sort_faster_than(const Table& hashed) const {
        // The table's own rows have to be sorted too.
        if (keys_ > survey_.rows / 2) return true;
        // Beyond a GPU's cache, a row's update takes as long as a radix sort needs to move so many bytes.
        constexpr std::int64_t cached_words = 1 << 22;
        constexpr std::int64_t bytes_moved_for_each_miss = 96;
        std::int64_t passes = 0;
        for (const Type type : as_span(input_->types).first(key_count_)) passes += ir::byte_size(type);
        return !skeletons::runs_as_cpu(engine_) && hashed.shape().words_of_copy() > cached_words &&
               passes * graph::element_bytes(*input_) < bytes_moved_for_each_miss;
    }

    void choose_layout(Table& table) const {
        skeletons::TableShape& shape = table.shape();
        if (!skeletons::runs_as_cpu(engine_)) {
            // A word that no row changes then takes no room in the cache.
            shape.is_by_word = table.is_dense();
            return;
        }
        // Hashed copies are merged by a sort.
        constexpr std::int64_t rows_for_each_sorted = 4;
        const std::int64_t cores = engine_.info().compute_units;
        const bool pays = table.is_dense() || keys_ * cores * rows_for_each_sorted <= survey_.rows;
        if ((purpose_ == Purpose::folding || table.is_dense()) && pays && engine_.info().has_int64_atomics &&
            cores * shape.words_of_copy() <= affordable_words(engine_, 2 * survey_.rows))
            shape.copies = cores;
    }

    NodePtr input_;
    NodePtr counted_ = input_;
    std::size_t key_count_;
    Purpose purpose_;
    runtime::Engine& engine_;
    Survey survey_;
    std::int64_t keys_ = 0;
    int misfits_ = 0;
    bool is_sort_faster_ = false;
};

std::optional<Table> filled_set(NodePtr keys, Purpose purpose) {
    const std::size_t key_count = keys->types.size();
    TableSearch search(std::move(keys), key_count, purpose);
    std::optional<Table> table;
    while (!table && !search.has_given_up()) table = search.try_next({});
    if (table && table->is_dense())
        table->merge_copies([](Value /*word*/, Value a, Value b) { return calc.binary(Op::bit_or, a, b); });
    return table;
}

/// `row` gives the key and the totals at a place that is taken.
FoldedInTable rows_of(const Table& table, const graph::Node& input, std::size_t key_count,
                      const std::function<Value(Value)>& is_taken, const std::function<Row(Value)>& row) {
    const NodePtr taken = filter_rows(graph::indices(input.engine, {table.places(), nullptr}),
                                      [&](RowView place) { return is_taken(place[0]); });
    NodePtr rows = store(map_rows(nullptr, {taken}, input.types.size(), [&](RowView place) { return row(place[0]); }));
    if (table.is_dense()) return {std::move(rows)};
    // The sort need not be made for every slot.
    const std::int64_t count = array::read_count(*input.engine, *fibers_of(rows->length.count)[0]);
    return {sort_by_leading_fibers(truncated(rows, {count, rows->length.count}), key_count), table.shape().copies == 1};
}

} // namespace

bool suits_table(const graph::Node& input, std::size_t key_count, const Combiner* op) {
    const std::span<const Type> types = as_span(input.types).subspan(key_count);
    const auto is_update = [](Op join, Type type) {
        if (ir::is_float(type)) return join == Op::add && !is_short_float(type);
        return join != Op::multiply && (join != Op::add || type != Type::boolean);
    };
    const bool has_updates =
        op == nullptr || (op->is_built_in() && !op->saturates && std::ranges::equal(op->joins, types, is_update));
    // A recorded step must serve any data.
    return has_updates && std::ranges::count_if(types, ir::is_float) <= most_float_sums &&
           input.length.bound >= least_table_rows && input.length.bound <= most_table_rows &&
           input.engine->info().has_int64_atomics && runtime::Recorder::current() == nullptr;
}

FoldedInTable fold_in_table(NodePtr input, std::size_t key_count, const Combiner* op) {
    if (op == nullptr) {
        const std::optional<Table> table = filled_set(input, Purpose::folding);
        if (!table) return {};
        return rows_of(
            *table, *input, key_count, [&](Value place) { return table->is_taken(place); },
            [&](Value place) { return table->key_at(place); });
    }
    for (TableSearch search(input, key_count, Purpose::folding); !search.has_given_up();) {
        const FoldedWords words(as_span(input->types).subspan(key_count), *op, search.survey().values);
        if (words.is_too_wide()) break;
        std::optional<Table> table = search.try_next(words.use());
        if (!table) continue;
        if (table->is_dense())
            table->merge_copies([&](Value word, Value a, Value b) { return words.joined_words(word, a, b); });
        return rows_of(
            *table, *input, key_count, [&](Value place) { return words.is_taken(*table, place); },
            [&](Value place) {
                const Row key = table->key_at(place);
                const Row totals = words.totals(*table, place);
                return joined({as_span(key), as_span(totals)});
            });
    }
    return {};
}

Table set_of(NodePtr keys) { return filled_set(std::move(keys), Purpose::lookups).value(); }

} // namespace clcoll::detail::ops
