// A running sum of floats never falls after a positive term, and stays as it is after a zero.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

/// Half are zeros, and most of the rest are too small to change a long total.
template <class T>
std::vector<T> weights(Long n) {
    return tabulate(n, [](Long i) {
        const unsigned bits = scrambled(i);
        return bits % 2 == 0 ? T{0}
                             : static_cast<T>(bits >> 8U) * static_cast<T>(bits % 7 == 0   ? 1.1e-7
                                                                           : bits % 3 == 0 ? 1.3e-12
                                                                                           : 1.7e-20);
    });
}

/// The first position whose total does not follow from the one `stride` before it, or -1.
template <class T>
Long first_unsteady(const std::vector<T>& terms, const std::vector<T>& totals, Long stride = 1, Long run = 0) {
    double exact = 0;
    for (Long i = 0; i < std::ssize(terms); ++i) {
        const bool starts = i < stride || (run > 0 && i % run == 0);
        exact = (starts ? 0 : exact) + terms[i];
        if (stride == 1 && !is_close(totals[i], exact, 1e-6)) return i;
        if (!starts && (terms[i] == 0 ? totals[i] != totals[i - stride] : totals[i] < totals[i - stride])) return i;
    }
    return -1;
}

} // namespace

TEST_CASE("a scan of floats is steady at every length", "[steady_scans][kernels][skeletons][parts]") {
    const std::vector<float> few{.01F, .01F, .07F, 0};
    CHECK(first_unsteady(few, CLArray(few).inclusive_scan().to_vector()) == -1);
    std::vector<Long> lengths = edge_sizes();
    lengths.push_back(affordable(3'000'001));
    for (const Long n : lengths) {
        CAPTURE(n);
        const std::vector<float> terms = weights<float>(n);
        CHECK(first_unsteady(terms, CLArray(terms).inclusive_scan().to_vector()) == -1);
    }
}

TEST_CASE("so are exclusive and filtered scans, and those of doubles", "[steady_scans][parts]") {
    const Long n = affordable(700'001);
    const std::vector<double> terms = weights<double>(n);
    CHECK(first_unsteady(terms, CLArray(terms).inclusive_scan([](auto a, auto b) { return a + b; }).to_vector()) == -1);

    std::vector<float> floats = weights<float>(n);
    const auto is_kept = [](auto x) { return x < 1; };
    CHECK(first_unsteady(filtered(floats, is_kept), CLArray(floats).filter(is_kept).inclusive_scan().to_vector()) ==
          -1);
    const std::vector<float> shifted = CLArray(floats).exclusive_scan(0.3F).to_vector();
    floats.insert(floats.begin(), 0.3F);
    floats.pop_back();
    CHECK(first_unsteady(floats, shifted) == -1);
}

TEST_CASE("so are segments and axes", "[steady_scans][kernels]") {
    const Long rows = 3;
    const Long columns = affordable(200'003);
    const std::vector<float> terms = weights<float>(rows * columns);
    const CLArray<float> a(terms);
    CHECK(first_unsteady(terms, a.scan_segments(iota(rows + 1) * columns).to_vector(), 1, columns) == -1);
    CHECK(first_unsteady(terms, a.reshape({rows, columns}).scan_axis(1).to_vector(), 1, columns) == -1);
    CHECK(first_unsteady(terms, a.reshape({columns, rows}).scan_axis(0).to_vector(), rows) == -1);
    CHECK(first_unsteady(terms, a.reshape({rows, columns}).scan_axis(0).to_vector(), columns) == -1);
}

TEST_CASE("so is a scan in chunks", "[steady_scans]") {
    SKIP_UNLESS_CODE_IS_READ();
    const FreshContext context({.memory_limit = mebibyte, .require_device = true});
    const std::vector<float> terms = weights<float>(2'000'001);
    std::vector<float> totals = terms;
    clcoll::inclusive_scan(totals, totals);
    CHECK(first_unsteady(terms, totals) == -1);
}
