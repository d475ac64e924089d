// Several axes, stencils and matrices. Each step folds its source into a grid, and flattens the result.

#include "machine.hpp"

#include <numeric>

namespace fuzz {
namespace {

template <class T>
struct Matrix {
    Matrix(Machine& m, const Value<T>& a)
        : columns(m.below(m.flip() ? 40 : a.size()) + 1), rows(a.size() / columns), flat(a.take(rows * columns)) {
        if (m.flip()) std::swap(rows, columns);
        device = flat.device.reshape({rows, columns});
    }

    T operator()(Index i, Index j) const { return flat.host[i * columns + j]; }

    Index columns;
    Index rows;
    Value<T> flat;
    CLView<T, 2> device;
};

template <class F>
auto tabulate_rows(Index rows, Index columns, const F& f) {
    return tabulate(rows * columns, [&](Index k) { return f(k / columns, k % columns); });
}

template <class T>
std::vector<std::vector<T>> lines_of(const Matrix<T>& a, Index axis) {
    return tabulate(axis == 0 ? a.columns : a.rows, [&](Index line) {
        return tabulate(axis == 0 ? a.rows : a.columns, [&](Index k) { return axis == 0 ? a(k, line) : a(line, k); });
    });
}

/// -1 for a zero.
Index position_within(Index i, Index n, Boundary boundary) {
    while (i < 0 || i >= n) {
        if (boundary == Boundary::zero) return -1;
        if (boundary == Boundary::clamp || n == 1) return std::clamp<Index>(i, 0, n - 1);
        i = boundary == Boundary::wrap ? i + (i < 0 ? n : -n) : i < 0 ? -i : 2 * (n - 1) - i;
    }
    return i;
}

Boundary random_boundary(Machine& m) {
    return std::array{Boundary::clamp, Boundary::wrap, Boundary::mirror, Boundary::zero}[m.below(4)];
}

} // namespace

std::vector<Step> shape_steps() {
    return {
        {"transpose", Types<std::int8_t, float, Record>{},
         []<class T>(Machine& m, const Value<T>& source) {
             const Matrix a(m, source);
             m.put(a.device.transpose().flatten(),
                   tabulate_rows(a.columns, a.rows, [&](Index j, Index i) { return a(i, j); }));
         }},
        {"replicate and permute_axes", words,
         [](Machine& m, const Value<Word>& source) {
             const Matrix a(m, source);
             const Index copies = m.below(4);
             m.put(a.device.replicate(0, copies).permute_axes(2, 0, 1).flatten(),
                   tabulate_rows(a.columns * copies, a.rows, [&](Index k, Index i) { return a(i, k / copies); }));
         }},
        {"slice_axis and at", words,
         [](Machine& m, const Value<Word>& source) {
             const Matrix a(m, source);
             if (m.flip() && a.columns > 0) {
                 const Index j = m.below(a.columns);
                 return m.put(a.device.at(1, j), tabulate(a.rows, [&](Index i) { return a(i, j); }));
             }
             m.put(a.device.slice_axis(1, 1, a.columns, 2).flatten(),
                   tabulate_rows(a.rows, a.columns / 2, [&](Index i, Index j) { return a(i, 1 + 2 * j); }));
         }},
        {"backpermute and generate", words,
         [](Machine& m, const Value<Word>& source) {
             const Matrix a(m, source);
             const auto shear = [n = a.columns](auto i, auto j) { return std::pair(i, (i + j) % n); };
             const auto marks = generate({a.rows, a.columns}, [&](auto i, auto j) { return a.device(i, j) * 3U; });
             m.put((a.device.backpermute({a.rows, a.columns}, shear) + marks).flatten(),
                   tabulate_rows(a.rows, a.columns,
                                 [&](Index i, Index j) { return a(i, shear(i, j).second) + a(i, j) * 3U; }));
         }},
        {"sum_axis", Types<std::int8_t, float>{},
         []<class T>(Machine& m, const Value<T>& source) {
             const Index axis = m.below(2);
             const Matrix a(m, source);
             std::vector<Index> sums(axis == 0 ? a.columns : a.rows);
             for (Index k = 0; k < a.flat.size(); ++k)
                 sums[axis == 0 ? k % a.columns : k / a.columns] += static_cast<Index>(a.flat.host[k]);
             m.put_bits(a.device.sum_axis(axis), sums);
         }},
        {"reduce_axis", words,
         [](Machine& m, const Value<Word>& source) {
             const Index axis = m.below(2);
             const Matrix a(m, source.map(link));
             const Word init = m.word();
             std::vector<Word> totals(axis == 0 ? a.columns : a.rows, init);
             for (Index k = 0; k < a.flat.size(); ++k) {
                 Word& total = totals[axis == 0 ? k % a.columns : k / a.columns];
                 total = chain(total, a.flat.host[k]);
             }
             m.put(a.device.reduce_axis(axis, init, chain), totals);
         }},
        {"scan_axis", words,
         [](Machine& m, const Value<Word>& source) {
             const Index axis = m.below(2);
             const Matrix a(m, source.map(link));
             std::vector<Word> host = a.flat.host;
             for (Index k = 0; k < a.flat.size(); ++k) {
                 if (axis == 0 ? k >= a.columns : k % a.columns > 0)
                     host[k] = chain(host[k - (axis == 0 ? a.columns : 1)], host[k]);
             }
             m.put(a.device.scan_axis(axis, chain).flatten(), host);
         }},
        {"extremes along an axis, broadcast", words,
         [](Machine& m, const Value<Word>& source) {
             const Index axis = m.below(2);
             const Matrix a(m, source);
             if (a.flat.size() == 0) return;
             const auto f = [&] {
                 const auto gaps = a.device - a.device.min_axis(axis, keep_axis);
                 return (gaps + cast<Word>(gaps.argmax_axis(axis)).new_axis(axis)).flatten().eval();
             };
             const std::vector<std::vector<Word>> lines = lines_of(a, axis);
             const std::vector<Word> shifts = tabulate(std::ssize(lines), [&](Index k) {
                 return static_cast<Word>(std::ranges::max_element(lines[k]) - lines[k].begin()) -
                        std::ranges::min(lines[k]);
             });
             m.put(m.flip() ? fuse(f) : f(), tabulate_rows(a.rows, a.columns, [&](Index i, Index j) {
                       return a(i, j) + shifts[axis == 0 ? j : i];
                   }));
         }},
        {"mean_axis and variance_axis", words,
         [](Machine& m, const Value<Word>& source) {
             const Value<Word> pairs = source.take(source.size() / 2 * 2).map([](auto x) { return x % 100U; });
             const auto matrix = cast<float>(pairs.device.reshape({pairs.size() / 2, 2}));
             m.put(cast<Word>(2 * matrix.mean_axis(1) + 4 * matrix.variance_axis(1)),
                   tabulate(pairs.size() / 2, [&](Index i) {
                       const Word gap = pairs.host[2 * i] - pairs.host[2 * i + 1];
                       return pairs.host[2 * i] + pairs.host[2 * i + 1] + gap * gap;
                   }));
         }},
        {"sort_axis and top_k_axis", words,
         [](Machine& m, const Value<Word>& source) {
             const Index axis = m.below(2);
             const Matrix a(m, source);
             std::vector<std::vector<Word>> lines = lines_of(a, axis);
             for (std::vector<Word>& line : lines) std::ranges::sort(line, std::greater());
             const Index k = m.below(std::min(a.rows, a.columns) + 1);
             const auto at = [&](Index i, Index j) { return axis == 0 ? lines[j][i] : lines[i][j]; };
             if (m.flip())
                 return m.put(a.device.sort_axis(axis, std::greater<>{}).flatten(),
                              tabulate_rows(a.rows, a.columns, at));
             m.put(a.device.top_k_axis(axis, k).flatten(),
                   tabulate_rows(axis == 0 ? k : a.rows, axis == 0 ? a.columns : k, at));
         }},
        {"assign of a block", words,
         [](Machine& m, const Value<Word>& source) {
             const Matrix a(m, source);
             const Index down = m.below(a.rows + 1);
             const Index right = m.below(a.columns + 1);
             CLArray<Word, 2> array = a.device;
             array.assign({down, right}, array.slice_axis(0, 0, a.rows - down).slice_axis(1, 0, a.columns - right));
             m.put(array.flatten(), tabulate_rows(a.rows, a.columns, [&](Index i, Index j) {
                       return i < down || j < right ? a(i, j) : a(i - down, j - right);
                   }));
         }},
        {"short floats, bits and ipow", words,
         [](Machine& m, const Value<Word>& a) {
             const auto f = [](auto x) {
                 const auto rounded =
                     bit_cast<std::uint16_t>(cast<half>(x % 70'000U)) + cast<Word>(cast<bfloat16>(x >> 8U));
                 return rotl(rounded, popcount(x)) + ipow(x, countr_zero(x) + countl_zero(x));
             };
             m.put(a.device.map(f), tabulate(a.size(), [&](Index i) { return f(a.host[i]); }));
         }},
        {"matmul", Types<Word, float>{},
         []<class T>(Machine& m, const Value<T>& source) {
             const Matrix a(m, source.take(900)); // Float sums then stay exact.
             const auto product = [&](Index i, Index j) {
                 T total = 0;
                 for (Index k = 0; k < a.columns; ++k) total += a(i, k) * a(j, k);
                 return total;
             };
             m.put_bits(matmul(a.device, a.device.transpose()).flatten(), tabulate_rows(a.rows, a.rows, product));
         }},
        {"stencil", Types<std::int8_t, Word, Record>{},
         []<class T>(Machine& m, const Value<T>& a) {
             const Boundary boundary = random_boundary(m);
             const Index radius = m.flip() ? 1 : 19;
             const auto f = [=](auto at) { return element<T>(bits(at(-radius)) * 3U + bits(at(1))); };
             m.put(a.device.stencil(radius, boundary, f), tabulate(a.size(), [&](Index i) {
                       return f([&](Index offset) {
                           const Index j = position_within(i + offset, a.size(), boundary);
                           return j < 0 ? T{} : a.host[j];
                       });
                   }));
         }},
        {"stencil of two axes", words,
         [](Machine& m, const Value<Word>& source) {
             const Boundary boundary = random_boundary(m);
             const Matrix a(m, source);
             const auto f = [](auto at) { return at(-2, 1) * 3U + at(0, -1) + at(cast<Index>(at(0, 0) % 5U) - 2, 0); };
             m.put(a.device.stencil(2, boundary, f).flatten(), tabulate_rows(a.rows, a.columns, [&](Index i, Index j) {
                       return f([&](Index dy, Index dx) {
                           const Index y = position_within(i + dy, a.rows, boundary);
                           const Index x = position_within(j + dx, a.columns, boundary);
                           return y < 0 || x < 0 ? 0U : a(y, x);
                       });
                   }));
         }},
        {"convolution", Types<Word, float>{},
         []<class T>(Machine& m, const Value<T>& a) {
             const Index count = std::array{1, 4, 21, 70}[m.below(4)];
             const Index center = m.flip() ? 0 : count / 2;
             const std::vector<T> weights = tabulate(count, [&](Index) { return element<T>(m.word()); });
             m.put_bits(a.device * Stencil<T>(weights, center), tabulate(a.size(), [&](Index i) {
                            T total = 0;
                            for (Index k = 0; k < count; ++k)
                                total += weights[k] * a.host[std::clamp<Index>(i + k - center, 0, a.size() - 1)];
                            return total;
                        }));
         }},
        {"sparse product", words,
         [](Machine& m, const Value<Word>& x) {
             const bool is_skewed = m.flip();
             std::vector<Word> product(m.below(std::min<Index>(x.size(), 5000) + 3));
             std::vector<Index> offsets{0};
             std::vector<int> columns;
             std::vector<Word> values;
             for (Word& total : product) {
                 const Index count = x.size() == 0 ? 0 : m.below(is_skewed && m.below(64) == 0 ? 5000 : 6);
                 for (Index k = 0; k < count; ++k)
                     total += values.emplace_back(m.word()) * x.host[columns.emplace_back(m.below(x.size()))];
                 offsets.push_back(std::ssize(columns));
             }
             const SparseMatrix<Word> matrix(std::ssize(product), x.size(), offsets, columns, values);
             if (m.flip()) return m.put(matrix * x.device, product);
             m.put((matrix.transpose().transpose() * x.device.replicate(1, 2)).at(1, 1), product);
         }},
    };
}

} // namespace fuzz
