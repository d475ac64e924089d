// Scratch is allocated beforehand, and counts are passed as `int`, which selects CUB's faster 32-bit offsets.

#include "libraries/cuda_memory.cuh"
#include "primitives/primitives.hpp"

#include <cub/cub.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/logical.h>

namespace bench {
namespace {

using Word = std::uint32_t;

struct TwiceAndOne {
    __device__ float operator()(float x) const { return x * 2 + 1; }
};

struct UpperCase {
    __device__ std::uint8_t operator()(std::uint8_t x) const { return static_cast<std::uint8_t>(upper_case(x)); }
};

struct IsOdd {
    __device__ bool operator()(Word x) const { return (x & 1U) != 0; }
};

struct IsRare {
    __device__ bool operator()(Word x) const { return is_rare(x); }
};

template <int count>
struct Shifted {
    __host__ __device__ Word operator()(Word x) const { return x >> count; }
};

template <class T>
std::shared_ptr<T> on_device(const std::vector<T>& elements) {
    return upload(Input<T>{elements.data(), elements.size()});
}

template <class T>
std::vector<T> on_host(const T* elements, std::size_t n) {
    std::vector<T> copy(n);
    download(elements, n, copy.data(), n);
    return copy;
}

/// The primitives run one after another, and so share these.
struct Memory {
    explicit Memory(const PrimitiveInputs& in)
        : n(static_cast<int>(in.words.size())), words(on_device(in.words)), sorted(on_device(in.sorted)),
          bytes(on_device(in.bytes)), fractions(on_device(in.fractions)), odds(on_device(in.odds)),
          other_odds(on_device(in.other_odds)), wide(on_device(in.wide)),
          wide_odds(on_device(std::vector<double>(in.odds.begin(), in.odds.end()))),
          results(device_array<double>(in.words.size())), count(device_array<int>(1)),
          position(pinned_value<std::int64_t>()) {}

    template <class T>
    T* out() const {
        return reinterpret_cast<T*>(results.get());
    }

    std::size_t counted() const { return static_cast<std::size_t>(on_host(count.get(), 1)[0]); }

    int n;
    std::shared_ptr<Word> words, sorted;
    std::shared_ptr<std::uint8_t> bytes;
    std::shared_ptr<float> fractions, odds, other_odds;
    std::shared_ptr<double> wide, wide_odds, results;
    std::shared_ptr<int> count;
    std::shared_ptr<std::int64_t> position;
    ScratchPool pool;
};

template <class Enqueue>
Primitive finished(Enqueue enqueue, std::function<std::uint64_t()> digest) {
    return {[enqueue] {
                enqueue();
                finish();
            },
            std::move(digest)};
}

template <class Compute>
Primitive number(Compute compute) {
    const auto result = std::make_shared<decltype(compute())>();
    return {[=] { *result = compute(); }, [=] { return digest_of(std::vector{*result}); }};
}

} // namespace

Primitives cuda_primitives(const PrimitiveInputs& inputs, const std::string& device) {
    if (!select_device(device)) return {};
    const auto m = std::make_shared<Memory>(inputs);
    const int n = m->n;
    const auto size = static_cast<std::size_t>(n);
    const auto all = [=](auto type) { return [=] { return digest_of(on_host(m->out<decltype(type)>(), size)); }; };
    const auto counted = [=] { return digest_of(on_host(m->out<Word>(), m->counted())); };
    // CUB writes the elements that fail from the end, backwards.
    const auto sides = [=] {
        std::vector<Word> failed = on_host(m->out<Word>() + m->counted(), size - m->counted());
        std::reverse(failed.begin(), failed.end());
        return counted() + 3 * digest_of(failed);
    };
    const auto groups = [=] { return counted() + 3 * digest_of(on_host(m->out<Word>() + n, m->counted())); };
    const auto pooled = [=] { return thrust::cuda::par(m->pool); };
    Word* const words = m->words.get();
    Word* const sorted = m->sorted.get();
    Word* const out = m->out<Word>();
    int* const count = m->count.get();
#define CUB(algorithm, ...)                                                                                            \
    with_scratch([=](void* scratch, std::size_t& bytes) { return cub::algorithm(scratch, bytes, __VA_ARGS__); })
    return {
        {"map", finished([=] { cub::DeviceTransform::Transform(m->odds.get(), m->out<float>(), n, TwiceAndOne{}); },
                         all(float{}))},
        {"map_u8",
         finished([=] { cub::DeviceTransform::Transform(m->bytes.get(), m->out<std::uint8_t>(), n, UpperCase{}); },
                  all(std::uint8_t{}))},
        {"dot", number([=] {
             return thrust::inner_product(pooled(), m->odds.get(), m->odds.get() + n, m->other_odds.get(), 0.0F);
         })},
        {"argmax", finished(CUB(DeviceReduce::ArgMax, m->fractions.get(), m->out<float>(), m->position.get(), n),
                            [=] { return digest_of(std::vector{*m->position}); })},
        {"reduce_op",
         number([=] { return thrust::reduce(pooled(), words, words + n, 0U, cuda::std::bit_xor<Word>{}); })},
        {"scan", finished(CUB(DeviceScan::InclusiveSum, words, out, n), all(Word{}))},
        {"scan_f64", finished(CUB(DeviceScan::InclusiveSum, m->wide_odds.get(), m->out<double>(), n), all(double{}))},
        {"scan_max", finished(CUB(DeviceScan::InclusiveScan, m->fractions.get(), m->out<float>(), cuda::maximum<>{}, n),
                              all(float{}))},
        {"compact", finished(CUB(DeviceSelect::If, words, out, count, n, IsOdd{}), counted)},
        {"unique", finished(CUB(DeviceSelect::Unique, sorted, out, count, n), counted)},
        {"partition", finished(CUB(DevicePartition::If, words, out, count, n, IsOdd{}), sides)},
        {"sort", finished(CUB(DeviceRadixSort::SortKeys, words, out, n), all(Word{}))},
        {"sort_f64", finished(CUB(DeviceRadixSort::SortKeys, m->wide.get(), m->out<double>(), n), all(double{}))},
        {"sorted_groups",
         finished(CUB(DeviceReduce::ReduceByKey, thrust::make_transform_iterator(sorted, Shifted<group_shift>{}), out,
                      words, out + n, count, cuda::std::plus<>{}, n),
                  groups)},
        {"search", finished(
                       [=] {
                           const auto needles = thrust::make_transform_iterator(words, Shifted<sorted_shift>{});
                           thrust::lower_bound(pooled(), sorted, sorted + n, needles, needles + n,
                                               m->out<std::int64_t>());
                       },
                       all(std::int64_t{}))},
        {"any_early", number([=] { return thrust::any_of(pooled(), words, words + n, IsRare{}) ? 1 : 0; })}};
#undef CUB
}

} // namespace bench
