// Structs in host memory: a CPU works on them where they are, and a GPU is sent their fields.

#include "support/host_inputs.hpp"
#include "support/structs.hpp"

#include <array>
#include <cstddef>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

Padded padded_at(Long i) {
    const Word x = scrambled(i);
    return {
        static_cast<char>(x % 100), x * 0.5, x % 3 == 0, {1, static_cast<short>(x % 999), static_cast<short>(i % 7)}};
}

/// Transforms into another vector, and then in place.
template <class T, class F>
void check_transforms(std::vector<T> items, const F& f) {
    const std::vector<T> expected = mapped(items, f);
    std::vector<T> out(items.size());
    CHECK(clcoll::transform(items, out, f) == out.end());
    CHECK_RESULT(out, expected);
    CHECK(clcoll::transform(items, items, f) == items.end());
    CHECK_RESULT(items, expected);
}

} // namespace

TEST_CASE("padded structs are transformed, filtered and counted", "[host_structs]") {
    const auto is_flagged = [](auto p) { return p.flag; };
    for (const Long n : {Long{100}, past_threshold}) {
        std::vector<Padded> items = tabulate(n, padded_at);
        const Meter meter;
        check_transforms(items, [](auto p) {
            p.weight = p.flag ? p.weight + p.levels[2] : -p.weight;
            return p;
        });
        check_transforms(items, [](auto p) { return p; });
        if (!profile_device().is_gpu()) CHECK(meter(&Stats::bytes_uploaded) == 0);

        const std::vector<Padded> flagged = filtered(items, is_flagged);
        CHECK(clcoll::count_if(items, is_flagged) == std::ssize(flagged));
        items.erase(clcoll::copy_if(items, items, is_flagged), items.end());
        CHECK_RESULT(items, flagged);
    }
}

TEST_CASE("fields are all read before any is written", "[host_structs]") {
    check_transforms(tabulate(past_threshold, padded_at), [](auto p) {
        auto swapped = p;
        swapped.levels[1] = p.levels[2];
        swapped.levels[2] = p.levels[1];
        return swapped;
    });

    // More fields than a kernel takes as arguments of their own.
    using Wide = std::array<Word, 70>;
    const auto wide_at = [](Long i) {
        Wide wide{};
        std::iota(wide.begin(), wide.end(), scrambled(i));
        return wide;
    };
    check_transforms(tabulate(device_threshold + 3, wide_at), [](auto wide) {
        auto rotated = wide;
        for (std::size_t k = 0; k < 70; ++k) rotated[k] = wide[(k + 1) % 70];
        return rotated;
    });
}

TEST_CASE("only the fields that are used are uploaded", "[host_structs][kernels]") {
    const Long n = affordable(200'003);
    const std::vector<Padded> items = tabulate(n, padded_at);
    const auto level = [](auto p) { return p.levels[1]; };
    const Meter meter;
    CHECK_RESULT(borrow(items).map(level), mapped(items, level));
    CHECK(meter(&Stats::bytes_uploaded) == (profile_device().is_gpu() ? n * Long{sizeof(short)} : 0));
}

TEST_CASE("transfers of every size arrive whole", "[host_structs][kernels]") {
    for (const Long bytes : {64 << 10, 256 << 10, 5 << 20}) {
        for (const Long extra : {-1, 0, 1}) {
            CAPTURE(bytes, extra);
            const Words words = random_words(affordable(bytes / 4) + extra);
            CHECK_RESULT(WordArray(words), words);
            const auto items = tabulate(affordable(bytes / Long{sizeof(Padded)}) + extra, padded_at);
            CHECK_RESULT(CLArray(items), items);
        }
    }
}
