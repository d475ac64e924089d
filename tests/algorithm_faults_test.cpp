// Bad offsets, counts, bins and indices, failed inputs and mixed contexts.

#include "support/algorithm_inputs.hpp"

#include <string>

using namespace clcoll;
using namespace test;

namespace {

using OffsetArray = CLArray<std::int64_t>;

/// Ones, but for `bad` near the end.
Words ones_with(Word bad) {
    Words values(many(), 1);
    values[many() - 2] = bad;
    return values;
}

std::string at_its_position(Word bad) { return std::to_string(bad) + " position " + std::to_string(many() - 2); }

} // namespace

TEST_CASE("a bin out of range is named with its position", "[algorithm_faults][algorithms][kernels]") {
    for (const Word bins : {5, 10'000}) {
        for (const Word bad : {bins, 2'000'000'000U})
            CHECK_ERROR(EvaluationError, at_its_position(bad), WordArray(ones_with(bad)).histogram(bins).to_vector());
    }
    CHECK_ERROR(EvaluationError, "position", WordArray{0}.histogram(0).to_vector());
    CHECK_RESULT(WordArray{0, 1, 1}.histogram(2), {1, 2});
}

TEST_CASE("a bin is checked in its own width and sign", "[algorithm_faults][algorithms]") {
    CHECK_ERROR(EvaluationError, "-7 position 2", OffsetArray{0, 1, -7}.histogram(5).to_vector());
    CHECK_ERROR(EvaluationError, "4294967296 position 1", OffsetArray{0, 4'294'967'296}.histogram(5).to_vector());
}

TEST_CASE("a scatter index out of range is named with its position", "[algorithm_faults][algorithms][simulated]") {
    const WordArray target{1, 2, 3}, values = random_words(many());
    for (const Word bad : {3U, 2'000'000'000U}) {
        const WordArray indices = ones_with(bad);
        CHECK_ERROR(EvaluationError, at_its_position(bad), target.scatter(indices, values).to_vector());
        CHECK_ERROR(EvaluationError, at_its_position(bad), target.scatter(indices, values, std::plus<>{}).to_vector());
    }
    CHECK_ERROR(EvaluationError, "position", WordArray().scatter(WordArray{0}, WordArray{1}).to_vector());
    CHECK_ERROR(UsageError, "2 3", target.scatter(WordArray{0, 1}, target).to_vector());
    CHECK_RESULT(target, {1, 2, 3});
}

TEST_CASE("a scatter that groups its updates checks their indices too", "[algorithm_faults][algorithms]") {
    const CLArray<Affine> target{{1, 2}, {3, 4}}, values = mapped(random_words(many()), to_affine);
    CHECK_ERROR(EvaluationError, at_its_position(2),
                target.scatter(WordArray(ones_with(2)), values, compose).to_vector());
}

TEST_CASE("bad offsets are named with their position", "[algorithm_faults][algorithms][simulated]") {
    const CLArray<Affine> values(std::vector<Affine>(40, {1, 1}));
    const auto check = [&](const OffsetArray& offsets, const std::string& words) {
        CHECK_ERROR(EvaluationError, words, values.reduce_segments(offsets, Affine{3, 1}, compose).to_vector());
        CHECK_ERROR(EvaluationError, words, values.scan_segments(offsets, compose).to_vector());
    };
    check({0, 30, 17, 40}, "decrease 17 position 2 30");
    check({0, 7, 7, 41}, "41 position 3 40");
    check({-9, 7}, "-9 position 0");
    check({0, 4'294'967'296}, "4294967296 position 1");
    check({41}, "41 position 0");
    // Each is marked many times over.
    check(tabulate(500, [](std::int64_t i) { return i % 2 == 0 ? 31 : i % 40; }), "decrease position");
    CHECK_ERROR(UsageError, "offsets", values.scan_segments(OffsetArray(), compose).to_vector());
}

TEST_CASE("offsets are checked against a length that is on the device", "[algorithm_faults][algorithms]") {
    CHECK_ERROR(EvaluationError, "3 position 1 2", as_filtered({4, 5}).scan_segments(OffsetArray{0, 3}).to_vector());
}

TEST_CASE("flat_map refuses a negative count, and a total that overflows", "[algorithm_faults][algorithms]") {
    const auto expand = [](const OffsetArray& counts) {
        return counts.flat_map([](auto x) { return x; }, [](auto, auto j) { return j; });
    };
    std::vector<std::int64_t> counts(many(), 1);
    counts[54'321] = -6;
    CHECK_ERROR(EvaluationError, "-6 position 54321", expand(counts));
    CHECK_ERROR(OutOfMemory, "flat_map", expand(std::vector(4, std::int64_t{1} << 62)));
}

TEST_CASE("a count that cannot be is refused at the call", "[algorithm_faults][algorithms]") {
    const WordArray values{1, 2};
    CHECK_ERROR(UsageError, "top_k -1", values.top_k(-1));
    CHECK_ERROR(UsageError, "histogram -1", values.histogram(-1));
    CHECK_ERROR(UsageError, "histogram 2147483648", values.histogram(std::int64_t{1} << 31));
}

TEST_CASE("a failed input fails the result", "[algorithm_faults][algorithms]") {
    const WordArray table{0, 0}, good(Words(many(), 0));
    const WordArray failed = table.gather(WordArray(ones_with(777)));
    const OffsetArray offsets{0, 1};
    const auto check = [](const char* algorithm, const auto& result) {
        INFO(algorithm);
        CHECK_ERROR(EvaluationError, "index 777", result.to_vector());
    };
    check("inclusive_scan", failed.inclusive_scan());
    check("exclusive_scan", failed.exclusive_scan(10U));
    check("init", good.exclusive_scan(failed[0]));
    check("sort", failed.sort());
    check("argsort", failed.argsort());
    check("merge sort", failed.argsort(by_low_bits));
    check("top_k", failed.top_k(100));
    check("unique", failed.unique());
    const auto sides = failed.partition([](auto x) { return x < 0x50000000U; });
    check("partition, passed", sides.first);
    check("partition, failed", sides.second);
    check("searched", failed.lower_bound(good));
    check("needles", good.lower_bound(failed));
    check("keys", get<1>(zip(failed, good).reduce_by_key()));
    check("values", get<1>(zip(good, failed).reduce_by_key()));
    check("histogram", failed.histogram(2));
    check("reduce_segments", failed.reduce_segments(offsets, 10U));
    check("scan_segments", failed.scan_segments(offsets));
    check("scatter target", failed.scatter(good, good));
    check("scatter indices", good.scatter(failed, good));
    check("scatter values", good.scatter(good, failed, std::plus<>{}));
    CHECK_ERROR(EvaluationError, "index 777",
                failed.flat_map([](auto x) { return x; }, [](auto x, auto) { return x; }).to_vector());
    CHECK_RESULT(table.inclusive_scan(), {0, 0});
}

TEST_CASE("algorithms refuse operands from another context", "[algorithm_faults][algorithms]") {
    const WordArray here{0, 1};
    const FreshContext context;
    const WordArray there{0, 1};
    const auto by_table = [&there](auto i, auto j) { return there[i] < there[j]; };
    CHECK_ERROR(UsageError, "context", here.exclusive_scan(there[0]));
    CHECK_ERROR(UsageError, "context", here.inclusive_scan([&there](auto i, auto j) { return there[i] + j; }));
    CHECK_ERROR(UsageError, "context", here.sort(by_table));
    CHECK_ERROR(UsageError, "context", here.lower_bound(there));
    CHECK_ERROR(UsageError, "context", here.reduce_segments(there, 0U));
    CHECK_ERROR(UsageError, "context", here.scan_segments(there));
    CHECK_ERROR(UsageError, "context", here.scatter(there, there));
    CHECK_ERROR(UsageError, "context", here.scatter(here, there));
}
