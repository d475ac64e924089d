#pragma once
// What a row asks of clcoll and of its peers. C++17, because CUDA source includes it.

#include "rows/formulas.hpp"
#include "rows/matrices.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// One library's form of one row, with its inputs stored and its memory allocated. Empty if it has no such form.
template <class T>
struct Contender {
    /// The timed part. Returns when the result is stored and finished.
    std::function<void()> run;
    /// Returns the length of the latest result, and copies it to `out` if it fits in `capacity`.
    std::function<std::size_t(T* out, std::size_t capacity)> fetch;
    /// If it runs in another process: the microseconds of the latest run, as that process measured them.
    std::function<double()> own_time = nullptr;
};

/// A contender whose result is one value, read on the host inside the timed part.
template <class T, class Compute>
Contender<T> scalar_contender(const Compute& compute) {
    const auto result = std::make_shared<T>();
    return {[result, compute] { *result = compute(); },
            [result](T* out, std::size_t /*capacity*/) {
                *out = *result;
                return std::size_t{1};
            }};
}

/// A contender that times `write(out)`, where `out` is a vector of `n` elements made beforehand.
template <class T, class Write>
Contender<T> vector_contender(std::size_t n, const Write& write) {
    const auto result = std::make_shared<std::vector<T>>(n);
    return {[result, write] { write(*result); },
            [result](T* out, std::size_t capacity) {
                if (result->size() <= capacity) std::copy_n(result->data(), result->size(), out);
                return result->size();
            }};
}

/// Host memory that outlives the contender made from it.
template <class T>
struct Input {
    const T* data;
    std::size_t size;
};

/// Each takes an array `x`. Its results are fetched one after the other. python_peer.py lists them in this order too.
enum class WholeProgram : std::uint8_t {
    /// The sum, the least, the largest, the sum of squares, and how many are above 0.5.
    summary,
    /// `(x - mean) / sqrt(variance)`.
    standardize,
    /// `y = x * 0.5 + 1`, and `dot(y, y)`.
    store_and_norm,
    /// `sin(x) * x` and `cos(x) * x`.
    two_outputs,
    /// The most by which an element lies below the largest before it.
    drawdown,
    /// `x` is a square on a torus. Each step gives a cell the mean of itself and its four neighbours.
    heat_2000_steps,
    heat_200_steps,
    /// The first of those, where the host enqueues each step.
    heat_from_host,
    /// 200 steps of conjugate gradients towards `2.001 u[i] - u[i - 1] - u[i + 1] = x[i]`, where `u` is 0 outside.
    cg_200_steps
};

/// Work on each line of a matrix, whose other extent follows from the number of elements.
struct LineProgram {
    /// python_peer.py lists them in this order too.
    enum class Kind : std::uint8_t {
        softmax,
        /// The input and the result are `half`.
        half_softmax,
        /// `(x - mean) / sqrt(variance + 1e-5)`.
        layer_norm,
        sort
    };

    Kind kind;
    std::uint32_t length;
    int axis;
};

/// python_peer.py lists them in this order too.
enum class TableProgram : std::uint8_t {
    /// The mean of the values of each key, in the order of the keys. Those are all below `table_keys`.
    group_mean,
    /// Of the values.
    median,
    /// How many keys there are.
    distinct,
    /// The sum of each value times that of the other table's row with its key. No two of those have one key.
    join
};

constexpr std::uint32_t table_keys = 1U << 20;

struct Tables {
    Input<std::uint32_t> keys;
    Input<float> values;
    Input<std::uint32_t> other_keys;
    Input<float> other_values;
    /// Only clcoll is asked for this: the keys are stored with 64 bits, times 2^32.
    bool has_wide_keys;
};

inline int steps_of(WholeProgram program) {
    return program == WholeProgram::heat_2000_steps || program == WholeProgram::heat_from_host ? 2000 : 200;
}

/// Overrides the rows that it takes part in. A library outlives its contenders.
class Library {
public:
    explicit Library(std::string name) : name_(std::move(name)) {}
    virtual ~Library() = default;

    const std::string& name() const { return name_; }

    /// `cos(i / 100.0f)` of each element.
    virtual Contender<float> cosine(Input<std::int32_t> /*i*/) { return {}; }
    /// `a = b * 2 + 1`.
    virtual Contender<float> map(Input<float> /*b*/) { return {}; }
    /// `a += b + c * d`, on its own copy of `a`, once more with every run.
    virtual Contender<float> axpy(Input<float> /*a*/, Input<float> /*b*/, Input<float> /*c*/, Input<float> /*d*/) {
        return {};
    }
    virtual Contender<float> dot(Input<float> /*a*/, Input<float> /*b*/) { return {}; }
    /// The sum of the multiples of 3 among `mix(i)`, for `i < n`.
    virtual Contender<std::uint64_t> stream(std::uint32_t /*n*/) { return {}; }
    /// The odd values, in order.
    virtual Contender<std::uint32_t> compact(Input<std::uint32_t> /*values*/) { return {}; }
    /// The sum of `mass * speed` where `in_region`, over a stored array of `random_record(i)`, for `i < n`.
    virtual Contender<float> query(std::uint32_t /*n*/) { return {}; }

    virtual Contender<float> vector_cos(Input<float> /*x*/) { return {}; }
    virtual Contender<float> power(Input<float> /*x*/, float /*exponent*/) { return {}; }
    /// `exp(x) * log(x)`.
    virtual Contender<double> exp_log(Input<double> /*x*/) { return {}; }

    virtual Contender<float> line_program(LineProgram /*program*/, Input<float> /*x*/) { return {}; }
    virtual Contender<float> table_program(TableProgram /*program*/, const Tables& /*tables*/) { return {}; }
    virtual Contender<float> whole_program(WholeProgram /*program*/, Input<float> /*x*/) { return {}; }

    /// One step of Lloyd's algorithm: each centre moves to the mean of the points nearest to it, if there are any. A
    /// tie goes to the first centre. Here and in `nbody`, every library stores its structs field by field.
    virtual Contender<Point> kmeans(Input<Point> /*points*/, Input<Point> /*centres*/) { return {}; }
    /// Each body's acceleration, by `attraction` to every body.
    virtual Contender<Point> nbody(Input<Body> /*bodies*/, float /*softening*/) { return {}; }
    /// The `escape_count` of each pixel.
    virtual Contender<std::int32_t> mandelbrot(const Image& /*image*/) { return {}; }
    /// The mean of the paths' `discounted_payoff`.
    virtual Contender<float> monte_carlo(const CallOption& /*option*/, std::uint32_t /*paths*/) { return {}; }

    // These leave their inputs as they are. A result of pairs is fetched as all its keys, then all its values.

    /// Inclusive sums.
    virtual Contender<std::uint32_t> scan(Input<std::uint32_t> /*values*/) { return {}; }
    virtual Contender<std::uint32_t> sort(Input<std::uint32_t> /*keys*/) { return {}; }
    /// Stable, by key.
    virtual Contender<std::uint32_t> sort_pairs(Input<std::uint32_t> /*keys*/, Input<std::uint32_t> /*values*/) {
        return {};
    }
    /// Stable, by `is_smaller_fraction`.
    virtual Contender<std::uint32_t> sort_compare(Input<std::uint32_t> /*words*/) { return {}; }
    /// Each key once, ascending, with the sum of its values.
    virtual Contender<std::uint32_t> group(Input<std::uint32_t> /*keys*/, Input<std::uint32_t> /*values*/) {
        return {};
    }
    /// How often each number below `bins` occurs.
    virtual Contender<std::int64_t> histogram(Input<std::int32_t> /*samples*/, int /*bins*/) { return {}; }
    /// The `k` largest, descending.
    virtual Contender<std::uint32_t> top_k(Input<std::uint32_t> /*values*/, int /*k*/) { return {}; }
    virtual Contender<std::uint64_t> sum(Input<std::uint32_t> /*values*/) { return {}; }
    /// The sum of the values from each offset to the next.
    virtual Contender<std::uint32_t> segments(Input<std::uint32_t> /*values*/, Input<std::int32_t> /*offsets*/) {
        return {};
    }

    /// A copy within the device, as a yardstick for rows that have no peer there.
    virtual Contender<float> copy(Input<float> /*values*/) { return {}; }
    virtual Contender<float> sum_axis(Matrix /*matrix*/, int /*axis*/) { return {}; }
    virtual Contender<float> transpose(Matrix /*matrix*/) { return {}; }
    /// The sum of `weights[k] * x[i + k - stencil_radius]`, for `k < stencil_taps`, with the index clamped.
    virtual Contender<float> convolve(Input<float> /*x*/, Input<float> /*weights*/) { return {}; }
    /// The four neighbours, clamped, less four times the centre.
    virtual Contender<float> laplacian(Matrix /*matrix*/) { return {}; }
    virtual Contender<float> matmul(Matrix /*a*/, Matrix /*b*/) { return {}; }
    virtual Contender<double> spmv(Csr /*a*/, Input<double> /*x*/) { return {}; }
    /// The `x` of `a * x = b` after so many iterations of conjugate gradients, from zero in every run.
    virtual Contender<double> cg(Csr /*a*/, Input<double> /*b*/, int /*iterations*/) { return {}; }

    // These start or end in a vector, which outlives the contender. Every transfer is timed.

    /// `map`, from one vector into another.
    virtual Contender<float> host_map(const std::vector<float>& /*b*/) { return {}; }
    /// `cosine`, from one vector into another.
    virtual Contender<float> host_cosine(const std::vector<std::int32_t>& /*i*/) { return {}; }
    /// The sum.
    virtual Contender<float> host_reduce(const std::vector<float>& /*values*/) { return {}; }
    virtual Contender<float> to_device(const std::vector<float>& /*values*/) { return {}; }
    /// Copies an array that holds `values` into an existing vector.
    virtual Contender<float> to_host(const std::vector<float>& /*values*/) { return {}; }

private:
    std::string name_;
};

using Libraries = std::vector<std::unique_ptr<Library>>;

/// Works in `Context::current()`.
std::unique_ptr<Library> make_clcoll();

// Peers. Those that take a device's name are null if they cannot reach it.

std::unique_ptr<Library> make_cub(const std::string& device);
std::unique_ptr<Library> make_thrust(const std::string& device);
std::unique_ptr<Library> make_plain_cuda(const std::string& device);
std::unique_ptr<Library> make_cuda_copy(const std::string& device);
std::unique_ptr<Library> make_cublas(const std::string& device);
std::unique_ptr<Library> make_cusparse_alg1(const std::string& device);
std::unique_ptr<Library> make_cusparse_alg2(const std::string& device);
/// `peer` is "jax" or "torch".
std::unique_ptr<Library> make_python_peer(const std::string& peer, const std::string& device);
std::unique_ptr<Library> make_boost_compute(const std::string& platform, const std::string& device);
/// On the queue of `Context::current()`, which outlives it.
std::unique_ptr<Library> make_clblast();
std::unique_ptr<Library> make_memcpy();
std::unique_ptr<Library> make_serial();
std::unique_ptr<Library> make_branch_free();
std::unique_ptr<Library> make_tbb();
std::unique_ptr<Library> make_range_v3();
std::unique_ptr<Library> make_vector_math();
std::unique_ptr<Library> make_vqsort();
std::unique_ptr<Library> make_openblas();

// Beside a GPU, the host takes part only in the rows that ask whether leaving it pays.

std::unique_ptr<Library> make_serial_beside_gpu();
std::unique_ptr<Library> make_tbb_beside_gpu();

} // namespace bench
