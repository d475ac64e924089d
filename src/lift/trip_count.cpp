#include "lift/trip_count.hpp"

#include "ir/division.hpp"
#include "lift/terms/sums.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace clcoll::detail::lifting {
namespace {

/// The value `start + step * counter`.
struct Line {
    Term start;
    std::uint64_t step = 0;
};

std::optional<Line> line_of(Term term, Term counter) {
    Sum sum(term);
    std::uint64_t step = 0;
    const auto moving = std::ranges::find(sum.parts, convert(term->type, counter), &Sum::Part::term);
    if (moving != sum.parts.end()) {
        step = moving->factor;
        sum.parts.erase(moving);
    }
    const Term start = sum.total();
    return start->scope != counter->scope ? std::optional(Line{start, step}) : std::nullopt;
}

/// It has 64 bits wherever the line may never meet zero, and is then all ones.
Term steps_until_zero(const Line& line) {
    const auto twos = static_cast<std::uint64_t>(std::countr_zero(line.step));
    const Term distance = -line.start;
    const Term steps =
        ((distance >> twos) * distance.like(ir::inverse_of_odd(line.step >> twos))) & ones(distance.width() - twos);
    if (twos == 0) return steps;
    const Term wide = convert(Type::u64, steps);
    return choose(is_zero(distance & ones(twos)), wide, wide.like(~0ULL));
}

/// The first value of the counter for which `condition` is false, or null if that is not known.
Term steps_while(Term condition, Term counter) {
    const bool is_denied = condition.is(Op::logical_not);
    const Term test = is_denied ? condition[0] : condition;
    if (!is_comparison(test->op) || !ir::is_integer(test[0]->type)) return {};
    const std::optional<Line> low = line_of(test[is_denied ? 1 : 0], counter);
    const std::optional<Line> high = line_of(test[is_denied ? 0 : 1], counter);
    if (!low || !high) return {};
    const Line gap{high->start - low->start, (high->step - low->step) & all_ones(test[0]->type)};
    if (is_denied && test.is(Op::equal) && gap.step != 0) return steps_until_zero(gap);
    // A longer step could pass the limit by wrapping around.
    const bool closes_by_ones = gap.step == all_ones(test[0]->type) && (low->step == 0 || high->step == 0);
    if (!test.is(is_denied ? Op::less_equal : Op::less) || !closes_by_ones) return {};
    return choose(less(low->start, high->start, test->sign), gap.start, gap.start.like(0));
}

} // namespace

void find_trip_count(LoopTerms& loop, Term counter) {
    constexpr std::size_t most_conditions = 64;
    bool fits_32_bits = false;
    std::vector<Term> conditions{loop.goes_on};
    for (std::size_t k = 0; k < std::min(conditions.size(), most_conditions); ++k) {
        const Term condition = conditions[k];
        if (condition.is(Op::bit_and)) conditions.insert(conditions.end(), {condition[0], condition[1]});
        const Term steps = steps_while(condition, counter);
        if (!steps) continue;
        fits_32_bits = fits_32_bits || steps.size() <= 4;
        const Term wide = convert(Type::u64, steps);
        loop.trips = loop.trips ? binary(Op::min, loop.trips, wide) : wide;
        loop.counted_conditions.push_back(condition);
    }
    if (fits_32_bits) loop.trips = convert(Type::u32, loop.trips);
}

} // namespace clcoll::detail::lifting
