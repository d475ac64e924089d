// If no two rows of `b` have one key, a join is a view that looks each row of `a` up. It then fuses with whatever comes
// before and after it.

#include "exec/fusing/held_work.hpp"
#include "graph/build.hpp"
#include "ir/evaluate.hpp"
#include "ir/types.hpp"
#include "ops/in_parts.hpp"
#include "ops/sorts/grouping.hpp"
#include "ops/sorts/sorts.hpp"
#include "ops/tables/key_bits.hpp"
#include "ops/tables/lookups.hpp"
#include "ops/tables/table_folds.hpp"
#include "split/chunks/collect.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace clcoll::detail {

using namespace ops;

namespace {

NodePtr where(NodePtr rows, std::size_t fiber) {
    return filter_rows(std::move(rows), [fiber](RowView row) { return row[fiber]; });
}

/// The value of `b` if there is a match, and else `missing`.
Row value_or_missing(Value is_found, RowView value, const NodePtr& missing) {
    Row row = joined({value});
    if (!missing) return row;
    const Row otherwise = read_scalar_row(missing);
    for (std::size_t k = 0; k < row.size(); ++k) row[k] = calc.select(is_found, row[k], otherwise[k]);
    return row;
}

NodePtr join_with_unique_keys(const Join& join, const Index& index) {
    const std::size_t own = join.a->types.size();
    const NodePtr matches = with_matches(join.a, join.key_count, index);
    return map_rows(nullptr, {join.missing ? matches : where(matches, own)}, matches->types.size() - 1,
                    [&](RowView row) {
                        const Row value = value_or_missing(row[own], row.subspan(own + 1), join.missing);
                        return joined({row.first(own), as_span(value)});
                    });
}

/// Each key once, with where its run starts and how long it is.
NodePtr runs_of(const NodePtr& sorted, std::size_t key_count) {
    const Runs runs = runs_of_keys(sorted, key_count);
    const NodePtr starts = store(where(
        map_positions(nullptr, *sorted, sorted->length, 2,
                      [&](Value position) { return Row{calc.convert(Type::u32, position), runs.starts(position)}; }),
        1));
    return map_rows(nullptr, {make_indexed(starts)}, key_count + 2, [&](RowView start) {
        const Value next = calc.binary(Op::add, start.back(), 1);
        const Value end = decide(calc.binary(Op::less, next, traced_length(starts)))
                              ? read_row(starts, next)[0]
                              : calc.convert(Type::u32, traced_length(sorted));
        const Row first = read_row(sorted, calc.convert(Type::i64, start[0]));
        return joined(
            {as_span(first).first(key_count), std::array{start[0], calc.binary(Op::subtract, end, start[0])}});
    });
}

/// The rows of `b` are sorted, and each row of `a` is repeated for the run of its key.
NodePtr join_with_runs(const Join& join, NodePtr b) {
    const NodePtr sorted = sort_by_leading_fibers(std::move(b), join.key_count);
    const NodePtr values = make_pick(sorted, join.key_count, sorted->types.size() - join.key_count);
    const Index index(runs_of(sorted, join.key_count), join.key_count, join.a->length.bound);
    const std::size_t own = join.a->types.size();
    const auto matches_of = [&](const NodePtr& rows) {
        const NodePtr matches = with_matches(rows, join.key_count, index);
        return join.missing ? matches : where(matches, own);
    };
    const auto count_of = [&](const Value* match, Value* count) {
        *count = calc.convert(Type::i64, calc.select(match[own], match[own + 2], calc.literal(1U)));
    };
    const auto element_of = [&](const Value* match, Value* element) {
        const Value position = calc.select(match[own], calc.binary(Op::add, match[own + 3], match[own + 1]),
                                           calc.literal(std::int64_t{0}));
        const Row matched = read_row(values, position);
        const Row value = value_or_missing(match[own], as_span(matched), join.missing);
        std::ranges::copy(joined({{match, own}, as_span(value)}), element);
    };
    static LambdaSite site;
    const auto expanded = [&](const NodePtr& rows) {
        return flat_map(store(matches_of(rows)), {site, Body(count_of)}, {site, Body(element_of)},
                        own + values->types.size());
    };
    try {
        if (join.a->estimate.streamed_bytes == 0) return expanded(join.a);
        constexpr std::int64_t copies_while_joining = 4;
        const auto chunks = split::Chunks::to_store(
            *join.a, copies_while_joining * (graph::element_bytes(*join.a) + graph::element_bytes(*sorted)));
        StoredFibers whole = split::collect(*join.a, chunks, [&](const split::Chunk& chunk) {
            const NodePtr piece = expanded(chunk.node);
            return StoredFibers{fibers_of(piece), fibers_of(store(count(piece)))[0], piece->length.bound};
        });
        return array_of(*join.a, std::move(whole.fibers), {whole.bound, nullptr});
    } catch (const OutOfMemory& error) {
        const NodePtr counts = map_rows(nullptr, {matches_of(join.a)}, 1, [&](RowView match) {
            Row count(1);
            count_of(match.data(), count.data());
            return count;
        });
        throw OutOfMemory(fmt::format("join: a device has no room for {} rows of the result; {}",
                                      read_number(reduce(counts, Reduction::sum, std::array{Type::i64})),
                                      error.what()));
    }
}

long double exact_number(Type type, std::uint64_t bits) {
    return ir::with_type(type, [bits]<class T>(T) -> long double { return +from_bits<T>(bits); });
}

bool holds(Type type, Value value) {
    const long double given = exact_number(value.type, value.bits);
    if (ir::is_float(type))
        return std::isnan(given) || exact_number(type, ir::convert_bits(value.type, type, value.bits)) == given;
    return given == std::trunc(given) && given >= exact_number(type, ir::worst_bits(Op::max, type)) &&
           given <= exact_number(type, ir::worst_bits(Op::min, type));
}

} // namespace

void require_missing_fits(Type type, Value missing) {
    if (holds(type, missing)) return;
    const auto as_text = [&]<class T>(T) { return fmt::format("{}", +from_bits<T>(missing.bits)); };
    throw UsageError(fmt::format("left_join: the type of the second collection's values cannot hold the missing value "
                                 "{} exactly; cast it, or those",
                                 ir::with_type(missing.type, as_text)));
}

NodePtr join_rows(const Join& join) {
    graph::EnginePtr engine = join.a->engine;
    graph::join_context(engine, *join.b);
    if (join.missing) graph::join_context(engine, *join.missing);
    if (engine->team() != nullptr) return in_parts::join(join);
    const LaunchAtOnce table_is_needed_now;
    std::optional<Index> index(std::in_place, join.b, join.key_count, join.a->length.bound);
    if (!index->has_repeated_key()) return join_with_unique_keys(join, *index);
    NodePtr b = index->rows();
    index.reset();
    return join_with_runs(join, std::move(b));
}

NodePtr is_in(NodePtr a, NodePtr b) {
    const std::size_t width = a->types.size();
    graph::EnginePtr engine = a->engine;
    graph::join_context(engine, *b);
    if (engine->team() != nullptr) {
        std::array marked{distinct(std::move(b)), graph::constant(std::array{known(true)})};
        return make_pick(
            join_rows({std::move(a), make_map(marked, nullptr), width, graph::constant(std::array{known(false)})}),
            width, 1);
    }
    const LaunchAtOnce table_is_needed_now;
    if (b->estimate.streamed_bytes > 0 || b->length.bound > most_table_rows)
        b = sized_to_fit(distinct(std::move(b)), graph::element_bytes(*a));
    require_table_size(*b);
    const Table set = set_of(std::move(b));
    return map_rows(nullptr, {std::move(a)}, 1, [&](RowView key) { return set.look_up(key); });
}

} // namespace clcoll::detail
