#pragma once
// The kernels as plain loops over row-major numbers, to check them by.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace npbench::plain {

using Numbers = std::vector<float>;
using std::size_t;

inline Numbers softmax(Numbers x, size_t n) {
    for (size_t first = 0; first < x.size(); first += n) {
        const float largest = *std::max_element(&x[first], &x[first] + n);
        float total = 0;
        for (size_t i = first; i < first + n; ++i) total += x[i] = std::exp(x[i] - largest);
        for (size_t i = first; i < first + n; ++i) x[i] /= total;
    }
    return x;
}

inline Numbers jacobi_2d(Numbers a, Numbers b, size_t n, int steps) {
    for (int sweep = 0; sweep < 2 * steps; ++sweep) {
        for (size_t i = n; i < n * (n - 1); ++i) {
            if (i % n != 0 && i % n != n - 1) b[i] = 0.2F * (a[i] + a[i - 1] + a[i + 1] + a[i + n] + a[i - n]);
        }
        a.swap(b);
    }
    return a;
}

/// `coefficient` is n x n x depth.
inline Numbers hdiff(const Numbers& field, Numbers coefficient, size_t n, size_t depth) {
    const size_t down = (n + 4) * depth;
    const auto laplacian = [&](size_t p) {
        return 4 * field[p] - (field[p + down] + field[p - down] + field[p + depth] + field[p - depth]);
    };
    for (size_t i = 0; i < coefficient.size(); ++i) {
        const size_t p = (i / (n * depth) + 2) * down + 2 * depth + i % (n * depth);
        float outflow = 0;
        for (const size_t q : {p + down, p - down, p + depth, p - depth}) {
            const float flux = laplacian(q) - laplacian(p);
            outflow += flux * (field[q] - field[p]) > 0 ? 0 : flux;
        }
        coefficient[i] = field[p] - coefficient[i] * outflow;
    }
    return coefficient;
}

/// No result is below `least`.
inline Numbers dense(const Numbers& x, const Numbers& weights, const Numbers& bias, float least) {
    const size_t inputs = weights.size() / bias.size();
    Numbers y(x.size() / inputs * bias.size());
    for (size_t i = 0; i < y.size(); ++i) {
        const size_t column = i % bias.size();
        for (size_t k = 0; k < inputs; ++k) y[i] += x[i / bias.size() * inputs + k] * weights[k * bias.size() + column];
        y[i] = std::max(y[i] + bias[column], least);
    }
    return y;
}

inline Numbers covariance(const Numbers& samples, size_t n) {
    const size_t count = samples.size() / n;
    Numbers means(n);
    for (size_t i = 0; i < samples.size(); ++i) means[i % n] += samples[i] / static_cast<float>(count);
    Numbers result(n * n);
    for (size_t i = 0; i < result.size(); ++i) {
        for (size_t k = 0; k < count; ++k)
            result[i] += (samples[k * n + i / n] - means[i / n]) * (samples[k * n + i % n] - means[i % n]);
        result[i] /= static_cast<float>(count - 1);
    }
    return result;
}

inline Numbers azimint_naive(const Numbers& data, const Numbers& radius, int rings) {
    const float largest = *std::max_element(radius.begin(), radius.end());
    const auto edge = [&](int ring) { return largest * (static_cast<float>(ring) / static_cast<float>(rings)); };
    Numbers means;
    for (int ring = 0; ring < rings; ++ring) {
        float total = 0;
        float count = 0;
        for (size_t i = 0; i < data.size(); ++i) {
            if (radius[i] < edge(ring) || radius[i] >= edge(ring + 1)) continue;
            total += data[i];
            ++count;
        }
        means.push_back(total / count);
    }
    return means;
}

} // namespace npbench::plain
