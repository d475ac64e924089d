// clcoll's side of the rows of scans, sorts, groups and segments.

#include "libraries/clcoll_library.hpp"
#include "rows/workloads.hpp"

#include <tuple>

namespace bench {

using namespace clcoll;

namespace {

using Words = CLArray<std::uint32_t>;

/// A contender that times `compute()` until its array of pairs is finished.
template <class Compute>
Contender<std::uint32_t> pairs_contender(const Compute& compute) {
    const auto pairs = std::make_shared<std::invoke_result_t<Compute>>();
    return {[pairs, compute] {
                *pairs = compute();
                pairs->wait();
            },
            [pairs](std::uint32_t* out, std::size_t capacity) {
                const auto size = static_cast<std::size_t>(pairs->size());
                if (2 * size <= capacity) {
                    const auto [keys, values] = *pairs;
                    keys.copy_to(std::span(out, size));
                    values.copy_to(std::span(out + size, size));
                }
                return 2 * size;
            }};
}

} // namespace

Contender<std::uint32_t> Clcoll::scan(Input<std::uint32_t> input) {
    return array_contender(Words(), [values = upload(input)](Words& sums) { sums = values.inclusive_scan(); });
}

Contender<std::uint32_t> Clcoll::sort(Input<std::uint32_t> input) {
    return array_contender(Words(), [keys = upload(input)](Words& sorted) { sorted = keys.sort(); });
}

Contender<std::uint32_t> Clcoll::sort_pairs(Input<std::uint32_t> keys, Input<std::uint32_t> values) {
    return pairs_contender([keys = upload(keys), values = upload(values)] {
        return zip(keys, values).sort_by([](auto key, auto /*value*/) { return key; });
    });
}

Contender<std::uint32_t> Clcoll::sort_compare(Input<std::uint32_t> input) {
    return array_contender(Words(), [words = upload(input)](Words& sorted) {
        sorted = words.sort([](auto a, auto b) { return is_smaller_fraction(a, b); });
    });
}

Contender<std::uint32_t> Clcoll::group(Input<std::uint32_t> keys, Input<std::uint32_t> values) {
    return pairs_contender(
        [keys = upload(keys), values = upload(values)] { return zip(keys, values).reduce_by_key(); });
}

Contender<std::int64_t> Clcoll::histogram(Input<std::int32_t> input, int bins) {
    return array_contender(CLArray<std::int64_t>(), [samples = upload(input), bins](CLArray<std::int64_t>& counts) {
        counts = samples.histogram(bins);
    });
}

Contender<std::uint32_t> Clcoll::top_k(Input<std::uint32_t> input, int k) {
    return array_contender(Words(), [values = upload(input), k](Words& largest) { largest = values.top_k(k); });
}

Contender<std::uint64_t> Clcoll::sum(Input<std::uint32_t> input) {
    return scalar_contender<std::uint64_t>([values = upload(input)] { return values.sum().get(); });
}

Contender<std::uint32_t> Clcoll::segments(Input<std::uint32_t> values, Input<std::int32_t> offsets) {
    return array_contender(Words(), [values = upload(values), offsets = upload(offsets)](Words& sums) {
        sums = values.reduce_segments(offsets, 0U);
    });
}

} // namespace bench
