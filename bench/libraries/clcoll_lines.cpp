// clcoll's side of the rows that work on each line of a matrix.

#include "libraries/clcoll_library.hpp"

namespace bench {

using namespace clcoll;

namespace {

template <class T>
void softmax_along(const CLArray<T, 2>& x, int axis, CLArray<T, 2>& out) {
    fuse([&] {
        const auto e = exp(x - x.max_axis(axis, keep_axis));
        out = e / e.sum_axis(axis, keep_axis);
    });
}

void layer_norm_along(const CLArray<float, 2>& x, int axis, CLArray<float, 2>& out) {
    fuse([&] {
        const auto d = x - x.mean_axis(axis, keep_axis);
        out = d / sqrt((d * d).mean_axis(axis, keep_axis) + 1e-5F);
    });
}

void sort_lines_along(const CLArray<float, 2>& x, int axis, CLArray<float, 2>& out) { out = x.sort_axis(axis); }

template <class T>
Contender<float> line_contender(void (*program)(const CLArray<T, 2>&, int, CLArray<T, 2>&), const CLArray<float, 2>& x,
                                int axis) {
    const auto out = std::make_shared<CLArray<T, 2>>();
    return {[=, own = CLArray<T, 2>(cast<T>(x))] {
                program(own, axis, *out);
                out->wait();
            },
            [out](float* numbers, std::size_t capacity) {
                const auto size = static_cast<std::size_t>(out->size());
                if (size <= capacity) cast<float>(*out).copy_to(std::span(numbers, size));
                return size;
            }};
}

} // namespace

Contender<float> Clcoll::line_program(LineProgram program, Input<float> input) {
    const std::int64_t n = program.length;
    const CLArray<float, 2> x = upload(input).reshape(program.axis == 0 ? Shape<2>{n, -1} : Shape<2>{-1, n});
    switch (program.kind) {
    case LineProgram::Kind::softmax: return line_contender(softmax_along<float>, x, program.axis);
    case LineProgram::Kind::half_softmax: return line_contender(softmax_along<half>, x, program.axis);
    case LineProgram::Kind::layer_norm: return line_contender(layer_norm_along, x, program.axis);
    case LineProgram::Kind::sort: break;
    }
    return line_contender(sort_lines_along, x, program.axis);
}

} // namespace bench
