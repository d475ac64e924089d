// Functions with typed parameters, which the device reads or the host runs, and the drop-ins that take them.

#include "machine.hpp"

#include <numeric>

namespace fuzz {
namespace {

/// If `calls` is set, the function has a side effect for one element in about `rarity`, and the host must then run it.
auto random_function(Machine& m, int& calls) {
    return [factor = m.word() | 1U, rarity = 1U << m.below(20), calls = m.flip() ? &calls : nullptr](Word x) {
        if (calls != nullptr && x * factor / 8 % rarity == 0) ++*calls;
        for (Word left = x % 4; left > 0; --left) x = (x ^ x >> 9U) * factor;
        return x;
    };
}

} // namespace

std::vector<Step> compiled_steps() {
    return {
        {"compiled map and filter", words,
         [](Machine& m, const Value<Word>& a) {
             int calls = 0;
             const auto f = random_function(m, calls);
             const auto keep = [f](Word x) { return f(x) % 3 == 0; };
             m.flip() ? m.put(a.map(f)) : m.put(a.device.filter(keep), filtered(a.host, keep));
         }},
        {"compiled operator and comparator", words,
         [](Machine& m, const Value<Word>& a) {
             int calls = 0;
             const auto f = random_function(m, calls);
             const auto add = [f](Word s, Word x) { return s + f(x); };
             const auto less = [f](Word x, Word y) { return f(x) % 64 < f(y) % 64; };
             std::vector<Word> host = a.take(4096).host;
             if (m.flip()) {
                 std::partial_sum(host.begin(), host.end(), host.begin(), add);
                 return m.put(a.take(4096).device.inclusive_scan(add), host);
             }
             std::ranges::stable_sort(host, less);
             m.put(a.take(4096).device.sort(less), host);
         }},
        {"a captured vector", words,
         [](Machine& m, const Value<Word>& a) {
             const std::vector<Word> table = m.other<Word>().host;
             if (!table.empty()) m.put(a.map([&table](Word x) { return table[x % table.size()]; }));
         }},
        {"drop-ins on the device", words,
         [](Machine& m, const Value<Word>& a) {
             if (test::is_simulated()) return;
             const ScopedContext use(strict_context());
             const auto is_low = [limit = m.word()](Word x) { return x < limit; };
             const auto are_near = [distance = m.word()](Word x, Word y) { return x - y < distance; };
             std::vector<Word> own = a.host;
             std::vector<Word> expected = a.host;
             const auto outcome = [choice = m.below(4), &is_low, &are_near](std::vector<Word>& v, bool is_own) {
                 const auto [first, last] = std::pair(v.begin(), v.end());
                 if (choice == 0) return is_own ? clcoll::remove_if(v, is_low) : std::remove_if(first, last, is_low);
                 if (choice == 1) return is_own ? clcoll::unique(v, are_near) : std::unique(first, last, are_near);
                 if (choice == 2) return is_own ? clcoll::find_if(v, is_low) : std::find_if(first, last, is_low);
                 return is_own ? clcoll::max_element(v) : std::max_element(first, last);
             };
             own.erase(outcome(own, true), own.end());
             expected.erase(outcome(expected, false), expected.end());
             FUZZ_EXPECT(own, expected);
         }},
    };
}

} // namespace fuzz
