// Boost.Compute's algorithms, on the OpenCL device that clcoll uses.

#include "libraries/library.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/function.hpp>
#include <boost/compute/iterator/counting_iterator.hpp>
#include <boost/compute/iterator/transform_iterator.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/system.hpp>
#include <boost/compute/utility/program_cache.hpp>

namespace bench {
namespace {

namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::get;

template <class T>
using Array = std::shared_ptr<compute::vector<T>>;

constexpr const char* cosine_source = "float cosine(int i) { return cos(i / 100.0f); }";
constexpr const char* stream_term_source = R"(
    ulong stream_term(uint x) {
        x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu; x ^= x >> 16;
        return x % 3 == 0 ? x : 0;
    })";

class BoostCompute final : public Library {
public:
    explicit BoostCompute(const compute::device& device)
        : Library("boost-compute"), context_(device), queue_(context_, device),
          programs_(compute::program_cache::get_global_cache(context_)) {}
    // Left to static destructors, the programs would be released after the driver has shut down.
    ~BoostCompute() override { programs_->clear(); }

    Contender<float> cosine(Input<std::int32_t> input) override {
        // Its algorithms take no build options, and by default a GPU may round the division too loosely for the check.
        if ((queue_.get_device().type() & compute::device::gpu) != 0) return {};
        const Array<float> out = allocate<float>(input.size);
        const auto function = compute::make_function_from_source<float(int)>("cosine", cosine_source);
        return array_contender(out, [this, out, function, numbers = upload(input)] {
            return compute::transform(numbers->begin(), numbers->end(), out->begin(), function, queue_);
        });
    }

    Contender<float> map(Input<float> input) override {
        const Array<float> a = allocate<float>(input.size);
        return array_contender(a, [this, a, b = upload(input)] {
            return compute::transform(b->begin(), b->end(), a->begin(), _1 * 2.0F + 1.0F, queue_);
        });
    }

    Contender<float> axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) override {
        const Array<float> a = upload(initial);
        return array_contender(a, [this, a, b = upload(b), c = upload(c), d = upload(d)] {
            return compute::transform(
                compute::make_zip_iterator(boost::make_tuple(a->begin(), b->begin(), c->begin(), d->begin())),
                compute::make_zip_iterator(boost::make_tuple(a->end(), b->end(), c->end(), d->end())), a->begin(),
                get<0>(_1) + (get<1>(_1) + get<2>(_1) * get<3>(_1)), queue_);
        });
    }

    Contender<float> dot(Input<float> a, Input<float> b) override {
        return scalar_contender<float>([this, a = upload(a), b = upload(b)] {
            const auto pairs = compute::make_zip_iterator(boost::make_tuple(a->begin(), b->begin()));
            return sum<float>(compute::make_transform_iterator(pairs, get<0>(_1) * get<1>(_1)), a->size());
        });
    }

    Contender<std::uint64_t> stream(std::uint32_t n) override {
        const auto term = compute::make_function_from_source<cl_ulong(cl_uint)>("stream_term", stream_term_source);
        return scalar_contender<std::uint64_t>([this, n, term] {
            return sum<compute::ulong_>(compute::make_transform_iterator(compute::make_counting_iterator(0U), term), n);
        });
    }

    Contender<std::uint32_t> compact(Input<std::uint32_t> input) override {
        const Array<std::uint32_t> odd = allocate<std::uint32_t>(input.size);
        return array_contender(odd, [this, odd, values = upload(input)] {
            return compute::copy_if(values->begin(), values->end(), odd->begin(), _1 % 2 == 1, queue_);
        });
    }

private:
    template <class T>
    Array<T> allocate(std::size_t n) {
        return std::make_shared<compute::vector<T>>(n, context_);
    }

    template <class T>
    Array<T> upload(Input<T> input) {
        Array<T> array = allocate<T>(input.size);
        queue_.enqueue_write_buffer(array->get_buffer(), 0, input.size * sizeof(T), input.data);
        return array;
    }

    /// By `reduce`, because `accumulate` and `inner_product` are documented to add floats serially.
    template <class Total, class Iterator>
    Total sum(const Iterator& first, std::size_t n) {
        Total total = 0;
        compute::reduce(first, first + static_cast<std::ptrdiff_t>(n), &total, compute::plus<Total>(), queue_);
        return total;
    }

    /// `enqueue` returns the end of what it writes to `result`.
    template <class T, class Enqueue>
    Contender<T> array_contender(const Array<T>& result, const Enqueue& enqueue) {
        const auto size = std::make_shared<std::size_t>();
        return {[this, size, enqueue] {
                    *size = enqueue().get_index();
                    queue_.finish();
                },
                [this, size, result](T* out, std::size_t capacity) {
                    if (*size > 0 && *size <= capacity) {
                        queue_.enqueue_read_buffer(result->get_buffer(), 0, *size * sizeof(T), out);
                    }
                    return *size;
                }};
    }

    compute::context context_;
    compute::command_queue queue_;
    boost::shared_ptr<compute::program_cache> programs_;
};

} // namespace

std::unique_ptr<Library> make_boost_compute(const std::string& platform, const std::string& device) {
    for (const compute::device& candidate : compute::system::devices()) {
        // A search, because drivers pad the names that clcoll reports trimmed.
        if (candidate.platform().name().find(platform) != std::string::npos &&
            candidate.name().find(device) != std::string::npos) {
            return std::make_unique<BoostCompute>(candidate);
        }
    }
    return nullptr;
}

} // namespace bench
