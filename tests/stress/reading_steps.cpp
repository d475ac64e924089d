// Reads, between the writes. None changes a slot.

#include "machine.hpp"

#include <numeric>

namespace fuzz {

std::vector<Step> reading_steps() {
    return {
        {"to_vector", any_type, []<class T>(Machine&, const Value<T>& a) { FUZZ_EXPECT(a.device, a.host); }},
        {"copy_to", Types<std::int8_t, Record>{},
         []<class T>(Machine&, const Value<T>& a) {
             const T guard = element<T>(0x12345678U);
             std::vector<T> room(a.size() + 2, guard);
             std::vector<T> expected = room;
             a.device.copy_to(std::span(room).subspan(1));
             std::ranges::copy(a.host, expected.begin() + 1);
             FUZZ_EXPECT(room, expected);
         }},
        {"an element", words_and_records,
         []<class T>(Machine& m, const Value<T>& a) {
             if (a.size() == 0) return;
             const Index i = m.below(a.size());
             FUZZ_EXPECT(a.device[i], a.host[i]);
             FUZZ_EXPECT(a.device[a.device.count() - 1], a.host.back());
         }},
        {"sum", numbers,
         []<class T>(Machine&, const Value<T>& a) {
             using Sum = decltype(a.device.sum().get());
             FUZZ_EXPECT(a.device.sum(), std::accumulate(a.host.begin(), a.host.end(), Sum{}));
         }},
        {"product and dot", words,
         [](Machine&, const Value<Word>& a) {
             std::uint64_t product = 1;
             std::uint64_t squares = 0;
             for (const std::uint64_t x : a.host) {
                 product *= x | 1U;
                 squares += x * x;
             }
             FUZZ_EXPECT((a.device | 1U).product(), product);
             FUZZ_EXPECT(dot(a.device, a.device), squares);
         }},
        {"mean and variance", Types<std::int8_t>{},
         [](Machine&, const Value<std::int8_t>& a) {
             if (a.size() == 0) return;
             const auto n = static_cast<double>(a.size());
             const double mean = std::accumulate(a.host.begin(), a.host.end(), 0.0) / n;
             double variance = 0;
             for (const std::int8_t x : a.host) variance += (x - mean) * (x - mean) / n;
             if (!test::is_close(a.device.mean(), mean, 1e-12) || !test::is_close(a.device.variance(), variance, 1e-9))
                 throw Mismatch("the mean or the variance");
         }},
        {"extremes", any_type,
         []<class T>(Machine& m, const Value<T>& a) {
             if (a.size() == 0)
                 return expect_none("min", test::difference_from_error<UsageError>("", [&] { a.device.min().get(); }));
             const auto least = std::min_element(a.host.begin(), a.host.end());
             const auto greatest = std::max_element(a.host.begin(), a.host.end());
             if (m.flip()) return FUZZ_EXPECT(a.device.minmax(), std::pair(*least, *greatest));
             FUZZ_EXPECT(a.device.argmax(), greatest - a.host.begin());
         }},
        {"reduce", words,
         [](Machine& m, const Value<Word>& source) {
             const auto a = source.map(link);
             const Word init = m.word();
             FUZZ_EXPECT(a.device.reduce(init, chain), std::accumulate(a.host.begin(), a.host.end(), init, chain));
         }},
        {"count and all", words,
         [](Machine& m, const Value<Word>& a) {
             const auto is_large = [limit = m.word() >> m.below(32)](auto x) { return x > limit; };
             FUZZ_EXPECT(a.device.count(is_large), std::ranges::count_if(a.host, is_large));
             FUZZ_EXPECT(a.device.all(is_large), std::ranges::all_of(a.host, is_large));
         }},
        {"equal", words,
         [](Machine& m, const Value<Word>& a) {
             const auto b = m.other<Word>();
             FUZZ_EXPECT(clcoll::equal(a.device, b.device), a.host == b.host);
         }},
        {"a bad index", words,
         [](Machine& m, const Value<Word>& a) {
             const CLView<Word> places = concat(a.device % 2U, repeat(2U, 1));
             const CLArray<Word> failed = CLArray<Word>{5, 6}.gather(places);
             const std::array<std::function<void()>, 4> reads{[&] { failed.to_vector(); }, [&] { failed.sum().get(); },
                                                              [&] { failed.sort().to_vector(); },
                                                              [&] { (failed + 1U).inclusive_scan().to_vector(); }};
             expect_none("a bad index", test::difference_from_error<EvaluationError>("index 2", reads[m.below(4)]));
         }},
        {"host algorithms", Types<std::int8_t, Record>{},
         []<class T>(Machine& m, const Value<T>& a) {
             if (a.size() == 0 || test::is_simulated()) return;
             const auto f = [](auto x) { return element<T>(link(x)); };
             const auto keep = [](auto x) { return bits(x) % 3U == 0U; };
             std::vector<T> v = tabulate(device_threshold + m.below(99), [&](Index i) { return a.host[i % a.size()]; });
             std::vector<T> expected = mapped(v, f);
             const ScopedContext use(m.flip() ? strict_context() : Context::current());
             clcoll::transform(v, v, f);
             if (m.flip()) {
                 expected = filtered(expected, keep);
                 v.erase(clcoll::copy_if(v.begin(), v.end(), v.begin(), keep), v.end());
             }
             FUZZ_EXPECT(v, expected);
         }},
    };
}

} // namespace fuzz
