#pragma once
// Six kernels of the kinds that NPBench collects. peer.py has the same ones for JAX.

#include <clcoll/clcoll.hpp>

namespace npbench {

using namespace clcoll;
using Vector = CLArray<float>;
using Matrix = CLArray<float, 2>;
using Volume = CLArray<float, 3>;

/// `m` less `margin` on each side of its first two axes, and moved by `down` and `right`.
template <int Rank>
CLView<float, Rank> inner(const CLView<float, Rank>& m, int margin, int down = 0, int right = 0) {
    return m.slice_axis(0, margin + down, m.shape()[0] - margin + down)
        .slice_axis(1, margin + right, m.shape()[1] - margin + right);
}

template <int Rank>
CLArray<float, Rank> softmax(const CLView<float, Rank>& x) {
    return fuse([&] {
        const auto e = exp(x - x.max_axis(-1, keep_axis));
        return (e / e.sum_axis(-1, keep_axis)).eval();
    });
}

inline Matrix jacobi_2d(Matrix a, Matrix b, int steps) {
    const auto relaxed = [](const CLView<float, 2>& m) {
        return 0.2F * (inner(m, 1) + inner(m, 1, 0, -1) + inner(m, 1, 0, 1) + inner(m, 1, 1) + inner(m, 1, -1));
    };
    for (int step = 0; step < steps; ++step) {
        b.assign({1, 1}, relaxed(a));
        a.assign({1, 1}, relaxed(b));
    }
    return a;
}

/// Horizontal diffusion with limited fluxes. `field` has a margin of 2 around the shape of `coefficient`.
inline Volume hdiff(const CLView<float, 3>& field, const Volume& coefficient) {
    const CLView<float, 3> laplacian = 4 * inner(field, 1) - (inner(field, 1, 1) + inner(field, 1, -1) +
                                                              inner(field, 1, 0, 1) + inner(field, 1, 0, -1));
    const auto outflow = [&](int down, int right) {
        const auto flux = inner(laplacian, 1, down, right) - inner(laplacian, 1);
        return select(flux * (inner(field, 2, down, right) - inner(field, 2)) > 0, 0.0F, flux);
    };
    return inner(field, 2) - coefficient * (outflow(1, 0) + outflow(-1, 0) + outflow(0, 1) + outflow(0, -1));
}

struct Layer {
    Matrix weights;
    Vector bias;
};

inline Matrix mlp(const Matrix& x, const Layer& first, const Layer& second, const Layer& third) {
    const auto dense = [](const auto& in, const Layer& layer) {
        return matmul(in, layer.weights) + layer.bias.new_axis(0);
    };
    return softmax(dense(max(dense(max(dense(x, first), 0.0F), second), 0.0F), third));
}

inline Matrix covariance(const Matrix& samples) {
    const Matrix centred = samples - samples.mean_axis(0, keep_axis);
    return matmul(centred.transpose(), centred) / static_cast<float>(samples.shape()[0] - 1);
}

/// The mean of `data` in each of `rings` rings of equal width.
inline Vector azimint_naive(const Vector& data, const Vector& radius, int rings) {
    const auto edges = (radius.max() * (iota(rings + 1) / static_cast<float>(rings))).eval();
    const auto inside =
        edges.take(rings).new_axis(1) <= radius.new_axis(0) && radius.new_axis(0) < edges.drop(1).new_axis(1);
    const auto [sums, counts] = zip(select(inside, data.new_axis(0), 0.0F), inside).sum_axis(1);
    return sums / cast<float>(counts);
}

} // namespace npbench
