#include "ops/tables/lookups.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clcoll::detail::ops {

Index::Index(NodePtr rows, std::size_t key_count, std::int64_t lookups) : rows_(store(std::move(rows))) {
    const NodePtr keys = make_pick(rows_, 0, key_count);
    const Survey survey = survey_all(keys, key_count);
    if (rows_->length.count) rows_ = truncated(rows_, {survey.rows, rows_->length.count});
    require_table_size(*rows_);
    const NodePtr values = make_pick(rows_, key_count, rows_->types.size() - key_count);
    NodePtr entries = rows_;
    if (graph::element_bytes(*values) > ir::byte_size(Type::u64)) {
        values_ = values;
        entries = map_rows(nullptr, {make_indexed(make_pick(rows_, 0, key_count))}, key_count + 1, [&](RowView row) {
            return joined({row.first(key_count), std::array{calc.convert(Type::u32, row.back())}});
        });
    }
    const SlotUse use{entries->types.size() - key_count};
    constexpr std::int64_t lookups_for_each_row = 8;
    const std::int64_t affordable =
        affordable_words(*rows_->engine, std::max(2 * survey.rows, lookups / lookups_for_each_row));
    table_ = Table::dense(as_span(entries->types), survey.keys, use, affordable);
    if (!table_) table_ = Table::hashed(as_span(entries->types), key_count, use, survey.rows);
    while (table_->fill(entries) != Table::Filling::done) table_->reseed();
}

Row Index::find(RowView key) const {
    Row found = table_->look_up(key);
    if (!values_) return found;
    // Even an empty buffer has room for one element.
    const Row values = read_row(values_, calc.convert(Type::i64, calc.select(found[0], found[1], calc.literal(0U))));
    return joined({as_span(found).first(1), as_span(values)});
}

NodePtr with_matches(const NodePtr& rows, std::size_t key_count, const Index& index) {
    return map_rows(nullptr, {rows}, rows->types.size() + 1 + index.rows()->types.size() - key_count, [&](RowView row) {
        const Row found = index.find(row.first(key_count));
        return joined({row, as_span(found)});
    });
}

void require_table_size(const graph::Node& rows) {
    if (rows.length.bound <= most_table_rows) return;
    throw UsageError(fmt::format("the second collection of a join or of is_in may have up to 2^31 - 1 rows on one "
                                 "device, but has {}; make the smaller one the second",
                                 rows.length.bound));
}

} // namespace clcoll::detail::ops
