#pragma once
// clcoll's side of every row: ordinary user code, with default options.

#include "libraries/library.hpp"

#include <clcoll/clcoll.hpp>

#include <span>

namespace bench {

class Clcoll final : public Library {
public:
    Clcoll() : Library("clcoll") {}

    Contender<float> cosine(Input<std::int32_t> input) override;
    Contender<float> map(Input<float> input) override;
    Contender<float> axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) override;
    Contender<float> dot(Input<float> a, Input<float> b) override;
    Contender<std::uint64_t> stream(std::uint32_t n) override;
    Contender<std::uint32_t> compact(Input<std::uint32_t> input) override;
    Contender<float> query(std::uint32_t n) override;

    Contender<float> vector_cos(Input<float> input) override;
    Contender<float> power(Input<float> input, float exponent) override;
    Contender<double> exp_log(Input<double> input) override;

    Contender<float> line_program(LineProgram program, Input<float> input) override;
    Contender<float> table_program(TableProgram program, const Tables& tables) override;
    Contender<float> whole_program(WholeProgram program, Input<float> input) override;

    Contender<Point> kmeans(Input<Point> points, Input<Point> centres) override;
    Contender<Point> nbody(Input<Body> bodies, float softening) override;
    Contender<std::int32_t> mandelbrot(const Image& image) override;
    Contender<float> monte_carlo(const CallOption& option, std::uint32_t paths) override;

    Contender<std::uint32_t> scan(Input<std::uint32_t> input) override;
    Contender<std::uint32_t> sort(Input<std::uint32_t> input) override;
    Contender<std::uint32_t> sort_pairs(Input<std::uint32_t> keys, Input<std::uint32_t> values) override;
    Contender<std::uint32_t> sort_compare(Input<std::uint32_t> input) override;
    Contender<std::uint32_t> group(Input<std::uint32_t> keys, Input<std::uint32_t> values) override;
    Contender<std::int64_t> histogram(Input<std::int32_t> input, int bins) override;
    Contender<std::uint32_t> top_k(Input<std::uint32_t> input, int k) override;
    Contender<std::uint64_t> sum(Input<std::uint32_t> input) override;
    Contender<std::uint32_t> segments(Input<std::uint32_t> values, Input<std::int32_t> offsets) override;

    Contender<float> sum_axis(Matrix matrix, int axis) override;
    Contender<float> transpose(Matrix matrix) override;
    Contender<float> convolve(Input<float> input, Input<float> weights) override;
    Contender<float> laplacian(Matrix matrix) override;
    Contender<float> matmul(Matrix a, Matrix b) override;
    Contender<double> spmv(Csr a, Input<double> x) override;
    Contender<double> cg(Csr a, Input<double> b, int iterations) override;

    Contender<float> host_map(const std::vector<float>& b) override;
    Contender<float> host_cosine(const std::vector<std::int32_t>& numbers) override;
    Contender<float> host_reduce(const std::vector<float>& values) override;
    Contender<float> to_device(const std::vector<float>& values) override;
    Contender<float> to_host(const std::vector<float>& values) override;

private:
    template <class T>
    static clcoll::CLArray<T> upload(Input<T> input) {
        return clcoll::CLArray<T>(std::span<const T>(input.data, input.size));
    }

    template <class T>
    static clcoll::CLArray<T> zeros(std::size_t n) {
        return clcoll::CLArray<T>(static_cast<std::int64_t>(n));
    }

    /// A contender that times `update(array)` until the array is finished.
    template <class T, int Rank, class Update>
    static Contender<T> array_contender(clcoll::CLArray<T, Rank> initial, const Update& update) {
        const auto array = std::make_shared<clcoll::CLArray<T, Rank>>(std::move(initial));
        return {[array, update] {
                    update(*array);
                    array->wait();
                },
                [array](T* out, std::size_t capacity) {
                    const auto size = static_cast<std::size_t>(array->size());
                    if (size <= capacity) array->flatten().copy_to(std::span<T>(out, size));
                    return size;
                }};
    }
};

} // namespace bench
