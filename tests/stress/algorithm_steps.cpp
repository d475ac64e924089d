// Scans, sorts, selections, groups and segments.

#include "machine.hpp"

#include <map>
#include <numeric>

namespace fuzz {
namespace {

constexpr auto low_key = [](auto x) { return bits(x) & 0x300fU; };
constexpr auto has_lower_key = [](auto x, auto y) { return low_key(x) < low_key(y); };

/// Some are equal, and they need not reach either end.
std::vector<int> random_offsets(Machine& m, Index n) {
    const Index count = m.below(m.flip() ? 5 : n + 2) + 1;
    return sorted(tabulate(count, [&](Index) { return static_cast<int>(m.below(n + 1)); }));
}

/// Positions below `n`, which is positive: all over, or crowded.
Value<Word> random_places(Machine& m, Index n) {
    const Word range = static_cast<Word>(m.flip() ? n : std::min<Index>(n, m.below(40) + 1));
    return m.other<Word>().map([range](auto x) { return link(x) / 7U % range; });
}

} // namespace

std::vector<Step> algorithm_steps() {
    return {
        {"inclusive_scan", numbers,
         []<class T>(Machine& m, const Value<T>& a) {
             std::vector<decltype(T{} + T{})> sums(a.host.begin(), a.host.end());
             std::partial_sum(sums.begin(), sums.end(), sums.begin());
             m.put_bits(a.device.inclusive_scan(), sums);
         }},
        {"exclusive_scan", words,
         [](Machine& m, const Value<Word>& source) {
             auto a = source.map(link);
             const Word init = m.word();
             std::exclusive_scan(a.host.begin(), a.host.end(), a.host.begin(), init, chain);
             m.put(a.device.exclusive_scan(init, chain), a.host);
         }},
        {"sort", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             if constexpr (!std::same_as<T, Record>) {
                 if (m.flip()) return m.put(a.device.sort(std::greater<>{}), sorted(a.host, std::greater<>{}));
             }
             m.put(a.device.sort(), sorted(a.host));
         }},
        {"sort with less", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             m.put(a.device.sort(has_lower_key), sorted(a.host, has_lower_key));
         }},
        {"sort_by", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             m.put(a.device.sort_by(low_key), sorted(a.host, has_lower_key));
         }},
        {"argsort", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             m.put_bits(a.device.argsort(), sorted(tabulate(a.size(), [](Index i) { return i; }),
                                                   [&](Index i, Index j) { return a.host[i] < a.host[j]; }));
         }},
        {"top_k", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             const Index k = m.below(m.flip() ? 40 : a.size() + 3);
             std::vector<T> largest = sorted(a.host, [](T x, T y) { return has_lower_key(y, x); });
             largest.resize(std::min(k, a.size()));
             m.put(a.device.top_k(k, has_lower_key), largest);
         }},
        {"bounds", Types<float, Record>{},
         []<class T>(Machine& m, const Value<T>& a) {
             const auto needles = m.other<T>();
             const std::vector<T> table = sorted(a.host);
             const bool is_lower = m.flip();
             m.put_bits(is_lower ? a.device.sort().lower_bound(needles.device)
                                 : a.device.sort().upper_bound(needles.device),
                        mapped(needles.host, [&](T x) {
                            const auto [lower, upper] = std::equal_range(table.begin(), table.end(), x);
                            return (is_lower ? lower : upper) - table.begin();
                        }));
         }},
        {"unique", numbers,
         []<class T>(Machine& m, Value<T> a) {
             a.host.erase(std::unique(a.host.begin(), a.host.end()), a.host.end());
             m.put(a.device.unique(), a.host);
         }},
        {"partition", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             const auto passes = [limit = m.word()](auto x) { return link(x) < limit; };
             const auto [passed, failed] = a.device.partition(passes);
             if (m.flip()) return m.put(passed, filtered(a.host, passes));
             m.put(failed, filtered(a.host, std::not_fn(passes)));
         }},
        {"flat_map", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             const auto count = [](auto x) { return link(x) >> 22U == 0U ? 300U : bits(x) % 3U; };
             const auto make = [](auto x, auto j) { return element<T>(bits(x) + cast<Word>(j)); };
             const auto few = a.take(longest / 64);
             std::vector<T> all;
             for (const T x : few.host) {
                 for (Index j = 0; j < count(x); ++j) all.push_back(make(x, j));
             }
             m.put(few.device.flat_map(count, make), all);
         }},
        {"reduce_by_key", words,
         [](Machine& m, const Value<Word>& a) {
             const bool adds = m.flip();
             const Word keys = 1U << m.below(12);
             const auto pairs = a.map([keys](auto x) { return std::pair(cast<int>(x % keys) - 3, link(x)); });
             std::map<int, Word> totals;
             for (const auto& [key, x] : pairs.host) {
                 const auto [at, is_new] = totals.emplace(key, x);
                 if (!is_new) at->second = adds ? at->second + x : chain(at->second, x);
             }
             const auto join = [](auto pair) { return cast<Word>(pair.first) * 99U + pair.second; };
             m.put((adds ? pairs.device.reduce_by_key() : pairs.device.reduce_by_key(chain)).map(join),
                   mapped(std::vector<std::pair<int, Word>>(totals.begin(), totals.end()), join));
         }},
        {"histogram", words,
         [](Machine& m, const Value<Word>& a) {
             const auto bins = static_cast<Word>(m.below(Index{1} << m.below(17)) + 1);
             std::vector<Index> counts(bins);
             for (const Word x : a.host) ++counts[x % bins];
             m.put_bits((a.device % bins).histogram(bins), counts);
         }},
        {"reduce_segments", words,
         [](Machine& m, const Value<Word>& source) {
             const auto a = source.map(link);
             const Word init = m.word();
             const std::vector<int> at = random_offsets(m, a.size());
             m.put(a.device.reduce_segments(CLArray<int>(at), init, chain), tabulate(std::ssize(at) - 1, [&](Index s) {
                       return std::accumulate(a.host.begin() + at[s], a.host.begin() + at[s + 1], init, chain);
                   }));
         }},
        {"scan_segments", Types<Word, float>{},
         []<class T>(Machine& m, Value<T> a) {
             const std::vector<int> at = random_offsets(m, a.size());
             for (std::size_t s = 0; s + 1 < at.size(); ++s)
                 std::partial_sum(a.host.begin() + at[s], a.host.begin() + at[s + 1], a.host.begin() + at[s]);
             m.put_bits(a.device.scan_segments(CLArray<int>(at)), a.host);
         }},
        {"scatter", any_type,
         []<class T>(Machine& m, Value<T> a) {
             if (a.size() == 0) return;
             const auto places = random_places(m, a.size());
             const auto values = m.other<T>().take(places.size());
             for (Index k = 0; k < values.size(); ++k) a.host[places.host[k]] = values.host[k];
             m.put(a.device.scatter(places.take(values.size()).device, values.device), a.host);
         }},
        {"scatter with op", words,
         [](Machine& m, Value<Word> a) {
             if (a.size() == 0) return;
             const bool adds = m.flip();
             const auto places = random_places(m, a.size());
             const auto values = places.map(link);
             for (Index k = 0; k < values.size(); ++k) {
                 Word& x = a.host[places.host[k]];
                 x = adds ? x + values.host[k] : chain(x, values.host[k]);
             }
             m.put(adds ? a.device.scatter(places.device, values.device, std::plus<>{})
                        : a.device.scatter(places.device, values.device, chain),
                   a.host);
         }},
    };
}

} // namespace fuzz
