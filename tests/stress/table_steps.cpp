// Joins, aggregates, order statistics, merges, runs and windows.

#include "machine.hpp"

#include <clcoll/interop/arrow.hpp>

#include <map>
#include <numeric>
#include <set>

namespace fuzz {
namespace {

using Keyed = std::pair<std::uint64_t, Word>;

/// Gives few keys or many, which are dense, regular or scattered.
auto random_keying(Machine& m) {
    const Word count = 1U << m.below(20);
    const std::uint64_t factor =
        std::array<std::uint64_t, 3>{1, std::uint64_t{1} << 32U, 0x9e3779b97f4a7c15}[m.below(3)];
    return [count, factor](auto x) { return std::pair(cast<std::uint64_t>(link(x) / 7U % count) * factor, link(x)); };
}

constexpr auto row_bits = [](auto row) {
    return std::apply(
        [](auto... field) {
            auto word = (bits(field) ^ ...);
            return ((word = word * 31U + bits(field)), ...);
        },
        row);
};

template <class Collection, class Row>
void put_rows(Machine& m, const Collection& device, const std::vector<Row>& host) {
    m.put(device.map(row_bits), mapped(host, row_bits));
}

void join_step(Machine& m, const Value<Word>& source) {
    const auto keyed = random_keying(m);
    const auto a = source.take(longest / 16).map(keyed);
    const auto b = m.other<Word>().take(m.below(200)).map(keyed);
    const bool keeps_all = m.flip();
    const std::multimap<std::uint64_t, Word> others(b.host.begin(), b.host.end());
    std::vector<std::tuple<std::uint64_t, Word, Word>> rows;
    for (const auto& [key, x] : a.host) {
        const auto [first, last] = others.equal_range(key);
        if (keeps_all && first == last) rows.emplace_back(key, x, 5);
        for (auto match = first; match != last; ++match) rows.emplace_back(key, x, match->second);
    }
    put_rows(m, keeps_all ? left_join(a.device, b.device, 5U) : join(a.device, b.device), rows);
}

void aggregate_step(Machine& m, const Value<Word>& source) {
    const auto a = source.map(random_keying(m));
    const auto value = [](auto /*key*/, auto x) { return element<float>(x); };
    std::map<std::uint64_t, std::vector<float>> groups;
    for (const auto& [key, x] : a.host) groups[key].push_back(value(key, x));
    std::vector<std::tuple<std::uint64_t, Index, float, float>> rows;
    const bool sorts = m.flip();
    for (const auto& [key, all] : groups) {
        const Index count = sorts ? std::ssize(std::set(all.begin(), all.end())) : std::ssize(all);
        rows.emplace_back(key, count, std::reduce(all.begin(), all.end()), std::ranges::min(all));
    }
    const auto by_key = a.device.group_by([](auto key, auto /*x*/) { return key; });
    put_rows(m,
             sorts ? by_key.aggregate(agg::count_distinct(value), agg::sum(value), agg::min(value))
                   : by_key.aggregate(agg::count(), agg::sum(value), agg::min(value)),
             rows);
}

void merge_step(Machine& m, const Value<Word>& source) {
    const auto narrowed = [count = 1U << m.below(20)](auto x) { return x % count; };
    const auto a = source.map(narrowed);
    const auto b = m.other<Word>().map(narrowed);
    const CLArray<Word> left = a.device.sort();
    const CLArray<Word> right = b.device.sort();
    const std::vector<Word> x = sorted(a.host);
    const std::vector<Word> y = sorted(b.host);
    FUZZ_EXPECT(includes(left, right), std::ranges::includes(x, y));
    std::vector<Word> all;
    const auto put = [&](const CLArray<Word>& device, const auto& algorithm) {
        algorithm(x, y, std::back_inserter(all));
        m.put(device, all);
    };
    switch (m.below(5)) {
    case 0: return put(merge(left, right), std::ranges::merge);
    case 1: return put(set_union(left, right), std::ranges::set_union);
    case 2: return put(set_intersection(left, right), std::ranges::set_intersection);
    case 3: return put(set_difference(left, right), std::ranges::set_difference);
    default: return put(set_symmetric_difference(left, right), std::ranges::set_symmetric_difference);
    }
}

void runs_step(Machine& m, const Value<Word>& source) {
    const auto a = source.map([rarity = 1U << m.below(10)](auto x) {
        return std::pair(cast<std::uint64_t>(link(x) / 7U % rarity == 0U), link(x));
    });
    std::vector<Keyed> totals;
    std::vector<std::pair<std::uint64_t, Index>> lengths;
    std::vector<Word> running;
    for (const auto& [key, x] : a.host) {
        if (totals.empty() || totals.back().first != key) {
            totals.emplace_back(key, x);
            lengths.emplace_back(key, 1);
        } else {
            totals.back().second = chain(totals.back().second, x);
            ++lengths.back().second;
        }
        running.push_back(totals.back().second);
    }
    switch (m.below(3)) {
    case 0: return put_rows(m, a.device.reduce_runs(chain), totals);
    case 1: return put_rows(m, get<0>(a.device).run_lengths(), lengths);
    default: return m.put(a.device.scan_runs(chain), running);
    }
}

} // namespace

std::vector<Step> table_steps() {
    return {
        {"join", words, join_step},
        {"aggregate", words, aggregate_step},
        {"merges", words, merge_step},
        {"runs", words, runs_step},
        {"is_in", Types<std::uint64_t, Record>{},
         []<class T>(Machine& m, const Value<T>& a) {
             const auto b = m.other<T>();
             const std::set<T> all(b.host.begin(), b.host.end());
             m.put_bits(a.device.is_in(b.device), mapped(a.host, [&](T x) { return all.contains(x); }));
         }},
        {"distinct", Types<std::int8_t, Word, Record>{},
         []<class T>(Machine& m, const Value<T>& a) {
             const std::set<T> all(a.host.begin(), a.host.end());
             m.put(a.device.distinct(), std::vector(all.begin(), all.end()));
         }},
        {"order statistics", Types<std::int8_t, float>{},
         []<class T>(Machine& m, const Value<T>& a) {
             FUZZ_EXPECT(a.device.is_sorted(), std::ranges::is_sorted(a.host));
             if (a.size() == 0) return;
             const std::vector<T> all = sorted(a.host);
             const Index k = m.below(a.size());
             FUZZ_EXPECT(a.device.nth(k), all[k]);
             FUZZ_EXPECT(cast<double>(a.device.median()), (all[(a.size() - 1) / 2] + all[a.size() / 2]) / 2.0);
         }},
        {"find", words,
         [](Machine& m, const Value<Word>& a) {
             const auto passes = [limit = m.word() >> m.below(20)](auto x) { return link(x) < limit; };
             FUZZ_EXPECT(a.device.find(passes), Index{std::ranges::find_if(a.host, passes) - a.host.begin()});
         }},
        {"rolling", words,
         [](Machine& m, const Value<Word>& source) {
             const auto a = source.take(longest / 16).map(link);
             const Index window = m.below(m.flip() ? 5 : 300) + 1;
             m.put(a.device.rolling(window, chain), tabulate(std::max<Index>(a.size() - window + 1, 0), [&](Index i) {
                       return std::accumulate(a.host.begin() + i + 1, a.host.begin() + i + window, a.host[i], chain);
                   }));
         }},
        {"adjacent_difference", words,
         [](Machine& m, Value<Word> a) {
             std::adjacent_difference(a.host.begin(), a.host.end(), a.host.begin());
             m.put(a.device.adjacent_difference(), a.host);
         }},
        {"histogram over edges", words,
         [](Machine& m, const Value<Word>& a) {
             const std::vector<Word> edges = sorted(tabulate(m.below(50) + 2, [&](Index) { return m.word(); }));
             std::vector<Index> counts(edges.size() - 1);
             for (const Word x : a.host) {
                 if (x >= edges.front() && x <= edges.back())
                     ++counts[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
             }
             m.put_bits(a.device.histogram(edges), counts);
         }},
        {"shuffle", words,
         [](Machine& m, const Value<Word>& a) { m.put(a.device.shuffle(m.word()).sort(), sorted(a.host)); }},
        {"through Arrow", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             ArrowArrayStream stream{};
             const std::unique_ptr<ArrowArrayStream, void (*)(ArrowArrayStream*)> releases(
                 &stream, [](ArrowArrayStream* s) { s->release != nullptr ? s->release(s) : void(); });
             to_arrow(a.device, stream);
             m.put(from_arrow<T>(stream), a.host);
         }},
    };
}

} // namespace fuzz
