// Functions that break the rules which a parallel algorithm would like to rely on.

#include "machine.hpp"

#include <numeric>

namespace fuzz {
namespace {

/// Whole numbers, both zeros, and one NaN in about `rarity`.
Value<float> with_nans(const Value<Word>& a, Word rarity) {
    return a.map([rarity](auto x) {
        const auto number = select(x % 8U == 0U, element<float>(x) * 0.0F, element<float>(x));
        return select(link(x) / 64U % rarity == 0U, test::not_a_number, number);
    });
}

/// Compares a reduction, a scan or a segmented scan with the loop that it stands for.
template <class T, class Op>
void expect_serial_fold(Machine& m, const Value<T>& a, T init, const Op& op) {
    std::vector<T> totals = a.host;
    const Index cut = m.below(a.size() + 1);
    switch (m.below(3)) {
    case 0: return FUZZ_EXPECT(a.device.reduce(init, op), std::accumulate(a.host.begin(), a.host.end(), init, op));
    case 1:
        std::partial_sum(totals.begin(), totals.end(), totals.begin(), op);
        return FUZZ_EXPECT(a.device.inclusive_scan(op), totals);
    default:
        std::partial_sum(totals.begin(), totals.begin() + cut, totals.begin(), op);
        std::partial_sum(totals.begin() + cut, totals.end(), totals.begin() + cut, op);
        FUZZ_EXPECT(a.device.scan_segments(CLArray<Index>{0, cut, a.size()}, op), totals);
    }
}

} // namespace

std::vector<Step> awkward_steps() {
    return {
        {"sort with no strict order", words,
         [](Machine& m, const Value<Word>& a) {
             // From a true order with a few faults to no order at all.
             const auto less = [faults = m.word() >> m.below(32)](auto x, auto y) {
                 return (x < y) != (link(x ^ (y * 3U)) < faults);
             };
             const CLView<Word> shuffled =
                 m.flip() ? CLView(a.device.sort(less)) : a.device.gather(a.device.argsort(less));
             std::vector<Word> in_order = a.host;
             std::ranges::sort(in_order);
             m.put(shuffled.sort(), in_order);
         }},
        {"extremes among NaNs", words,
         [](Machine& m, const Value<Word>& source) {
             const Value<float> a = with_nans(source, 1U << m.below(16));
             const float init = element<float>(m.word());
             switch (m.below(3)) {
             case 0: return expect_serial_fold(m, a, init, [](auto s, auto x) { return max(s, -abs(x)); });
             case 1: return expect_serial_fold(m, a, init, [](auto s, auto x) { return s < x ? s : x; });
             default: expect_serial_fold(m, a, init, [](auto s, auto x) { return abs(s) < abs(x) ? x : s; });
             }
         }},
        {"operators that are not associative", words,
         [](Machine& m, const Value<Word>& a) {
             const Word init = m.word();
             if (m.flip()) return expect_serial_fold(m, a, init, [](auto s, auto x) { return s - x * x; });
             // This one is associative until its total passes the limit.
             expect_serial_fold(
                 m, a.map([](auto x) { return x % 4U; }), init % 4U,
                 [limit = m.word() >> m.below(32)](auto s, auto x) { return select(s + x > limit, x, s + x); });
         }},
        {"a long chain of integers", words,
         [](Machine& m, const Value<Word>& a) {
             // It starts from the positions, which are what a compiler tries to follow through a loop.
             Value<int> numbers{iota(static_cast<int>(a.size())),
                                tabulate(a.size(), [](Index i) { return static_cast<int>(i); })};
             const bool multiplies = m.flip();
             for (Index left = 20 + 40 * m.below(4); left > 0; --left) {
                 const auto step = [k = m.word(), multiplies](auto x) {
                     return cast<int>(multiplies ? cast<Word>(x) * (k | 1U) + 1U : cast<Word>(x) + k);
                 };
                 numbers = numbers.map(step);
             }
             m.put_bits(numbers.device, numbers.host);
         }},
    };
}

} // namespace fuzz
