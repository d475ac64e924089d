// Sources, views, and what a function may contain.

#include "machine.hpp"

#include <numeric>

namespace fuzz {
namespace {

template <class T>
std::vector<T> new_elements(Machine& m) {
    const Word first = m.word();
    const Word mask = m.flip() ? ~0U : 0x700007U; // Few values, for ties.
    return tabulate(m.length, [&](Index i) { return element<T>(test::scrambled(first + i) & mask); });
}

/// Keeps none, all, or some eighths.
auto random_test(Machine& m) {
    return [eighths = static_cast<Word>(m.below(9))](auto x) { return (link(x) >> 29U) < eighths; };
}

template <class T>
std::vector<T> numpy_slice(const std::vector<T>& host, Index from, Index to, Index step) {
    const Index n = std::ssize(host);
    const auto place = [&](Index i) { return std::clamp<Index>(i < 0 ? i + n : i, step < 0 ? -1 : 0, n - (step < 0)); };
    std::vector<T> kept;
    for (Index i = place(from); step > 0 ? i < place(to) : i > place(to); i += step) kept.push_back(host[i]);
    return kept;
}

} // namespace

std::vector<Step> lazy_steps() {
    return {
        {"upload", any_type,
         []<class T>(Machine& m, const Value<T>&) {
             const std::vector<T> host = new_elements<T>(m);
             m.put(CLArray<T>(host), host);
         }},
        {"borrow", any_type,
         []<class T>(Machine& m, const Value<T>&) {
             const auto host = std::make_shared<const std::vector<T>>(new_elements<T>(m));
             m.host_memory.push_back(host);
             const Index skipped = std::min(m.below(4), m.length); // For every alignment.
             m.put(borrow(std::span(*host).subspan(skipped)), std::vector(host->begin() + skipped, host->end()));
         }},
        {"iota", words,
         [](Machine& m, const Value<Word>&) {
             const Index from = m.below(100) - 50;
             const Index step = (m.below(3) + 1) * (m.flip() ? 1 : -1);
             m.put_bits(iota(from, from + m.length * step, step),
                        tabulate(m.length, [&](Index i) { return from + i * step; }));
         }},
        {"repeat", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             if (a.size() > 0)
                 m.put(repeat(a.device[a.size() / 2], m.length), std::vector(m.length, a.host[a.size() / 2]));
         }},
        {"random", words,
         [](Machine& m, const Value<Word>&) {
             const Word seed = m.word();
             m.put_bits(random_uniform<float>(m.length, seed) * 0x1p24F,
                        tabulate(m.length, [&](Index i) { return uniform_at<float>(seed, i) * 0x1p24F; }));
         }},
        {"convert", words,
         [](Machine& m, const Value<Word>& a) {
             switch (m.below(4)) {
             case 0: return m.put(a.map(element<std::int8_t>));
             case 1: return m.put(a.map(element<std::uint64_t>));
             case 2: return m.put(a.map(element<float>));
             default: return m.put(a.map(element<Record>));
             }
         }},
        {"map", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             m.put(a.map([k = m.word()](auto x) { return element<T>(bits(x) * (k | 1U) + k); }));
         }},
        {"branches", words,
         [](Machine& m, const Value<Word>& a) {
             m.put(a.map([k = m.word()](auto x) -> decltype(x) {
                 if (x % 5U == 0U || x > k) return x ^ k;
                 return (x & 7U) != 0U ? k / (x & 7U) : x >> (k % 32U);
             }));
         }},
        {"function", words,
         [](Machine& m, const Value<Word>& a) {
             const CLFunction<Word(Word)> f = [k = m.word()](auto x) { return max(x, k) - min(x, k) / 3U; };
             const CLFunction<Word(Word)> twice = f.and_then(f);
             m.put(twice(a.device), mapped(a.host, [&](Word x) -> Word { return twice(x); }));
         }},
        {"filter", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             const auto keep = random_test(m);
             m.put(a.device.filter(keep), filtered(a.host, keep));
         }},
        {"mask", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             const auto keep = random_test(m);
             const CLFilteredArray<T> masked = a.device.filter(keep);
             m.put(m.flip() ? CLView<T>(masked) : CLView<T>(masked.compact()), filtered(a.host, keep));
         }},
        {"adaptors", words,
         [](Machine& m, const Value<Word>& a) {
             const auto keep = random_test(m);
             m.put(a.device | (views::filter(keep) | views::transform(link) | views::stride(2)),
                   numpy_slice(mapped(filtered(a.host, keep), link), 0, a.size(), 2));
         }},
        {"eval", any_type, []<class T>(Machine& m, const Value<T>& a) { m.put(a.device.eval(), a.host); }},
        {"zip", words_and_records,
         []<class T>(Machine& m, const Value<T>& whole) {
             const auto b = m.other<T>().take(whole.size());
             const auto a = whole.take(b.size());
             const auto f = [](auto x, auto y) { return element<T>(bits(x) * 31U - bits(y)); };
             m.put(zip(a.device, b.device).map(f),
                   tabulate(a.size(), [&](Index i) { return f(a.host[i], b.host[i]); }));
         }},
        {"expression", numbers,
         []<class T>(Machine& m, const Value<T>& whole) {
             const auto b = m.other<T>().take(whole.size());
             const auto a = whole.take(b.size());
             const auto f = [](const auto& x, const auto& y) { return select(x < y, x * y, x - y) + x; };
             m.put_bits(f(a.device, b.device), tabulate(a.size(), [&](Index i) { return f(a.host[i], b.host[i]); }));
         }},
        {"zip_with_index", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             const auto f = [](auto x, auto i) { return element<T>(bits(x) + cast<Word>(i) * 77U); };
             m.put(a.device.zip_with_index().map(f), tabulate(a.size(), [&](Index i) { return f(a.host[i], i); }));
         }},
        {"field", Types<Record>{},
         [](Machine& m, const Value<Record>& a) {
             m.put_bits(a.device.field(&Record::flag), mapped(a.host, [](Record x) { return Word{x.flag}; }));
         }},
        {"slice", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             const Index step = (m.below(3) + 1) * (m.flip() ? 1 : -1);
             const Index near = m.below(a.size() / 4 + 3) - (m.flip() ? a.size() : 0);
             const Index far = a.size() + 1 - m.below(a.size() / 4 + 3) - (m.flip() ? a.size() : 0);
             const auto [from, to] = step > 0 ? std::pair(near, far) : std::pair(far, near);
             m.put(a.device.slice(from, to, step), numpy_slice(a.host, from, to, step));
         }},
        {"take and drop", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             const Index dropped = m.below(20);
             const Index taken = a.size() + 3 - m.below(a.size() / 4 + 4);
             m.put(a.device.drop(dropped).take(taken), numpy_slice(a.host, dropped, dropped + taken, 1));
         }},
        {"reverse", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             m.put(a.device.reverse(), std::vector(a.host.rbegin(), a.host.rend()));
         }},
        {"concat", any_type,
         []<class T>(Machine& m, Value<T> a) {
             const auto b = m.other<T>();
             a.host.insert(a.host.end(), b.host.begin(), b.host.end());
             m.put(concat(a.device, b.device), a.host);
         }},
        {"gather", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             if (a.size() == 0) return;
             const auto places = m.other<Word>().map([n = static_cast<Word>(a.size())](auto x) { return x % n; });
             m.put(a.device.gather(places.device), mapped(places.host, [&](Word i) { return a.host[i]; }));
         }},
        {"guarded lookup", words_and_records,
         []<class T>(Machine& m, const Value<T>& table) {
             const auto keys = m.other<Word>();
             const auto look_up = [&](const auto& elements) {
                 return [&, n = table.size()](auto x) { return (x & 0xfffU) < n ? bits(elements[x & 0xfffU]) : x; };
             };
             m.put(keys.device.map(look_up(table.device)), mapped(keys.host, look_up(table.host)));
         }},
        {"captured scalars", words,
         [](Machine& m, const Value<Word>& a) {
             const auto b = m.other<Word>();
             const CLScalar<Word> total = cast<Word>(b.device.sum() + b.device.count());
             const Word expected = std::accumulate(b.host.begin(), b.host.end(), static_cast<Word>(b.size()));
             m.put(a.device.map([&](auto x) { return x ^ total; }),
                   mapped(a.host, [&](Word x) { return x ^ expected; }));
         }},
        {"loop", words,
         [](Machine& m, const Value<Word>& a) {
             const auto table = m.other<Word>().take(9);
             const auto on_device = [&](auto x) {
                 return loop(table.device).filter([&](auto y) { return y < x; }).fold(x, chain);
             };
             m.put(a.device.map(on_device), mapped(a.host, [&](Word x) {
                       const auto lower = filtered(table.host, [&](Word y) { return y < x; });
                       return std::accumulate(lower.begin(), lower.end(), x, chain);
                   }));
         }},
        {"while_loop", words,
         [](Machine& m, const Value<Word>& a) {
             const auto is_large = [](auto x) { return x > 1000U; };
             const auto shrink = [](auto x) { return x / 3U + x % 7U; };
             m.put(a.device.map([&](auto x) { return while_loop(x, is_large, shrink); }), mapped(a.host, [&](Word x) {
                       while (is_large(x)) x = shrink(x);
                       return x;
                   }));
         }},
        {"another context", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             m.put(a.device.to(test::new_context()).to(Context::current()), a.host);
         }},
    };
}

} // namespace fuzz
