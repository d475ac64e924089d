#include "primitives/primitives.hpp"

#include <clcoll/clcoll.hpp>

#include <memory>

namespace bench {

using namespace clcoll;

namespace {

using Word = std::uint32_t;

template <class T>
std::uint64_t digest_of_result(const CLArray<T>& array) {
    return digest_of(array.to_vector());
}

template <class T>
std::uint64_t digest_of_result(const std::pair<CLArray<T>, CLArray<T>>& both) {
    return digest_of_result(both.first) + 3 * digest_of_result(both.second);
}

template <class T>
    requires std::is_arithmetic_v<T>
std::uint64_t digest_of_result(T number) {
    return digest_of(std::vector{number});
}

/// `compute` assigns to its argument.
template <class Result, std::invocable<Result&> Compute>
Primitive giving(Compute compute) {
    const auto result = std::make_shared<Result>();
    return {[compute, result, context = Context::current()] {
                compute(*result);
                if constexpr (!std::is_arithmetic_v<Result>) context.finish();
            },
            [result] { return digest_of_result(std::exchange(*result, {})); }};
}

} // namespace

Primitives clcoll_primitives(const PrimitiveInputs& inputs) {
    using Words = CLArray<Word>;
    using Sides = std::pair<Words, Words>;
    const Words words(inputs.words);
    const Words sorted(inputs.sorted);
    const CLArray<std::uint8_t> bytes(inputs.bytes);
    const CLArray<float> fractions(inputs.fractions);
    const CLArray<float> odds(inputs.odds);
    const CLArray<float> other_odds(inputs.other_odds);
    const CLArray<double> wide(inputs.wide);
    const CLArray<double> wide_odds = cast<double>(odds);
    const auto is_odd = [](auto x) { return (x & 1U) != 0U; };
    return {
        {"map", giving<CLArray<float>>([=](auto& out) { out = odds * 2 + 1; })},
        {"map_u8", giving<CLArray<std::uint8_t>>(
                       [=](auto& out) { out = bytes.map([](auto x) { return cast<std::uint8_t>(upper_case(x)); }); })},
        {"dot", giving<float>([=](auto& out) { out = dot(odds, other_odds).get(); })},
        {"argmax", giving<std::int64_t>([=](auto& out) { out = fractions.argmax().get(); })},
        {"reduce_op",
         giving<Word>([=](auto& out) { out = words.reduce(0U, [](auto a, auto b) { return a ^ b; }).get(); })},
        {"scan", giving<Words>([=](auto& out) { out = words.inclusive_scan(); })},
        {"scan_f64", giving<CLArray<double>>([=](auto& out) { out = wide_odds.inclusive_scan(); })},
        {"scan_max", giving<CLArray<float>>(
                         [=](auto& out) { out = fractions.inclusive_scan([](auto a, auto b) { return max(a, b); }); })},
        {"compact", giving<Words>([=](auto& out) { out = words.filter(is_odd); })},
        {"unique", giving<Words>([=](auto& out) { out = sorted.unique(); })},
        {"partition", giving<Sides>([=](auto& out) { out = words.partition(is_odd); })},
        {"sort", giving<Words>([=](auto& out) { out = words.sort(); })},
        {"sort_f64", giving<CLArray<double>>([=](auto& out) { out = wide.sort(); })},
        {"sorted_groups", giving<Sides>([=](auto& out) {
             const auto [keys, totals] = zip(sorted >> group_shift, words).reduce_by_key();
             out = {keys, totals};
         })},
        {"search", giving<CLArray<std::int64_t>>([=](auto& out) { out = sorted.lower_bound(words >> sorted_shift); })},
        {"any_early",
         giving<int>([=](auto& out) { out = words.any([](auto x) { return is_rare(x); }).get() ? 1 : 0; })}};
}

} // namespace bench
