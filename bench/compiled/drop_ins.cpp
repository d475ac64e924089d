#include "compiled/pairs.hpp"
#include "rows/workloads.hpp"

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace bench {
namespace {

using Floats = std::vector<float>;

/// Each takes the input and an output as long, and gives a number that depends on its result.
template <class Standard, class Own>
void race_at_each_length(Pairs& pairs, const std::string& name, const Standard& standard, const Own& own,
                         std::uint32_t longest = 10'000'000) {
    for (const std::uint32_t n : {100U, 5000U, 65'536U, 1'000'000U, 10'000'000U}) {
        if (n > (pairs.only_checks ? 5000 : longest)) break;
        Floats in(n);
        for (std::uint32_t i = 0; i < n; ++i) in[i] = random_fraction(i, 0);
        Floats out(n);
        double expected = 0;
        double actual = 0;
        pairs.race(
            name + " of " + std::to_string(n), [&] { expected = static_cast<double>(standard(in, out)); },
            [&] { actual = static_cast<double>(own(in, out)); },
            [&] { return std::abs(actual - expected) <= 0.01 * (1 + std::abs(expected)); },
            pairs.only_checks ? 1 : static_cast<int>(std::max(100'000 / n, 1U)));
    }
}

} // namespace

// The same expression, with `algorithm` as std and as clcoll.
#define RACE(name, expression, ...)                                                                                    \
    race_at_each_length(                                                                                               \
        pairs, name,                                                                                                   \
        [](const Floats& in, [[maybe_unused]] Floats& out) {                                                           \
            namespace algorithm = std;                                                                                 \
            return expression;                                                                                         \
        },                                                                                                             \
        [](const Floats& in, [[maybe_unused]] Floats& out) {                                                           \
            namespace algorithm = clcoll;                                                                              \
            return expression;                                                                                         \
        } __VA_OPT__(, ) __VA_ARGS__)

void race_drop_ins(Pairs& pairs) {
    RACE("x * 2 + 1", algorithm::transform(in.begin(), in.end(), out.begin(), [](float x) { return x * 2 + 1; })[-1]);
    RACE("cos", algorithm::transform(in.begin(), in.end(), out.begin(), [](float x) { return std::cos(x * 100); })[-1]);
    RACE("for_each",
         (algorithm::for_each(out.begin(), out.end(), [k = in[0]](float& x) { x = std::max(x, k); }), out[0]));
    RACE("reduce", algorithm::reduce(in.begin(), in.end()));
    RACE("accumulate", algorithm::accumulate(in.begin(), in.end(), 0.0, [](double s, double x) { return s + x * x; }));
    RACE("inclusive_scan", algorithm::inclusive_scan(in.begin(), in.end(), out.begin())[-1]);
    RACE("count_if", algorithm::count_if(in.begin(), in.end(), [](float x) { return x < 0.3F; }));
    RACE("find_if", algorithm::find_if(in.begin(), in.end(), [](float x) { return x > 2; }) - in.begin());
    RACE("min_element", *algorithm::min_element(in.begin(), in.end()));
    RACE("copy_if",
         algorithm::copy_if(in.begin(), in.end(), out.begin(), [](float x) { return x < 0.3F; }) - out.begin());
    RACE("sort", (out = in, algorithm::sort(out.begin(), out.end()), out[9]), 1'000'000);
    RACE("sort by a lambda",
         (out = in, algorithm::sort(out.begin(), out.end(), [](float a, float b) { return a > b; }), out[9]),
         1'000'000);
}

} // namespace bench
