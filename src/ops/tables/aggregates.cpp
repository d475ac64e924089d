// Counts, sums, means and extremes are the fields of one fold by key. For a variance, a quantile or a distinct count,
// the one pass over the input stores the keys and values, and the rest works on those.

#include "exec/fusing/held_work.hpp"
#include "graph/build.hpp"
#include "ops/folds/field_joins.hpp"
#include "ops/folds/moments.hpp"
#include "ops/in_parts.hpp"
#include "ops/scans/scans.hpp"
#include "ops/sorts/grouping.hpp"
#include "ops/sorts/selection.hpp"
#include "ops/sorts/sorts.hpp"
#include "ops/tables/aggregate_terms.hpp"
#include "ops/tables/lookups.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace clcoll::detail {

using namespace ops;

namespace {

bool needs_all_rows(const Aggregate& aggregate) { return aggregate.kind >= Aggregate::Kind::variance; }

/// The key, a result for each aggregate, and the count. The results of those that need all rows are unfinished.
NodePtr fold_aggregates(const NodePtr& input, std::size_t key_count, std::span<const Aggregate> aggregates) {
    FieldJoins op;
    SmallVector<std::size_t> fibers;
    SmallVector<std::size_t> first_terms{0};
    for (std::size_t fiber = key_count; const Aggregate& aggregate : aggregates) {
        fibers.push_back(std::min(std::exchange(fiber, fiber + aggregate.width), input->types.size() - 1));
        std::ranges::copy(joins_of(aggregate.kind, input->types[fibers.back()]), std::back_inserter(op.ops));
        first_terms.push_back(op.ops.size());
    }
    op.ops.push_back(Op::add);
    const NodePtr terms = map_rows(nullptr, {input}, key_count + op.ops.size(), [&](RowView row) {
        Row all = joined({row.first(key_count)});
        for (std::size_t k = 0; k < aggregates.size(); ++k)
            std::ranges::copy(terms_of(aggregates[k].kind, row[fibers[k]]), std::back_inserter(all));
        all.push_back(calc.number(graph::position_type(*input), 1));
        return all;
    });
    Combiner combiner = op.combiner();
    combiner.counts_rows = true;
    return store(map_rows(
        nullptr, {fold_by_key(terms, key_count, combiner)}, key_count + aggregates.size() + 1, [&](RowView group) {
            const Value count = calc.convert(Type::i64, group.back());
            Row results = joined({group.first(key_count)});
            for (std::size_t k = 0; k < aggregates.size(); ++k) {
                const RowView totals = group.subspan(key_count + first_terms[k], first_terms[k + 1] - first_terms[k]);
                results.push_back(result_of(aggregates[k], input->types[fibers[k]], totals, count));
            }
            results.push_back(count);
            return results;
        }));
}

/// The sum of each fiber after the key, for the same groups as `groups` has.
NodePtr sums_beside(const NodePtr& groups, const NodePtr& terms, std::size_t key_count) {
    FieldJoins op;
    op.ops.assign(terms->types.size() - key_count, Op::add);
    return truncated(make_pick(fold_by_key(terms, key_count, op.combiner()), key_count, op.ops.size()), groups->length);
}

Value deviation_from(Value x, Value mean) {
    if (x.type != Type::i64 && x.type != Type::u64) return calc.binary(Op::subtract, calc.convert(mean.type, x), mean);
    const double largest = std::nextafter(x.type == Type::i64 ? 0x1p63 : 0x1p64, 0.0);
    return distance_as_double(x, calc.convert(x.type, calc.binary(Op::min, mean, largest)));
}

/// `groups` has the key, the mean and the count. The deviations' own mean corrects what rounding did to that mean.
NodePtr variances(const NodePtr& keyed, const NodePtr& groups, std::size_t key_count) {
    const Index means(groups, key_count, keyed->length.bound);
    const NodePtr terms = map_rows(nullptr, {with_matches(keyed, key_count, means)}, key_count + 2, [&](RowView row) {
        const Value deviation = deviation_from(row[key_count], row[key_count + 2]);
        const Value share = calc.binary(Op::divide, deviation, row.back());
        return joined({row.first(key_count), std::array{share, calc.binary(Op::multiply, share, deviation)}});
    });
    return map_rows(nullptr, {sums_beside(groups, terms, key_count)}, 1, [](RowView sums) {
        const Value spread = calc.binary(Op::subtract, sums[1], calc.binary(Op::multiply, sums[0], sums[0]));
        return Row{calc.select(calc.unary(Op::isinf, sums[1]), sums[1], calc.binary(Op::max, spread, 0))};
    });
}

NodePtr group_quantiles(const NodePtr& keyed, const NodePtr& counts, const Aggregate& aggregate) {
    const std::size_t width = keyed->types.size();
    const NodePtr values = make_pick(sort_by_leading_fibers(keyed, width), width - 1, 1);
    FieldJoins add;
    add.ops.push_back(Op::add);
    return map_rows(nullptr, {counts, truncated(scan_terms(counts, {add.combiner(), nullptr}), counts->length)}, 1,
                    [&](RowView group) {
                        const auto [count, end] = std::array{group[0], group[1]};
                        const Value last = calc.binary(Op::subtract, count, 1);
                        const Type real = keyed->engine->has_doubles() ? Type::f64 : Type::f32;
                        const Value place = compute(Op::multiply, real, last, known(aggregate.quantile));
                        const auto value_at = [&](Value rank) {
                            const Value position = calc.binary(Op::add, calc.binary(Op::subtract, end, count),
                                                               calc.binary(Op::min, last, rank));
                            return calc.convert(aggregate.result, read_row(values, position)[0]);
                        };
                        const Value below = calc.unary(Op::floor, place);
                        const Value between =
                            interpolated(value_at(below), value_at(calc.unary(Op::ceil, place)),
                                         calc.convert(aggregate.result, calc.binary(Op::subtract, place, below)));
                        return Row{calc.select(calc.unary(Op::isnan, value_at(last)), value_at(last), between)};
                    });
}

NodePtr distinct_counts(const NodePtr& keyed, const NodePtr& groups, std::size_t key_count) {
    const NodePtr one = graph::constant(std::array{known(std::int64_t{1})});
    return sums_beside(groups, zip_rows({make_pick(distinct(keyed), 0, key_count), one}), key_count);
}

} // namespace

NodePtr aggregate(NodePtr input, std::size_t key_count, std::span<const Aggregate> aggregates) {
    for (const Aggregate& one : aggregates) require_fraction("agg::quantile", one.quantile);
    const std::size_t width = key_count + aggregates.size();
    if (std::ranges::none_of(aggregates, needs_all_rows))
        return make_pick(fold_aggregates(input, key_count, aggregates), 0, width);
    if (graph::team_of(*input) != nullptr) return in_parts::aggregate(input, key_count, aggregates);
    const LaunchAtOnce rows_are_read_again;
    input = store(std::move(input));
    const NodePtr groups = fold_aggregates(input, key_count, aggregates);
    const NodePtr keys = make_pick(groups, 0, key_count);
    const NodePtr counts = make_pick(groups, width, 1);
    graph::NodeList results{keys};
    for (std::size_t fiber = key_count; const Aggregate& one : aggregates) {
        NodePtr result = make_pick(groups, key_count + results.size() - 1, 1);
        if (needs_all_rows(one)) {
            const NodePtr keyed = zip_rows({make_pick(input, 0, key_count), make_pick(input, fiber, one.width)});
            result = store(one.kind == Aggregate::Kind::variance
                               ? variances(keyed, zip_rows({keys, result, counts}), key_count)
                           : one.kind == Aggregate::Kind::quantile ? group_quantiles(keyed, counts, one)
                                                                   : distinct_counts(keyed, groups, key_count));
        }
        results.push_back(std::move(result));
        fiber += one.width;
    }
    return store(make_map(as_span(results), nullptr));
}

} // namespace clcoll::detail
