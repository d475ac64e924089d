// A comparator that is no strict order may give a useless order, but loses no element.

#include "support/checks.hpp"

#include <algorithm>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
/// A key, and a number that no other element has.
using Item = std::pair<float, int>;

constexpr auto has_lower_key = [](auto a, auto b) { return a.first < b.first; };
constexpr auto is_lower_in_either = [](auto a, auto b) { return a.first < b.first || a.second < b.second; };

std::vector<Item> items(Long n) {
    return tabulate(n, [](Long i) {
        return Item(scrambled(i) % 100 == 0 ? not_a_number : static_cast<float>(scrambled(i) >> 12U), i);
    });
}

/// Whether each of `result` is a different one of `items(n)`.
bool are_distinct_items(const std::vector<Item>& result, Long n) {
    const std::vector<Item> all = items(n);
    std::vector<bool> is_seen(all.size());
    return std::ranges::all_of(result, [&](const Item& item) {
        const auto k = static_cast<std::size_t>(item.second);
        const bool is_new = k < all.size() && !is_seen[k] && is_identical(item.first, all[k].first);
        if (is_new) is_seen[k] = true;
        return is_new;
    });
}

bool is_permutation_of_items(const std::vector<Item>& result, Long n) {
    return std::ssize(result) == n && are_distinct_items(result, n);
}

} // namespace

TEST_CASE("a sort with a bad comparator gives a permutation", "[comparators][kernels][skeletons][parts]") {
    for (const Long n : {Long{2}, Long{100}, affordable(5003), affordable(100'000), affordable(1'200'007)}) {
        CAPTURE(n);
        CHECK(is_permutation_of_items(CLArray(items(n)).sort(has_lower_key).to_vector(), n));
        CHECK(is_permutation_of_items(CLArray(items(n)).sort(is_lower_in_either).to_vector(), n));
    }
}

TEST_CASE("so do argsort, top_k and the sort of host memory", "[comparators]") {
    const Long n = 100'000;
    const CLArray<Item> a(items(n));
    const auto at_random = [](auto x, auto y) {
        return (cast<unsigned>(x.second) * 0x9e3779b9U ^ cast<unsigned>(y.second) * 0x85ebca6bU) >> 31U != 0U;
    };
    CHECK(is_permutation_of_items(a.gather(a.argsort(at_random)).to_vector(), n));
    const std::vector<Item> best = a.top_k(300, at_random).to_vector();
    CHECK(best.size() == 300);
    CHECK(are_distinct_items(best, n));
    for (const Long length : {Long{9}, Long{1000}, Long{4097}, n}) {
        std::vector<Item> v = items(length);
        clcoll::sort(v, is_lower_in_either);
        CHECK(is_permutation_of_items(v, length));
    }
}
