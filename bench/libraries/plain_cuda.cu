// The whole programs as plain CUDA kernels: a thread for each element, with no fast math and no shared-memory tiles.

#include "libraries/cuda_memory.cuh"
#include "rows/formulas.hpp"

#include <cub/block/block_reduce.cuh>

#include <vector>

namespace bench {
namespace {

constexpr int block_size = 256;
constexpr int block_side = 16;

unsigned blocks_for(int n, int size = block_size) { return static_cast<unsigned>((n + size - 1) / size); }

__device__ int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

// Each field is a parameter of its own, since nvcc ignores __restrict__ on the members of a struct.

__global__ void add_to_clusters(const float* __restrict__ x, const float* __restrict__ y, const float* __restrict__ z,
                                int n, const float* __restrict__ centre_x, const float* __restrict__ centre_y,
                                const float* __restrict__ centre_z, int k, float* __restrict__ sum_x,
                                float* __restrict__ sum_y, float* __restrict__ sum_z, int* __restrict__ counts) {
    const int i = thread_index();
    if (i >= n) return;
    const Point point{x[i], y[i], z[i]};
    float least = INFINITY;
    int nearest = 0;
    for (int c = 0; c < k; ++c) {
        const float distance = squared_distance(point, Point{centre_x[c], centre_y[c], centre_z[c]});
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    atomicAdd(&sum_x[nearest], point.x);
    atomicAdd(&sum_y[nearest], point.y);
    atomicAdd(&sum_z[nearest], point.z);
    atomicAdd(&counts[nearest], 1);
}

/// Turns the sums in `x`, `y` and `z` into the new centres.
__global__ void move_centres(const float* __restrict__ centre_x, const float* __restrict__ centre_y,
                             const float* __restrict__ centre_z, int k, float* __restrict__ x, float* __restrict__ y,
                             float* __restrict__ z, const int* __restrict__ counts) {
    const int c = thread_index();
    if (c >= k) return;
    const auto count = static_cast<float>(counts[c]);
    x[c] = count == 0 ? centre_x[c] : x[c] / count;
    y[c] = count == 0 ? centre_y[c] : y[c] / count;
    z[c] = count == 0 ? centre_z[c] : z[c] / count;
}

__global__ void accelerate(const float* __restrict__ x, const float* __restrict__ y, const float* __restrict__ z,
                           const float* __restrict__ mass, int n, float softening, float* __restrict__ out_x,
                           float* __restrict__ out_y, float* __restrict__ out_z) {
    const int i = thread_index();
    if (i >= n) return;
    const Point at{x[i], y[i], z[i]};
    Point total{};
    for (int j = 0; j < n; ++j) {
        const float dx = x[j] - at.x;
        const float dy = y[j] - at.y;
        const float dz = z[j] - at.z;
        const float strength = attraction(mass[j], dx, dy, dz, softening);
        total.x += strength * dx;
        total.y += strength * dy;
        total.z += strength * dz;
    }
    out_x[i] = total.x;
    out_y[i] = total.y;
    out_z[i] = total.z;
}

__global__ void count_escapes(Image image, std::int32_t* __restrict__ counts) {
    const int column = thread_index();
    const auto row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (row >= image.rows || column >= image.columns) return;
    counts[row * image.columns + column] = escape_count(image, row, column);
}

__device__ float path_payoff(const CallOption& option, int path) {
    float log_return = 0;
    for (int step = 0; step < option.steps; ++step) {
        log_return += step_gain(option, normal_of<float>(step_bits(option, path, step)));
    }
    return discounted_payoff(option, log_return);
}

__global__ void add_payoffs(CallOption option, int paths, double* __restrict__ total) {
    using BlockReduce = cub::BlockReduce<float, block_size>;
    __shared__ BlockReduce::TempStorage scratch;
    const int path = thread_index();
    const float subtotal = BlockReduce(scratch).Sum(path < paths ? path_payoff(option, path) : 0.0F);
    if (threadIdx.x == 0) atomicAdd(total, double{subtotal});
}

// The hash tables are told their size, and take all ones for a free slot.

constexpr unsigned resident_blocks = 4224;
constexpr unsigned free_key = ~0U;
constexpr unsigned long long free_row = ~0ULL;

__device__ unsigned slot_of(unsigned key, int bits) { return key * 0x9e3779b1U >> (32 - bits); }
__device__ unsigned after(unsigned slot, int bits) { return (slot + 1) & ((1U << bits) - 1); }
__device__ int thread_count() { return static_cast<int>(gridDim.x * blockDim.x); }

__device__ void add_from_block(double own, double* total) {
    using BlockReduce = cub::BlockReduce<double, block_size>;
    __shared__ BlockReduce::TempStorage scratch;
    const double subtotal = BlockReduce(scratch).Sum(own);
    if (threadIdx.x == 0) atomicAdd(total, subtotal);
}

__global__ void insert_rows(const unsigned* keys, const float* values, int n, unsigned long long* table, int bits) {
    for (int i = thread_index(); i < n; i += thread_count()) {
        const unsigned long long row = static_cast<unsigned long long>(__float_as_uint(values[i])) << 32 | keys[i];
        for (unsigned slot = slot_of(keys[i], bits); atomicCAS(table + slot, free_row, row) != free_row;)
            slot = after(slot, bits);
    }
}

__global__ void add_matches(const unsigned* keys, const float* values, int n, const unsigned long long* table, int bits,
                            double* total) {
    double own = 0;
    for (int i = thread_index(); i < n; i += thread_count()) {
        const unsigned key = __ldcs(keys + i);
        const float value = __ldcs(values + i);
        unsigned slot = slot_of(key, bits);
        unsigned long long row = table[slot];
        for (; row != free_row && static_cast<unsigned>(row) != key; row = table[slot]) slot = after(slot, bits);
        if (row != free_row) own += __uint_as_float(static_cast<unsigned>(row >> 32)) * value;
    }
    add_from_block(own, total);
}

__global__ void count_keys(const unsigned* keys, int n, unsigned* table, int bits, double* total) {
    unsigned own = 0;
    for (int i = thread_index(); i < n; i += thread_count()) {
        const unsigned key = __ldcs(keys + i);
        for (unsigned slot = slot_of(key, bits);; slot = after(slot, bits)) {
            unsigned seen = table[slot];
            if (seen == free_key) seen = atomicCAS(table + slot, free_key, key);
            own += seen == free_key ? 1 : 0;
            if (seen == free_key || seen == key) break;
        }
    }
    add_from_block(own, total);
}

__global__ void diffuse(const float* __restrict__ in, int side, float* __restrict__ out) {
    const int i = thread_index();
    if (i >= side * side) return;
    const int row = i / side;
    const int column = i % side;
    const int up = row == 0 ? side - 1 : row - 1;
    const int down = row == side - 1 ? 0 : row + 1;
    const int left = column == 0 ? side - 1 : column - 1;
    const int right = column == side - 1 ? 0 : column + 1;
    out[i] = 0.2F * (in[i] + in[up * side + column] + in[down * side + column] + in[row * side + left] +
                     in[row * side + right]);
}

/// What `enqueue` puts in a stream, as a CUDA graph.
template <class Enqueue>
std::shared_ptr<CUgraphExec_st> capture(Enqueue enqueue) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    enqueue(cudaStreamPerThread);
    check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphDestroy(graph));
    return {executable, cudaGraphExecDestroy};
}

template <class T>
void clear(const std::shared_ptr<T>& array, int n) {
    check(cudaMemsetAsync(array.get(), 0, static_cast<std::size_t>(n) * sizeof(T)));
}

template <class Struct>
std::shared_ptr<float> upload_field(Input<Struct> input, float Struct::* field) {
    std::vector<float> values(input.size);
    for (std::size_t i = 0; i < input.size; ++i) values[i] = input.data[i].*field;
    return upload(Input<float>{values.data(), values.size()});
}

/// Points stored field by field.
struct Points {
    std::shared_ptr<float> x, y, z;
    int size;
};

Points allocate_points(std::size_t n) {
    return {device_array<float>(n), device_array<float>(n), device_array<float>(n), static_cast<int>(n)};
}

template <class Struct>
Points upload_points(Input<Struct> input) {
    return {upload_field(input, &Struct::x), upload_field(input, &Struct::y), upload_field(input, &Struct::z),
            static_cast<int>(input.size)};
}

/// A contender that times `enqueue` until `result` is finished.
template <class Enqueue>
Contender<Point> points_contender(const Points& result, Enqueue enqueue) {
    return {[enqueue] {
                enqueue();
                finish();
            },
            [result](Point* out, std::size_t capacity) {
                const auto n = static_cast<std::size_t>(result.size);
                if (n > capacity) return n;
                std::vector<float> x(n), y(n), z(n);
                download(result.x.get(), n, x.data(), n);
                download(result.y.get(), n, y.data(), n);
                download(result.z.get(), n, z.data(), n);
                for (std::size_t i = 0; i < n; ++i) out[i] = {x[i], y[i], z[i]};
                return n;
            }};
}

class PlainCuda final : public Library {
public:
    PlainCuda() : Library("plain-cuda") {}

    Contender<float> table_program(TableProgram program, const Tables& tables) override {
        if (program < TableProgram::distinct) return {};
        const bool joins = program == TableProgram::join;
        const int bits =
            static_cast<int>(std::ceil(std::log2(joins ? 2.0 * tables.other_keys.size : 4.0 * table_keys)));
        const std::size_t words = std::size_t{joins ? 2U : 1U} << bits;
        return scalar_contender<float>([=, n = static_cast<int>(tables.keys.size),
                                        others = static_cast<int>(tables.other_keys.size), keys = upload(tables.keys),
                                        values = upload(tables.values), other_keys = upload(tables.other_keys),
                                        other_values = upload(tables.other_values),
                                        table = device_array<unsigned>(words), total = device_array<double>(1),
                                        on_host = pinned_value<double>()] {
            clear(total, 1);
            check(cudaMemsetAsync(table.get(), 0xff, words * sizeof(unsigned)));
            auto* const rows = reinterpret_cast<unsigned long long*>(table.get());
            if (joins) {
                insert_rows<<<resident_blocks, block_size>>>(other_keys.get(), other_values.get(), others, rows, bits);
                add_matches<<<resident_blocks, block_size>>>(keys.get(), values.get(), n, rows, bits, total.get());
            } else {
                count_keys<<<resident_blocks, block_size>>>(keys.get(), n, table.get(), bits, total.get());
            }
            check(cudaGetLastError());
            download(total.get(), 1, on_host.get(), 1);
            return static_cast<float>(*on_host);
        });
    }

    Contender<float> whole_program(WholeProgram program, Input<float> x) override {
        if (program != WholeProgram::heat_2000_steps) return {};
        const std::shared_ptr<float> first = upload(x);
        const std::shared_ptr<float> grids[]{device_array<float>(x.size), device_array<float>(x.size)};
        const int side = static_cast<int>(std::lround(std::sqrt(x.size)));
        const int steps = steps_of(program);
        const auto graph = capture([&](cudaStream_t stream) {
            for (int step = 0; step < steps; ++step) {
                diffuse<<<blocks_for(side * side), block_size, 0, stream>>>((step == 0 ? first : grids[step % 2]).get(),
                                                                            side, grids[(step + 1) % 2].get());
            }
        });
        return array_contender(grids[steps % 2], x.size,
                               [first, grids, graph] { check(cudaGraphLaunch(graph.get(), nullptr)); });
    }

    Contender<Point> kmeans(Input<Point> point_input, Input<Point> centre_input) override {
        const Points points = upload_points(point_input);
        const Points centres = upload_points(centre_input);
        const Points sums = allocate_points(centre_input.size);
        const std::shared_ptr<int> counts = device_array<int>(centre_input.size);
        return points_contender(sums, [points, centres, sums, counts, k = centres.size] {
            clear(sums.x, k);
            clear(sums.y, k);
            clear(sums.z, k);
            clear(counts, k);
            add_to_clusters<<<blocks_for(points.size), block_size>>>(
                points.x.get(), points.y.get(), points.z.get(), points.size, centres.x.get(), centres.y.get(),
                centres.z.get(), k, sums.x.get(), sums.y.get(), sums.z.get(), counts.get());
            move_centres<<<blocks_for(k), block_size>>>(centres.x.get(), centres.y.get(), centres.z.get(), k,
                                                        sums.x.get(), sums.y.get(), sums.z.get(), counts.get());
            check(cudaGetLastError());
        });
    }

    Contender<Point> nbody(Input<Body> bodies, float softening) override {
        const Points at = upload_points(bodies);
        const Points out = allocate_points(bodies.size);
        return points_contender(out, [at, out, softening, mass = upload_field(bodies, &Body::mass)] {
            accelerate<<<blocks_for(at.size), block_size>>>(at.x.get(), at.y.get(), at.z.get(), mass.get(), at.size,
                                                            softening, out.x.get(), out.y.get(), out.z.get());
            check(cudaGetLastError());
        });
    }

    Contender<std::int32_t> mandelbrot(const Image& image) override {
        const std::shared_ptr<std::int32_t> counts = device_array<std::int32_t>(pixels_of(image));
        return array_contender(counts, pixels_of(image), [image, counts] {
            const dim3 blocks(blocks_for(image.columns, block_side), blocks_for(image.rows, block_side));
            count_escapes<<<blocks, dim3(block_side, block_side)>>>(image, counts.get());
            check(cudaGetLastError());
        });
    }

    Contender<float> monte_carlo(const CallOption& option, std::uint32_t paths) override {
        const std::shared_ptr<double> total = device_array<double>(1);
        const std::shared_ptr<double> on_host = pinned_value<double>();
        return scalar_contender<float>([option, total, on_host, n = static_cast<int>(paths)] {
            clear(total, 1);
            add_payoffs<<<blocks_for(n), block_size>>>(option, n, total.get());
            check(cudaGetLastError());
            download(total.get(), 1, on_host.get(), 1);
            return static_cast<float>(*on_host / n);
        });
    }
};

} // namespace

std::unique_ptr<Library> make_plain_cuda(const std::string& device) {
    return select_device(device) ? std::make_unique<PlainCuda>() : nullptr;
}

} // namespace bench
