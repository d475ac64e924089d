#include "primitives/primitives.hpp"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

template <class Out, class In, class F>
std::uint64_t digest_of_each(const std::vector<In>& in, const F& f) {
    std::vector<Out> out(in.size());
    for_each_index(in.size(), [&](std::uint32_t i) { out[i] = static_cast<Out>(f(in[i])); });
    return digest_of(out);
}

template <class Out, class In, class Op>
std::uint64_t digest_of_scan(const std::vector<In>& in, const Op& op) {
    std::vector<Out> out(in.begin(), in.end());
    std::inclusive_scan(out.begin(), out.end(), out.begin(), op);
    return digest_of(out);
}

template <class T>
std::uint64_t digest_in_order(std::vector<T> elements) {
    std::ranges::sort(elements);
    return digest_of(elements);
}

std::uint64_t digest_with_low_bit(Words words, Word bit) {
    std::erase_if(words, [bit](Word x) { return (x & 1U) != bit; });
    return digest_of(words);
}

std::uint64_t digest_of_groups(const PrimitiveInputs& in) {
    Words keys;
    Words totals;
    for (std::size_t i = 0; i < in.sorted.size(); ++i) {
        if (keys.empty() || keys.back() != in.sorted[i] >> group_shift) {
            keys.push_back(in.sorted[i] >> group_shift);
            totals.push_back(0);
        }
        totals.back() += in.words[i];
    }
    return digest_of(keys) + 3 * digest_of(totals);
}

} // namespace

std::map<std::string, std::function<std::uint64_t()>> expected_digests(const PrimitiveInputs& in) {
    const auto one = [](auto number) { return digest_of(std::vector{number}); };
    const auto place_of = [&](Word x) {
        return std::ranges::lower_bound(in.sorted, x >> sorted_shift) - in.sorted.begin();
    };
    return {
        {"map", [&] { return digest_of_each<float>(in.odds, [](float x) { return x * 2 + 1; }); }},
        {"map_u8", [&] { return digest_of_each<std::uint8_t>(in.bytes, upper_case<std::uint8_t>); }},
        {"dot",
         [&, one] { return one(std::inner_product(in.odds.begin(), in.odds.end(), in.other_odds.begin(), 0.0F)); }},
        {"argmax", [&, one] { return one(std::ranges::max_element(in.fractions) - in.fractions.begin()); }},
        {"reduce_op", [&, one] { return one(std::reduce(in.words.begin(), in.words.end(), 0U, std::bit_xor<>())); }},
        {"scan", [&] { return digest_of_scan<Word>(in.words, std::plus<>()); }},
        {"scan_f64", [&] { return digest_of_scan<double>(in.odds, std::plus<>()); }},
        {"scan_max", [&] { return digest_of_scan<float>(in.fractions, std::ranges::max); }},
        {"compact", [&] { return digest_with_low_bit(in.words, 1); }},
        {"unique",
         [&] {
             Words distinct;
             std::ranges::unique_copy(in.sorted, std::back_inserter(distinct));
             return digest_of(distinct);
         }},
        {"partition", [&] { return digest_with_low_bit(in.words, 1) + 3 * digest_with_low_bit(in.words, 0); }},
        {"sort", [&] { return digest_in_order(in.words); }},
        {"sort_f64", [&] { return digest_in_order(in.wide); }},
        {"sorted_groups", [&] { return digest_of_groups(in); }},
        {"search", [&, place_of] { return digest_of_each<std::int64_t>(in.words, place_of); }},
        {"any_early", [&, one] { return one(std::ranges::any_of(in.words, is_rare<Word>) ? 1 : 0); }}};
}

} // namespace bench
