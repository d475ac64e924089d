// Counts are passed to CUB as `int`, which selects its faster 32-bit offsets.

#include "libraries/cuda_algorithms.cuh"
#include "libraries/cuda_memory.cuh"
#include "rows/workloads.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

namespace bench {
namespace {

using Words = std::shared_ptr<std::uint32_t>;

struct IsSmallerFraction {
    __host__ __device__ bool operator()(std::uint32_t a, std::uint32_t b) const { return is_smaller_fraction(a, b); }
};

struct Pairs {
    Words keys, values;
};

Pairs allocate_pairs(std::size_t n) { return {device_array<std::uint32_t>(n), device_array<std::uint32_t>(n)}; }

/// `Contender::fetch` of `n` pairs.
std::size_t download_pairs(const Pairs& pairs, std::size_t n, std::uint32_t* out, std::size_t capacity) {
    if (2 * n <= capacity) {
        download(pairs.keys.get(), n, out, n);
        download(pairs.values.get(), n, out + n, n);
    }
    return 2 * n;
}

/// A contender for a two-phase `call(scratch, bytes, in, out, n)` that writes as many words as it reads.
template <class Call>
Contender<std::uint32_t> words_contender(Input<std::uint32_t> input, Call call) {
    const Words in = upload(input);
    const Words out = device_array<std::uint32_t>(input.size);
    const auto n = static_cast<int>(input.size);
    const auto enqueue =
        with_scratch([=](void* scratch, std::size_t& bytes) { return call(scratch, bytes, in.get(), out.get(), n); });
    return array_contender(out, input.size, enqueue);
}

} // namespace

Contender<std::uint32_t> CubAlgorithms::scan(Input<std::uint32_t> input) {
    return words_contender(input, [](void* scratch, std::size_t& bytes, std::uint32_t* in, std::uint32_t* out, int n) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, n);
    });
}

Contender<std::uint32_t> CubAlgorithms::sort(Input<std::uint32_t> input) {
    return words_contender(input, [](void* scratch, std::size_t& bytes, std::uint32_t* in, std::uint32_t* out, int n) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, n);
    });
}

Contender<std::uint32_t> CubAlgorithms::sort_pairs(Input<std::uint32_t> key_input, Input<std::uint32_t> value_input) {
    const std::size_t n = key_input.size;
    const Pairs in{upload(key_input), upload(value_input)};
    const Pairs sorted = allocate_pairs(n);
    const auto enqueue = with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, in.keys.get(), sorted.keys.get(), in.values.get(),
                                               sorted.values.get(), static_cast<int>(n));
    });
    return {[enqueue] {
                enqueue();
                finish();
            },
            [sorted, n](std::uint32_t* out, std::size_t capacity) { return download_pairs(sorted, n, out, capacity); }};
}

Contender<std::uint32_t> CubAlgorithms::sort_compare(Input<std::uint32_t> input) {
    return words_contender(input, [](void* scratch, std::size_t& bytes, std::uint32_t* in, std::uint32_t* out, int n) {
        return cub::DeviceMergeSort::StableSortKeysCopy(scratch, bytes, in, out, n, IsSmallerFraction{});
    });
}

Contender<std::int64_t> CubAlgorithms::histogram(Input<std::int32_t> input, int bins) {
    const std::shared_ptr<std::int32_t> samples = upload(input);
    const auto size = static_cast<std::size_t>(bins);
    // 32-bit counters are CUB's fastest. They are widened for the check, untimed.
    const Words counts = device_array<std::uint32_t>(size);
    const auto n = static_cast<int>(input.size);
    const auto enqueue = with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, samples.get(), counts.get(), bins + 1, 0, bins, n);
    });
    return {[enqueue] {
                enqueue();
                finish();
            },
            [counts, size](std::int64_t* out, std::size_t capacity) {
                std::vector<std::uint32_t> narrow(size);
                download(counts.get(), size, narrow.data(), size);
                if (size <= capacity) std::copy(narrow.begin(), narrow.end(), out);
                return size;
            }};
}

Contender<std::uint32_t> CubAlgorithms::segments(Input<std::uint32_t> value_input, Input<std::int32_t> offset_input) {
    const Words values = upload(value_input);
    const std::shared_ptr<std::int32_t> offsets = upload(offset_input);
    const std::size_t n = offset_input.size - 1;
    const Words sums = device_array<std::uint32_t>(n);
    const auto enqueue = with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceSegmentedReduce::Sum(scratch, bytes, values.get(), sums.get(), static_cast<int>(n),
                                               offsets.get(), offsets.get() + 1);
    });
    return array_contender(sums, n, enqueue);
}

/// Thrust reduces only adjacent keys and sorts only in place, so it sorts a copy.
Contender<std::uint32_t> ThrustAlgorithms::group(Input<std::uint32_t> key_input, Input<std::uint32_t> value_input) {
    const std::size_t n = key_input.size;
    const Pairs in{upload(key_input), upload(value_input)};
    const Pairs sorted = allocate_pairs(n);
    const Pairs groups = allocate_pairs(n);
    const auto count = std::make_shared<std::size_t>();
    const auto scratch = std::make_shared<ScratchPool>();
    return {[=] {
                const auto policy = thrust::cuda::par_nosync(*scratch);
                std::uint32_t* keys = sorted.keys.get();
                std::uint32_t* values = sorted.values.get();
                thrust::copy(policy, in.keys.get(), in.keys.get() + n, keys);
                thrust::copy(policy, in.values.get(), in.values.get() + n, values);
                thrust::sort_by_key(policy, keys, keys + n, values);
                const auto ends =
                    thrust::reduce_by_key(policy, keys, keys + n, values, groups.keys.get(), groups.values.get());
                *count = static_cast<std::size_t>(ends.first - groups.keys.get());
                finish();
            },
            [groups, count](std::uint32_t* out, std::size_t capacity) {
                return download_pairs(groups, *count, out, capacity);
            }};
}

} // namespace bench
