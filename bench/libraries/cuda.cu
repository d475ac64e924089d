// CUB and Thrust.

#include "libraries/cuda_algorithms.cuh"
#include "libraries/cuda_memory.cuh"
#include "rows/workloads.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

using Counter = thrust::counting_iterator<std::uint32_t>;

struct TwicePlusOne {
    __host__ __device__ float operator()(float b) const { return b * 2 + 1; }
};
struct Cosine {
    __host__ __device__ float operator()(std::int32_t i) const { return cosf(static_cast<float>(i) / 100.0F); }
};
struct Axpy {
    __host__ __device__ float operator()(float a, float b, float c, float d) const { return a + (b + c * d); }
};
struct Mix {
    __host__ __device__ std::uint32_t operator()(std::uint32_t i) const { return mix(i); }
};
struct IsMultipleOfThree {
    __host__ __device__ bool operator()(std::uint32_t x) const { return x % 3 == 0; }
};
struct StreamTerm {
    __host__ __device__ std::uint64_t operator()(std::uint32_t i) const {
        const std::uint32_t x = mix(i);
        return x % 3 == 0 ? x : 0;
    }
};
struct IsOdd {
    __host__ __device__ bool operator()(std::uint32_t x) const { return x % 2 == 1; }
};
struct RandomRecord {
    __host__ __device__ Record operator()(std::uint32_t i) const { return random_record(i); }
};
struct QueryTerm {
    // By value, so that the record is read in wide loads and not field by field behind each test.
    __host__ __device__ float operator()(Record record) const {
        const float momentum = record.mass * record.speed;
        return in_region(record) ? momentum : 0.0F;
    }
};

struct RandomField {
    std::uint32_t column;
    __host__ __device__ float operator()(std::uint32_t i) const { return random_odd(i, column); }
};
struct FieldsQueryTerm {
    const float *x, *y, *z, *mass, *speed;
    // The compiler may not move these loads behind the tests, where each would wait for the one before.
    __device__ float operator()(std::uint32_t i) const {
        return QueryTerm{}({__ldcs(x + i), __ldcs(y + i), __ldcs(z + i), __ldcs(mass + i), __ldcs(speed + i)});
    }
};

template <class T>
void copy_in(const std::vector<T>& from, T* to) {
    thrust::copy(from.begin(), from.end(), thrust::device_pointer_cast(to));
}

template <class T>
void copy_out(const T* from, std::vector<T>& to) {
    thrust::copy_n(thrust::device_pointer_cast(from), to.size(), to.begin());
}

// Counts are passed as `int`, which selects CUB's faster 32-bit offsets.
class Cub final : public CubAlgorithms {
public:
    Cub() : CubAlgorithms("cub") {}

    Contender<float> map(Input<float> input) override {
        const std::shared_ptr<float> a = device_array<float>(input.size);
        return array_contender(a, input.size, [a, b = upload(input), n = static_cast<int>(input.size)] {
            check(cub::DeviceTransform::Transform(b.get(), a.get(), n, TwicePlusOne{}));
        });
    }

    Contender<float> axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) override {
        const std::shared_ptr<float> a = upload(initial);
        const auto n = static_cast<int>(initial.size);
        return array_contender(a, initial.size, [a, n, b = upload(b), c = upload(c), d = upload(d)] {
            const auto inputs = cuda::std::make_tuple(a.get(), b.get(), c.get(), d.get());
            check(cub::DeviceTransform::Transform(inputs, a.get(), n, Axpy{}));
        });
    }

    Contender<std::uint64_t> stream(std::uint32_t n) override {
        const std::shared_ptr<std::uint64_t> total = pinned_value<std::uint64_t>();
        const auto reduce = with_scratch([total, n](void* scratch, std::size_t& bytes) {
            return cub::DeviceReduce::TransformReduce(scratch, bytes, Counter(0), total.get(), static_cast<int>(n),
                                                      cuda::std::plus<>{}, StreamTerm{}, std::uint64_t{0});
        });
        return scalar_contender<std::uint64_t>([total, reduce] {
            reduce();
            finish();
            return *total;
        });
    }

    Contender<std::uint32_t> compact(Input<std::uint32_t> input) override {
        const std::shared_ptr<std::uint32_t> values = upload(input);
        const std::shared_ptr<std::uint32_t> odd = device_array<std::uint32_t>(input.size);
        const std::shared_ptr<int> count = device_array<int>(1);
        const auto n = static_cast<int>(input.size);
        const auto select = with_scratch([=](void* scratch, std::size_t& bytes) {
            return cub::DeviceSelect::If(scratch, bytes, values.get(), odd.get(), count.get(), n, IsOdd{});
        });
        return {[select] {
                    select();
                    finish();
                },
                [odd, count](std::uint32_t* out, std::size_t capacity) {
                    int kept = 0;
                    download(count.get(), 1, &kept, 1);
                    return download(odd.get(), static_cast<std::size_t>(kept), out, capacity);
                }};
    }

    /// Stores the records field by field, as clcoll does. Thrust's form has an array of structs.
    Contender<float> query(std::uint32_t n) override {
        std::vector<std::shared_ptr<float>> fields;
        for (std::uint32_t column = 0; column < 5; ++column) {
            fields.push_back(device_array<float>(n));
            thrust::transform(thrust::device, Counter(0), Counter(n), fields.back().get(), RandomField{column});
        }
        const FieldsQueryTerm term{fields[0].get(), fields[1].get(), fields[2].get(), fields[3].get(), fields[4].get()};
        const std::shared_ptr<float> total = pinned_value<float>();
        const auto reduce = with_scratch([total, n, term, fields](void* scratch, std::size_t& bytes) {
            return cub::DeviceReduce::TransformReduce(scratch, bytes, Counter(0), total.get(), static_cast<int>(n),
                                                      cuda::std::plus<>{}, term, 0.0F);
        });
        return scalar_contender<float>([total, reduce] {
            reduce();
            finish();
            return *total;
        });
    }
};

class Thrust final : public ThrustAlgorithms {
public:
    Thrust() : ThrustAlgorithms("thrust") {}

    Contender<float> map(Input<float> input) override {
        const std::shared_ptr<float> a = device_array<float>(input.size);
        return array_contender(a, input.size, [this, a, b = upload(input), n = input.size] {
            thrust::transform(policy(), b.get(), b.get() + n, a.get(), TwicePlusOne{});
        });
    }

    Contender<float> dot(Input<float> a, Input<float> b) override {
        return scalar_contender<float>([this, n = a.size, a = upload(a), b = upload(b)] {
            return thrust::inner_product(policy(), a.get(), a.get() + n, b.get(), 0.0F);
        });
    }

    /// Step by step, to show what fusion saves. CUB's form is the fused one.
    Contender<std::uint64_t> stream(std::uint32_t n) override {
        const std::shared_ptr<std::uint32_t> mixed = device_array<std::uint32_t>(n);
        const std::shared_ptr<std::uint32_t> kept = device_array<std::uint32_t>(n);
        return scalar_contender<std::uint64_t>([this, n, mixed, kept] {
            thrust::transform(policy(), Counter(0), Counter(n), mixed.get(), Mix{});
            std::uint32_t* end =
                thrust::copy_if(policy(), mixed.get(), mixed.get() + n, kept.get(), IsMultipleOfThree{});
            return thrust::reduce(policy(), kept.get(), end, std::uint64_t{0});
        });
    }

    Contender<float> query(std::uint32_t n) override {
        const std::shared_ptr<Record> records = device_array<Record>(n);
        thrust::transform(policy(), Counter(0), Counter(n), records.get(), RandomRecord{});
        return scalar_contender<float>([this, n, records] {
            return thrust::transform_reduce(policy(), records.get(), records.get() + n, QueryTerm{}, 0.0F,
                                            cuda::std::plus<>{});
        });
    }

    Contender<float> host_map(const std::vector<float>& b) override { return round_trip(b, TwicePlusOne{}); }

    Contender<float> host_cosine(const std::vector<std::int32_t>& numbers) override {
        return round_trip(numbers, Cosine{});
    }

    Contender<float> host_reduce(const std::vector<float>& values) override {
        return scalar_contender<float>([this, &values, array = device_array<float>(values.size())] {
            copy_in(values, array.get());
            return thrust::reduce(policy(), array.get(), array.get() + values.size());
        });
    }

    Contender<float> to_device(const std::vector<float>& values) override {
        const std::shared_ptr<float> array = device_array<float>(values.size());
        return array_contender(array, values.size(), [&values, array] { copy_in(values, array.get()); });
    }

    Contender<float> to_host(const std::vector<float>& values) override {
        const std::shared_ptr<float> array = upload(Input<float>{values.data(), values.size()});
        return vector_contender<float>(values.size(), [array](std::vector<float>& out) { copy_out(array.get(), out); });
    }

private:
    template <class T, class Function>
    Contender<float> round_trip(const std::vector<T>& input, Function function) {
        const std::shared_ptr<T> from = device_array<T>(input.size());
        const std::shared_ptr<float> to = device_array<float>(input.size());
        return vector_contender<float>(input.size(), [this, &input, from, to, function](std::vector<float>& out) {
            copy_in(input, from.get());
            thrust::transform(policy(), from.get(), from.get() + input.size(), to.get(), function);
            copy_out(to.get(), out);
        });
    }

    using Policy = decltype(thrust::cuda::par_nosync(std::declval<ScratchPool&>()));

    Policy policy() { return thrust::cuda::par_nosync(scratch_); }

    ScratchPool scratch_;
};

} // namespace

std::unique_ptr<Library> make_cub(const std::string& device) {
    return select_device(device) ? std::make_unique<Cub>() : nullptr;
}

std::unique_ptr<Library> make_thrust(const std::string& device) {
    return select_device(device) ? std::make_unique<Thrust>() : nullptr;
}

} // namespace bench
