#undef NDEBUG // One of the functions asserts.

#include "corpus.hpp"

#include <bit>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace corpus {
namespace {

struct Scale {
    double apply(double x) const { return x * factor + offset; }

    double factor;
    double offset;
};

float widen(std::uint16_t h) { return std::bit_cast<float>(static_cast<std::uint32_t>(h) << 16U); }

/// Stands for `std::execution::par`, whose header needs TBB.
struct SomePolicy {};

int kind_of(float /*x*/) { return 1; }
template <class T>
int kind_of(T /*x*/) {
    return 2;
}

/// `run(transform, in, out)` is called with clcoll's algorithm and with std's, on long copies of `start`.
template <class T, class Run>
void compare(Corpus& corpus, const char* name, const std::vector<T>& start, const Run& run) {
    const auto results = [&](const auto& transform) {
        std::vector<T> in(2 * clcoll::device_threshold);
        for (std::size_t k = 0; k < in.size(); ++k) in[k] = start[k % start.size()];
        std::vector<T> out(in.size());
        const auto state = run(transform, in, out);
        return std::tuple(in, out, state);
    };
    const auto expected =
        results([](auto& in, auto& out, auto f) { std::transform(in.begin(), in.end(), out.begin(), f); });
    corpus.run(name, [&] {
        return results([](auto& in, auto& out, auto f) { clcoll::transform(in.begin(), in.end(), out.begin(), f); }) ==
               expected;
    });
}

} // namespace

void call_sites(Corpus& corpus) {
    using namespace std::placeholders;
    const std::vector<float> floats = between(-1.5f, 1.5f);
    const std::vector<double> doubles = between(0.0, 1.0);
    const float top = *std::ranges::max_element(floats);
    corpus.check("exp", floats, [top](float x) { return std::exp(x - top); });
    corpus.run("negative zero", [] {
        std::vector zeros{0.0F, -1.0F};
        clcoll::transform(zeros, zeros.begin(), [](float x) { return x < 0 ? -0.0F : x; });
        clcoll::transform(zeros, zeros.begin(), [](float x) { return std::max(x, -0.0F); });
        return !std::signbit(zeros[0]) && std::signbit(zeros[1]);
    });
    corpus.check("cast", doubles, [](double s) { return static_cast<float>(s); });
    const std::array<std::complex<float>, 4> turns{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
    const std::size_t r = Draw{}(1U, 3U);
    corpus.check("complex",
                 made_by([](const Draw& draw) { return std::complex(draw(-1.0f, 1.0f), draw(-1.0f, 1.0f)); }),
                 [r, &turns](std::complex<float> s) { return s * turns[r]; });
    corpus.check("clamp", floats,
                 [](float s) { return std::uint8_t(std::clamp(128L + std::lround(s * 127), 1L, 255L)); });
    const Scale scale{doubles[0], doubles[1]};
    corpus.check("member", doubles, [&scale](double x) { return scale.apply(x); });
    corpus.check("bind", floats,
                 std::bind(std::multiplies<float>(), _1, top)); // NOLINT(modernize-use-transparent-functors)
    corpus.check("bytes", between<unsigned char>(0, 255), [](unsigned char p) { return p / 255.0; });
    corpus.check("pointer", between<std::uint16_t>(0x3000, 0x4400), widen);

    const std::vector<double> weights = between(0.0, 1.0);
    const double eps = doubles[2] * 1e-6;
    corpus.run("transform_reduce", [&] {
        const auto loss = [eps](auto a, auto b) { return -log(a + eps) * b; };
        return are_close(
            clcoll::transform_reduce(SomePolicy{}, doubles.begin(), doubles.end(), weights.begin(), 0.0, std::plus<>(),
                                     loss),
            std::transform_reduce(doubles.begin(), doubles.end(), weights.begin(), 0.0, std::plus<>(), loss));
    });
    corpus.run("count_if", [&] {
        const auto is_low = [limit = weights[0]](double d) { return d <= limit; };
        return clcoll::count_if(doubles.begin(), doubles.end(), is_low) ==
               std::count_if(doubles.begin(), doubles.end(), is_low);
    });
    corpus.run("accumulate", [&] {
        const auto add_square = [](double s, double x) { return s + x * x; };
        return are_close(clcoll::accumulate(doubles.begin(), doubles.end(), 0.0, add_square),
                         std::accumulate(doubles.begin(), doubles.end(), 0.0, add_square));
    });
    corpus.run("for_each", [&] {
        const double inverse = 1 / weights[1];
        std::vector<double> own = weights;
        std::vector<double> expected = weights;
        clcoll::for_each(own.begin(), own.end(), [=](double& w) { w *= inverse; });
        std::for_each(expected.begin(), expected.end(), [=](double& w) { w *= inverse; });
        return own == expected;
    });
    corpus.run("sort of indices", [&] {
        const std::vector<double>& u = weights;
        std::vector<std::size_t> own(u.size());
        std::iota(own.begin(), own.end(), 0);
        std::vector<std::size_t> expected = own;
        clcoll::sort(own.begin(), own.end(), [&u](std::size_t l, std::size_t r) { return u[l] < u[r]; });
        std::sort(expected.begin(), expected.end(), [&u](std::size_t l, std::size_t r) { return u[l] < u[r]; });
        return own == expected;
    });
}

void traps(Corpus& corpus) {
    for (const int lowest : {0, -1}) {
        compare(corpus, "a counter on a rare path", between(lowest, 20), [](auto transform, auto& in, auto& out) {
            int negatives = 0;
            transform(in, out, [&](auto x) {
                if (x < 0) ++negatives;
                return x;
            });
            return negatives;
        });
    }
    const std::vector<int> small = between(0, 20);
    compare(corpus, "a moving index", small, [](auto transform, auto& in, auto& out) {
        const std::vector<int> w = in;
        std::size_t i = 0;
        transform(in, out, [&](auto x) { return x * w[i++]; });
        return i;
    });
    compare(corpus, "rand", small, [](auto transform, auto& in, auto& out) {
        std::srand(1);
        transform(in, out, [](auto /*x*/) { return std::rand() % 100 < 5 ? 1 : 0; });
        return std::rand();
    });
    compare(corpus, "a static counter", small, [](auto transform, auto& in, auto& out) {
        static int calls = 0;
        calls = 0;
        transform(in, out, [](auto x) { return x + calls++; });
        return calls;
    });
    compare(corpus, "the element's type", between(0.0f, 1.0f), [](auto transform, auto& in, auto& out) {
        transform(in, out, [](auto x) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, &x, 4);
            const int kind = std::is_floating_point_v<decltype(x)> ? kind_of(x) : 7;
            return static_cast<float>((bits & 0xffU) + 1000 * sizeof(x)) + 1e4f * static_cast<float>(kind);
        });
        return 0;
    });
    compare(corpus, "the element's address", small, [](auto transform, auto& in, auto& out) {
        transform(in, out, [&](const auto& x) { return static_cast<int>(&x - in.data()); });
        return 0;
    });
    compare(corpus, "paths that no element takes", small, [](auto transform, auto& in, auto& out) {
        transform(in, out, [](auto x) {
            assert(x >= 0);
            int k = 0;
            if (x < 10) ++k;
            if (x > 5) ++k;
            return x * (100 / k);
        });
        return 0;
    });
    compare(corpus, "a changed argument", small, [](auto transform, auto& in, auto& out) {
        transform(in, out, [](auto& x) { return ++x; });
        return 0;
    });
    compare(corpus, "a read of the output", small, [](auto transform, auto& in, auto& /*out*/) {
        transform(in, in, [&](int x) { return x - in[3] + 1; });
        return 0;
    });
    corpus.run("a counter in copy_if", [&] {
        std::vector<int> own;
        std::vector<int> expected;
        const auto first_ten = [k = 0](auto x) mutable { return x % 2 == 0 && k++ < 10; };
        clcoll::copy_if(small.begin(), small.end(), std::back_inserter(own), first_ten);
        std::copy_if(small.begin(), small.end(), std::back_inserter(expected), first_ten);
        return own == expected;
    });
}

} // namespace corpus
