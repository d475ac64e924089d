// Selection by radix. A histogram of the highest digit tells in which bins the wanted ranks lie, and the search goes on
// among the elements of those, until few enough are left to sort. Filters keep their order, so ties come out as in a
// sort.

#include "ops/sorts/selection.hpp"

#include "exec/fusing/held_work.hpp"
#include "graph/build.hpp"
#include "ir/cost.hpp"
#include "ops/tables/key_bits.hpp"

#include <clcoll/detail/core/tables.hpp>
#include <clcoll/detail/host_layout.hpp>
#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace clcoll::detail {

using namespace ops;

namespace {

constexpr int radix_digit_bits = 13;
/// So few are sorted sooner than counted.
constexpr std::int64_t most_sorted_candidates = 1 << 14;
/// Each takes passes of its own over the candidates.
constexpr std::size_t most_searched_bins = 16;

template <class Number>
std::vector<Number> read_all(const NodePtr& numbers, std::int64_t n) {
    std::vector<Number> values(static_cast<std::size_t>(n));
    download(numbers, {host_layout<Number>(), values.data(), n});
    return values;
}

template <class Number>
NodePtr array_beside(const graph::Node& like, std::span<const Number> numbers) {
    const ScopedContext use{Context(like.engine)};
    return upload(host_layout<Number>(), numbers.data(), std::ssize(numbers));
}

/// The `n` elements that may have the ranks. They agree in the fibers before `fiber`, whose ordered bits lie in
/// [low, high].
struct Candidates {
    NodePtr rows;
    std::int64_t n;
    std::vector<std::int64_t> ranks;
    std::size_t fiber;
    std::uint64_t low;
    std::uint64_t high;
};

class RadixSelection {
public:
    /// With `nan_wins`, every result is NaN if any element is.
    RadixSelection(Direction direction, bool nan_wins) : direction_(direction), nan_wins_(nan_wins) {}

    NodePtr run(NodePtr input, std::int64_t n, std::span<const std::int64_t> ranks) {
        const LaunchAtOnce counts_are_read_now;
        if (input->estimate.borrows || input->estimate.cost >= ir::storing_time) input = store(std::move(input));
        const std::uint64_t high = all_ones(bits_of(input->types[0]));
        search({std::move(input), n, {ranks.begin(), ranks.end()}, 0, 0, high});
        return store(found_);
    }

private:
    Value bits_in(RowView row, std::size_t fiber) const { return ordered_bits(row[fiber], direction_); }

    /// The elements are in order, or all tie.
    void take_ranks(const NodePtr& ordered, const Candidates& of) {
        const NodePtr picked = store(map_rows(nullptr, {array_beside<std::int64_t>(*ordered, of.ranks)},
                                              ordered->types.size(), [&](RowView rank) {
                                                  Row row = read_row(ordered, rank[0]);
                                                  if (!nan_wins_) return row;
                                                  const Value last = read_row(ordered, known(of.n - 1))[0];
                                                  return Row{calc.select(calc.unary(Op::isnan, last), last, row[0])};
                                              }));
        found_ = found_ ? store(make_concat(found_, picked)) : picked;
    }

    static NodePtr compacted(const Candidates& of) { return truncated(store(of.rows), {of.n, nullptr}); }

    void search(Candidates of) {
        if (of.n <= most_sorted_candidates) return take_ranks(sort(compacted(of), {direction_}), of);
        if (of.low < of.high) return search_digit(std::move(of));
        if (++of.fiber == of.rows->types.size()) return take_ranks(compacted(of), of);
        of.low = 0;
        of.high = all_ones(bits_of(of.rows->types[of.fiber]));
        search(std::move(of));
    }

    /// Small numbers of a wide type would else take a pass for each digit that they share.
    void tighten(Candidates& of) const {
        const NodePtr bits = map_rows(
            nullptr, {of.rows}, 1, [&](RowView row) { return Row{calc.convert(Type::u64, bits_in(row, of.fiber))}; });
        std::array<std::uint64_t, 2> ends{};
        download(reduce(bits, Reduction::minmax, std::array{Type::u64, Type::u64}),
                 {host_layout<decltype(ends)>(), &ends, 1});
        of.low = ends[0];
        of.high = ends[1];
    }

    void search_digit(Candidates of) {
        const int shift = std::max(static_cast<int>(std::bit_width(of.high - of.low)) - radix_digit_bits, 0);
        const auto digit_of = [this, fiber = of.fiber, low = of.low, shift](RowView row) {
            return calc.convert(
                Type::u32,
                calc.binary(Op::shift_right, calc.binary(Op::subtract, bits_in(row, fiber), known(low)), known(shift)));
        };
        const auto bins = static_cast<std::int64_t>((of.high - of.low) >> shift) + 1;
        const std::vector<std::int64_t> counts = read_all<std::int64_t>(
            histogram(map_rows(nullptr, {of.rows}, 1, [&](RowView row) { return Row{digit_of(row)}; }), bins), bins);
        // Of all floats, only NaNs have the highest first digit.
        if (std::exchange(nan_wins_, false) && counts.back() > 0) std::ranges::fill(of.ranks, of.n - 1);

        std::vector<Candidates> parts;
        std::vector<std::uint8_t> is_wanted(counts.size());
        Candidates kept{nullptr, 0, {}, 0, 0, 0};
        auto rank = of.ranks.begin();
        std::int64_t before = 0;
        for (std::size_t bin = 0; rank != of.ranks.end(); before += counts[bin++]) {
            if (*rank >= before + counts[bin]) continue;
            const std::uint64_t low = of.low + (bin << shift);
            Candidates& part = parts.emplace_back(
                Candidates{nullptr, counts[bin], {}, of.fiber, low, low + std::min(of.high - low, all_ones(shift))});
            for (; rank != of.ranks.end() && *rank < before + counts[bin]; ++rank) {
                part.ranks.push_back(*rank - before);
                kept.ranks.push_back(*rank - before + kept.n);
            }
            is_wanted[bin] = 1;
            kept.n += part.n;
        }
        if (parts.size() == 1 && kept.n == of.n) {
            parts[0].rows = of.rows;
            if (parts[0].low < parts[0].high) tighten(parts[0]);
            return search(std::move(parts[0]));
        }
        const auto within = [this](const NodePtr& rows, const Candidates& part) {
            return filter_rows(rows, [&](RowView row) {
                return calc.binary(Op::less_equal, calc.binary(Op::subtract, bits_in(row, part.fiber), known(part.low)),
                                   known(part.high - part.low));
            });
        };
        if (parts.size() == 1) {
            parts[0].rows = within(of.rows, parts[0]);
            if (kept.n <= of.n / 4) parts[0].rows = compacted(parts[0]);
            return search(std::move(parts[0]));
        }
        const NodePtr wanted = array_beside<std::uint8_t>(*of.rows, is_wanted);
        kept.rows = filter_rows(
            of.rows, [&](RowView row) { return calc.convert(Type::boolean, read_row(wanted, digit_of(row))[0]); });
        kept.rows = compacted(kept);
        if (parts.size() > most_searched_bins || kept.n <= most_sorted_candidates)
            return take_ranks(sort(kept.rows, {direction_}), kept);
        for (Candidates& part : parts) {
            part.rows = within(kept.rows, part);
            search(std::move(part));
        }
    }

    Direction direction_;
    bool nan_wins_;
    NodePtr found_;
};

} // namespace

NodePtr ops::select_ranks(NodePtr input, std::int64_t n, std::span<const std::int64_t> ranks, Direction direction) {
    return RadixSelection(direction, false).run(std::move(input), n, ranks);
}

Value ops::interpolated(Value a, Value b, Value fraction) {
    const Value rest = calc.binary(Op::subtract, calc.number(a.type, 1), fraction);
    const Value distance = calc.binary(Op::subtract, b, a);
    const Value from_nearer = calc.select(calc.binary(Op::less, fraction, 0.5),
                                          calc.binary(Op::add, a, calc.binary(Op::multiply, distance, fraction)),
                                          calc.binary(Op::subtract, b, calc.binary(Op::multiply, distance, rest)));
    const Value weighted =
        calc.binary(Op::add, calc.binary(Op::multiply, a, rest), calc.binary(Op::multiply, b, fraction));
    const Value is_at_a = calc.binary(Op::bit_or, calc.binary(Op::equal, fraction, 0), calc.binary(Op::equal, a, b));
    return calc.select(is_at_a, a, calc.select(calc.unary(Op::isfinite, distance), from_nearer, weighted));
}

void ops::require_fraction(const char* operation, double fraction) {
    if (fraction >= 0 && fraction <= 1) return;
    throw UsageError(fmt::format("{}: q must be from 0 to 1, but is {}", operation, fraction));
}

NodePtr nth_of(NodePtr input, std::int64_t k, Direction direction) {
    const std::int64_t n = read_size(input);
    if (k < 0 || k >= n)
        throw UsageError(fmt::format("nth: position {} is out of range for a collection of size {}", k, n));
    return store(make_element(select_ranks(std::move(input), n, {&k, 1}, direction), 0));
}

NodePtr quantiles(const char* operation, NodePtr input, std::span<const double> fractions, Type result) {
    for (const double fraction : fractions) require_fraction(operation, fraction);
    const std::int64_t n = read_size(input);
    if (n == 0) throw UsageError(fmt::format("{} has no value for an empty collection", operation));
    if (fractions.empty())
        return store(make_fill(make_take(input, 0), graph::constant(std::array{Value{0, 0, result}})));
    const auto place_of = [n](double fraction) { return fraction * static_cast<double>(n - 1); };
    std::vector<std::int64_t> ranks;
    for (const double fraction : fractions) {
        ranks.insert(ranks.end(), {static_cast<std::int64_t>(place_of(fraction)),
                                   static_cast<std::int64_t>(std::ceil(place_of(fraction)))});
    }
    std::ranges::sort(ranks);
    const bool has_floats = ir::is_float(input->types[0]);
    const NodePtr found = RadixSelection({}, has_floats).run(std::move(input), n, ranks);
    // For each fraction: which two of those, and the bits of how far between them.
    std::vector<std::array<std::int64_t, 3>> recipes;
    for (const double fraction : fractions) {
        const double place = place_of(fraction);
        const auto number_of = [&](double rank) {
            return std::ranges::lower_bound(ranks, static_cast<std::int64_t>(rank)) - ranks.begin();
        };
        recipes.push_back({number_of(place), number_of(std::ceil(place)),
                           static_cast<std::int64_t>(ir::bits_as(result, place - std::floor(place)))});
    }
    return store(
        map_rows(nullptr, {array_beside<std::array<std::int64_t, 3>>(*found, recipes)}, 1, [&](RowView recipe) {
            return Row{interpolated(calc.convert(result, read_row(found, recipe[0])[0]),
                                    calc.convert(result, read_row(found, recipe[1])[0]),
                                    from_raw_bits(result, recipe[2]))};
        }));
}

} // namespace clcoll::detail
