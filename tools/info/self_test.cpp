#include "self_test.hpp"

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <numeric>
#include <ostream>
#include <random>
#include <vector>

namespace clcoll::info {
namespace {

using Numbers = std::vector<int>;

/// A compiler's log may have hundreds of lines.
constexpr std::size_t longest_message = 1000;
constexpr int rows = 301;
constexpr int columns = 333;

template <class Function>
Numbers tabulate(int n, const Function& function) {
    Numbers numbers;
    numbers.reserve(static_cast<std::size_t>(n));
    for (int i = 0; i < n; ++i) numbers.push_back(function(i));
    return numbers;
}

/// The same numbers on both sides, as a list and as a matrix.
struct Input {
    Numbers host = tabulate(rows * columns, [random = std::make_shared<std::minstd_rand>()](int /*i*/) {
        return static_cast<int>((*random)() % 1000);
    });
    CLArray<int> list{host};
    CLView<int, 2> matrix = list.reshape({rows, columns});

    int at(int row, int column) const { return host[static_cast<std::size_t>(std::int64_t{row} * columns + column)]; }

    template <class Term>
    static int sum(int n, const Term& term) {
        const Numbers terms = tabulate(n, term);
        return std::reduce(terms.begin(), terms.end());
    }
};

bool maps(const Input& in) {
    return (in.list * 3 - 7).to_vector() == tabulate(rows * columns, [&](int i) { return in.at(0, i) * 3 - 7; });
}

bool computes_math(const Input& in) {
    const auto wave = [](auto i) { return cos(cast<float>(i)) * exp(cast<float>(i) / -500.0F); };
    return std::ranges::equal(in.list.map(wave).to_vector(), in.host,
                              [&](float actual, int i) { return std::abs(actual - wave(i)) < 2e-6F; });
}

bool reduces(const Input& in) {
    return in.list.sum().get() == std::reduce(in.host.begin(), in.host.end()) &&
           in.list.argmax().get() == std::ranges::max_element(in.host) - in.host.begin();
}

bool filters(const Input& in) {
    const auto is_odd = [](auto x) { return x % 2 == 1; };
    Numbers odd;
    std::ranges::copy_if(in.host, std::back_inserter(odd), is_odd);
    return in.list.filter(is_odd).to_vector() == odd;
}

bool scans(const Input& in) {
    Numbers sums(in.host.size());
    std::partial_sum(in.host.begin(), in.host.end(), sums.begin());
    return in.list.inclusive_scan().to_vector() == sums;
}

bool sorts_by_radix(const Input& in) {
    Numbers sorted = in.host;
    std::ranges::sort(sorted);
    return in.list.sort().to_vector() == sorted;
}

bool sorts_by_merging(const Input& in) {
    const auto is_less = [](auto a, auto b) { return a / 10 * (b % 10 + 1) < b / 10 * (a % 10 + 1); };
    Numbers sorted = in.host;
    std::ranges::stable_sort(sorted, is_less);
    return in.list.sort(is_less).to_vector() == sorted;
}

bool counts(const Input& in) {
    std::vector<std::int64_t> bins(1000);
    for (const int x : in.host) ++bins[static_cast<std::size_t>(x)];
    return in.list.histogram(1000).to_vector() == bins;
}

bool accumulates(const Input& in) {
    constexpr int bins = 7;
    CLArray<float> sums(bins);
    CLArray<int> highest(bins);
    parallel_for(in.list.size(), [&](auto i) {
        atomic_add(sums, in.list[i] % bins, 1.0F);
        atomic_max(highest, in.list[i] % bins, in.list[i]);
    });
    std::vector<float> right_sums(bins);
    Numbers right_highest(bins);
    for (const int x : in.host) {
        const auto bin = static_cast<std::size_t>(x % bins);
        right_sums[bin] += 1;
        right_highest[bin] = std::max(right_highest[bin], x);
    }
    return sums.to_vector() == right_sums && highest.to_vector() == right_highest;
}

bool hashes(const Input& in) {
    constexpr int spread = 1'000'003;
    Numbers keys = tabulate(rows * columns, [&](int i) { return in.at(0, i) * spread; });
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    return (in.list * spread).distinct().to_vector() == keys;
}

bool folds_axes(const Input& in) {
    const auto of_column = [&](int column) { return Input::sum(rows, [&](int row) { return in.at(row, column); }); };
    const auto of_row = [&](int row) { return Input::sum(columns, [&](int column) { return in.at(row, column); }); };
    return std::ranges::equal(in.matrix.sum_axis(0).to_vector(), tabulate(columns, of_column)) &&
           std::ranges::equal(in.matrix.sum_axis(1).to_vector(), tabulate(rows, of_row));
}

bool multiplies(const Input& in) {
    const auto element = [&](int i) {
        return Input::sum(columns, [&](int k) { return in.at(i / rows, k) * in.at(i % rows, k); });
    };
    return matmul(in.matrix, in.matrix.transpose()).flatten().to_vector() == tabulate(rows * rows, element);
}

bool loops(const Input& in) {
    const auto below = [&](auto x) { return loop(in.list.take(500)).filter([&](auto y) { return y < x; }).count(); };
    const auto on_host = [&](int i) { return Input::sum(500, [&](int k) { return in.at(0, k) < in.at(0, i); }); };
    return std::ranges::equal(in.list.take(1000).map(below).to_vector(), tabulate(1000, on_host));
}

bool reports_failures(const Input& in) {
    try {
        in.list.map([](auto x) { return 1000 / (x - 1); }).eval().wait();
    } catch (const EvaluationError&) {
        return true;
    }
    return false;
}

struct Test {
    const char* name;
    bool (*is_right)(const Input&);
};

constexpr Test tests[] = {{"map", maps},
                          {"math", computes_math},
                          {"reduction", reduces},
                          {"filter", filters},
                          {"scan", scans},
                          {"radix sort", sorts_by_radix},
                          {"merge sort", sorts_by_merging},
                          {"histogram", counts},
                          {"atomics", accumulates},
                          {"hash table", hashes},
                          {"axes", folds_axes},
                          {"matmul", multiplies},
                          {"loop", loops},
                          {"error checks", reports_failures}};

} // namespace

bool run_self_test(std::ostream& out) {
    const Input input;
    bool passed = true;
    for (const Test& test : tests) {
        // Flushed first, so that the report names the test in which a driver hangs or crashes.
        out << "      " << std::left << std::setw(15) << test.name << std::flush;
        std::string verdict;
        try {
            verdict = test.is_right(input) ? "ok" : "FAILED: wrong result";
        } catch (const Error& error) {
            verdict = "FAILED: " + std::string(error.what()).substr(0, longest_message);
        }
        passed = passed && verdict == "ok";
        out << verdict << '\n';
    }
    return passed;
}

} // namespace clcoll::info
