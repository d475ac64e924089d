// Gives the loops in native/ their memory, and the interface of a library.

#include "libraries/host_contenders.hpp"
#include "libraries/native/loops.hpp"
#include "libraries/native/matrices.hpp"
#include "libraries/native/programs.hpp"

#include <algorithm>

namespace bench {
namespace {

/// Takes part in the rows that set a device of either class against the host.
class HostBaseline : public Library {
public:
    HostBaseline(std::string name, const native::Loops& loops) : Library(std::move(name)), loops_(loops) {}

    Contender<float> cosine(Input<std::int32_t> numbers) override {
        if (loops_.cosine == nullptr) return {};
        return array_contender(HostArray<float>(numbers.size), [this, numbers](float* out) {
            loops_.cosine(numbers.data, out, numbers.size);
            return numbers.size;
        });
    }

    Contender<float> host_map(const std::vector<float>& b) override {
        if (loops_.map == nullptr) return {};
        return vector_contender<float>(b.size(),
                                       [this, &b](std::vector<float>& a) { loops_.map(b.data(), a.data(), b.size()); });
    }

    Contender<float> host_cosine(const std::vector<std::int32_t>& numbers) override {
        if (loops_.cosine == nullptr) return {};
        return vector_contender<float>(numbers.size(), [this, &numbers](std::vector<float>& out) {
            loops_.cosine(numbers.data(), out.data(), numbers.size());
        });
    }

    Contender<float> host_reduce(const std::vector<float>& values) override {
        if (loops_.sum == nullptr) return {};
        return scalar_contender<float>([this, &values] { return loops_.sum(values.data(), values.size()); });
    }

private:
    native::Loops loops_;
};

/// Takes part in the rows for which it has a loop.
class HostLibrary : public HostBaseline {
public:
    HostLibrary(std::string name, const native::Loops& loops) : HostBaseline(std::move(name), loops), loops_(loops) {}

    Contender<float> map(Input<float> b) override {
        if (loops_.map == nullptr) return {};
        return array_contender(HostArray<float>(b.size), [this, b](float* a) {
            loops_.map(b.data, a, b.size);
            return b.size;
        });
    }

    Contender<float> axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) override {
        if (loops_.axpy == nullptr) return {};
        HostArray<float> copy(initial.size, [&](std::uint32_t i) { return initial.data[i]; });
        return array_contender(std::move(copy), [this, b, c, d](float* a) {
            loops_.axpy(a, b.data, c.data, d.data, b.size);
            return b.size;
        });
    }

    Contender<float> dot(Input<float> a, Input<float> b) override {
        if (loops_.dot == nullptr) return {};
        return scalar_contender<float>([this, a, b] { return loops_.dot(a.data, b.data, a.size); });
    }

    Contender<float> vector_cos(Input<float> x) override {
        if (loops_.vector_cos == nullptr) return {};
        return filling<float>(x.size, [this, x](float* out) { loops_.vector_cos(x.data, out, x.size); });
    }

    Contender<float> power(Input<float> x, float exponent) override {
        if (loops_.power == nullptr) return {};
        return filling<float>(x.size, [this, x, exponent](float* out) { loops_.power(x.data, exponent, out, x.size); });
    }

    Contender<double> exp_log(Input<double> x) override {
        if (loops_.exp_log == nullptr) return {};
        return filling<double>(x.size, [this, x](double* out) { loops_.exp_log(x.data, out, x.size); });
    }

    Contender<float> line_program(LineProgram program, Input<float> x) override {
        if (program.kind != LineProgram::Kind::softmax || program.axis == 0 || loops_.softmax == nullptr) return {};
        return array_contender(HostArray<float>(x.size), [this, program, x](float* out) {
            loops_.softmax(x.data, out, x.size / program.length, program.length);
            return x.size;
        });
    }

    Contender<float> table_program(TableProgram program, const Tables& tables) override {
        if (program != TableProgram::median || name() != "serial") return {};
        return scalar_contender<float>([values = tables.values, copy = std::make_shared<std::vector<float>>()] {
            copy->assign(values.data, values.data + values.size);
            const auto middle = copy->begin() + std::ssize(*copy) / 2;
            std::ranges::nth_element(*copy, middle);
            return *middle;
        });
    }

    Contender<float> whole_program(WholeProgram program, Input<float> x) override {
        if (program != WholeProgram::summary || loops_.summary == nullptr) return {};
        return vector_contender<float>(5, [this, x](std::vector<float>& out) {
            const native::Summary all = loops_.summary(x.data, x.size);
            out = {static_cast<float>(all.total), all.least, all.largest, static_cast<float>(all.squares),
                   static_cast<float>(all.above_half)};
        });
    }

    Contender<std::uint64_t> stream(std::uint32_t n) override {
        if (loops_.stream == nullptr) return {};
        return scalar_contender<std::uint64_t>([this, n] { return loops_.stream(0, n); });
    }

    Contender<std::uint32_t> compact(Input<std::uint32_t> values) override {
        if (loops_.compact == nullptr) return {};
        return array_contender(HostArray<std::uint32_t>(values.size), [this, values](std::uint32_t* odd) {
            return loops_.compact(values.data, odd, values.size);
        });
    }

    Contender<std::uint32_t> scan(Input<std::uint32_t> values) override {
        if (loops_.scan == nullptr) return {};
        return array_contender(HostArray<std::uint32_t>(values.size), [this, values](std::uint32_t* sums) {
            loops_.scan(values.data, sums, values.size, 0);
            return values.size;
        });
    }

    Contender<std::uint32_t> sort(Input<std::uint32_t> keys) override {
        if (loops_.sort == nullptr) return {};
        return array_contender(HostArray<std::uint32_t>(keys.size), [this, keys](std::uint32_t* sorted) {
            loops_.sort(keys.data, sorted, keys.size);
            return keys.size;
        });
    }

private:
    native::Loops loops_;
};

template <class Struct>
HostArray<float> field_of(Input<Struct> input, float Struct::* field) {
    return {input.size, [&](std::uint32_t i) { return input.data[i].*field; }};
}

/// Owns the fields of some points.
class HostPoints {
public:
    explicit HostPoints(std::size_t n) : x_(n), y_(n), z_(n), size_(n) {}
    template <class Struct>
    explicit HostPoints(Input<Struct> input)
        : x_(field_of(input, &Struct::x)), y_(field_of(input, &Struct::y)), z_(field_of(input, &Struct::z)),
          size_(input.size) {}

    template <class Float = const float>
    native::Points<Float> fields() {
        return {x_.data(), y_.data(), z_.data(), static_cast<int>(size_)};
    }

    std::size_t fetch(Point* out, std::size_t capacity) const {
        if (size_ > capacity) return size_;
        for (std::size_t i = 0; i < size_; ++i) out[i] = {x_[i], y_[i], z_[i]};
        return size_;
    }

private:
    HostArray<float> x_, y_, z_;
    std::size_t size_;
};

/// `write(out)` fills `n` points.
template <class Write>
Contender<Point> points_contender(std::size_t n, const Write& write) {
    const auto points = std::make_shared<HostPoints>(n);
    return {[points, write] { write(points->fields<float>()); },
            [points](Point* out, std::size_t capacity) { return points->fetch(out, capacity); }};
}

/// Takes part in the rows that are whole programs as well.
class HostLibraryWithPrograms : public HostLibrary {
public:
    HostLibraryWithPrograms(std::string name, const native::Loops& loops, const native::Programs& programs)
        : HostLibrary(std::move(name), loops), programs_(programs) {}

    Contender<Point> kmeans(Input<Point> point_input, Input<Point> centre_input) override {
        const auto points = std::make_shared<HostPoints>(point_input);
        const auto centres = std::make_shared<HostPoints>(centre_input);
        return points_contender(centre_input.size, [this, points, centres](native::Points<float> moved) {
            programs_.kmeans(points->fields(), centres->fields(), moved);
        });
    }

    Contender<Point> nbody(Input<Body> bodies, float softening) override {
        const auto positions = std::make_shared<HostPoints>(bodies);
        const auto mass = std::make_shared<HostArray<float>>(field_of(bodies, &Body::mass));
        return points_contender(bodies.size, [this, positions, mass, softening](native::Points<float> accelerations) {
            programs_.nbody({positions->fields(), mass->data()}, softening, accelerations);
        });
    }

    Contender<std::int32_t> mandelbrot(const Image& image) override {
        return array_contender(HostArray<std::int32_t>(pixels_of(image)), [this, image](std::int32_t* counts) {
            programs_.mandelbrot(image, counts);
            return pixels_of(image);
        });
    }

    Contender<float> monte_carlo(const CallOption& option, std::uint32_t paths) override {
        return scalar_contender<float>(
            [this, option, paths] { return programs_.monte_carlo(option, static_cast<int>(paths)); });
    }

private:
    native::Programs programs_;
};

/// And in the rows of axes, stencils and sparse matrices.
class HostLibraryWithMatrices final : public HostLibraryWithPrograms {
public:
    HostLibraryWithMatrices(std::string name, const native::Loops& loops, const native::Programs& programs,
                            const native::MatrixLoops& matrices)
        : HostLibraryWithPrograms(std::move(name), loops, programs), matrices_(matrices) {}

    Contender<float> sum_axis(Matrix matrix, int axis) override {
        const auto sum = axis == 0 ? matrices_.sum_columns : matrices_.sum_rows;
        return filling<float>(axis == 0 ? matrix.columns : matrix.rows,
                              [sum, matrix](float* sums) { sum(matrix, sums); });
    }

    Contender<float> convolve(Input<float> x, Input<float> weights) override {
        return filling<float>(x.size,
                              [this, x, weights](float* y) { matrices_.convolve(x.data, x.size, weights.data, y); });
    }

    Contender<float> laplacian(Matrix matrix) override {
        return filling<float>(matrix.rows * matrix.columns,
                              [this, matrix](float* out) { matrices_.laplacian(matrix, out); });
    }

    Contender<double> spmv(Csr a, Input<double> x) override {
        return filling<double>(a.rows, [this, a, x](double* y) { matrices_.spmv(a, x.data, y); });
    }

    Contender<double> cg(Csr a, Input<double> b, int iterations) override {
        const auto vector = [&] { return std::make_shared<HostArray<double>>(a.rows); };
        return filling<double>(a.rows, [this, a, b, iterations, r = vector(), p = vector(), q = vector()](double* x) {
            matrices_.cg(a, b.data, iterations, {x, r->data(), p->data(), q->data()});
        });
    }

private:
    native::MatrixLoops matrices_;
};

} // namespace

std::unique_ptr<Library> make_serial() {
    return std::make_unique<HostLibraryWithMatrices>("serial", native::serial_loops, native::serial_programs,
                                                     native::serial_matrix_loops);
}

std::unique_ptr<Library> make_serial_beside_gpu() {
    return std::make_unique<HostBaseline>("serial", native::serial_loops);
}

std::unique_ptr<Library> make_branch_free() {
    return std::make_unique<HostLibrary>("branch-free", native::branch_free_loops);
}

#ifdef BENCH_HAS_TBB
std::unique_ptr<Library> make_tbb() {
    return std::make_unique<HostLibraryWithMatrices>("tbb", native::tbb_loops, native::tbb_programs,
                                                     native::tbb_matrix_loops);
}

std::unique_ptr<Library> make_vector_math() {
    return std::make_unique<HostLibrary>("libmvec", native::vector_math_loops);
}

std::unique_ptr<Library> make_tbb_beside_gpu() { return std::make_unique<HostBaseline>("tbb", native::tbb_loops); }
#endif

#ifdef BENCH_HAS_RANGE_V3
std::unique_ptr<Library> make_range_v3() { return std::make_unique<HostLibrary>("range-v3", native::range_v3_loops); }
#endif

} // namespace bench
