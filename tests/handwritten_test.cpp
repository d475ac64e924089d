// OpenCL C that the user writes: from_source and Kernel. Also CLFunction::compile.

#include "support/checks.hpp"
#include "support/structs.hpp"

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

Kernel scale_kernel() {
    return {R"(
        kernel void scale(global const int* in, global int* out, int factor) {
            out[get_global_id(0)] += in[get_global_id(0)] * factor;
        })",
            "scale"};
}

std::vector<int> multiples(Long n, int step, int first = 0) {
    return tabulate(n, [=](Long i) { return first + step * static_cast<int>(i); });
}

} // namespace

TEST_CASE("functions from source fuse, branch and loop as any other", "[handwritten][kernels]") {
    const auto greater = CLFunction<bool(float, float)>::from_source("return prm1 > prm2;");
    const auto ones =
        CLFunction<int(Long)>::from_source("int n = 0;\nfor (; prm1; prm1 &= prm1 - 1) ++n;\nreturn n; // done");
    const auto negated = CLFunction<int(Long)>::from_source("return -prm1;");
    const auto mixed = [&](auto i) { return greater(i, 2.5f) ? loop(i).map(ones).sum() + ones(i) : negated(i) + 0L; };
    CHECK_RESULT(iota(8).map(mixed), {0, -1, -2, 4, 5, 7, 9, 12});
}

TEST_CASE("functions run as kernels of their own", "[handwritten]") {
    const auto difference = CLFunction<int(int, short)>::from_source("return prm1 - prm2;");
    CHECK(difference(7, 9) == -2);

    int offset = 1;
    const CLFunction<std::pair<int, Long>(int)> f = [&offset](auto n) { return std::pair(n + offset, loop(n).sum()); };
    const auto compiled = f.compile();
    CHECK_RESULT(compiled(4), {5, 6});
    const Meter meter;
    offset = 10;
    const auto later = compiled(5);
    CHECK(meter(&Stats::launches) == 1);
    CHECK(meter(&Stats::host_waits) == 0);
    CHECK(meter.new_kernels() == 0);
    CHECK_RESULT(later, {15, 10});
    CHECK_RESULT(compiled(later.get<0>()), {25, 105});
    CHECK_ERROR(UsageError, "empty", CLFunction<int(int)>().compile());
}

TEST_CASE("a mistake in source is reported at the user's line", "[handwritten]") {
    const auto broken = CLFunction<int(int)>::from_source("int x = prm1;\n\nreturn x + missing;");
    CHECK_ERROR(BuildError, ":3: missing", iota(4).map(broken).to_vector());
    CHECK_ERROR(BuildError, ":2: missing", Kernel("kernel void k(global int* a) {\n a[0] = missing;\n}", "k"));
    CHECK_ERROR(Error, "other", Kernel("kernel void k() {}", "other"));
}

TEST_CASE("a kernel takes groups, local memory, fields and structs", "[handwritten][kernels]") {
    const Kernel turn(R"(
        typedef struct { int add; float times; } Change;
        kernel void turn(global const float* x, global const float* v, constant float* mass, global const long* bias,
                         global float* out, global uchar* flags, local float* tile, Change change, ulong width) {
            const size_t i = get_global_id(1) * width + get_global_id(0);
            const size_t own = get_local_id(1) * 2 + get_local_id(0);
            tile[own] = x[i] + v[i] * mass[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = (tile[3 - own] + change.add) * change.times + *bias;
            flags[i] = own == 0;
        })",
                      "turn");
    struct Change {
        int add;
        float times;
    };
    const CLArray<Particle> particles(tabulate(8, [](Long i) { return Particle{static_cast<float>(i), 2, 5}; }));
    const CLArray<Long> biases{100};
    CLArray<std::pair<float, bool>> out(std::vector<std::pair<float, bool>>(8));
    turn.launch({4, 2}, {2, 2}, reads(particles), reads(biases[0]), writes(out), local_memory<float>(4), Change{-10, 2},
                4);
    CHECK_RESULT(
        out,
        {{110, true}, {108, false}, {114, true}, {112, false}, {102, false}, {100, false}, {106, false}, {104, false}});
}

TEST_CASE("launches are ordered with pipelines, with no wait, on growing grids", "[handwritten]") {
    const Kernel scale = scale_kernel();
    std::vector<CLArray<int>> results;
    const Meter meter;
    for (int n = 64; n <= 1 << 18; n *= 4) {
        CLArray<int> in = iota(n), out = in + 1;
        scale.launch(n, 64, reads(in + 1), writes(out), 2);
        in = out + 1;
        scale.launch(n, 64, reads(in), writes(out), 10);
        in += 1;
        results.emplace_back(out + 1);
    }
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    for (const CLArray<int>& result : results) CHECK_RESULT(result, multiples(result.size(), 33, 44));
}

TEST_CASE("a kernel changes only the array that it is given to write", "[handwritten]") {
    CLArray<int> a(multiples(64, 1));
    const CLArray<int> copy = a;
    const CLView<int> view = a + 1;
    scale_kernel().launch(64, 64, reads(a), writes(a), 2);
    CHECK_RESULT(a, multiples(64, 3));
    CHECK_RESULT(copy, multiples(64, 1));
    CHECK_RESULT(view, multiples(64, 1, 1));

    const Kernel number(R"(
        kernel void number(global int* scratch, global int* out, long n, long offset) {
            const long i = get_global_id(0);
            if (i < n) out[i] = offset + i + scratch[offset + i]++;
        })",
                        "number");
    for (const Long n : {0, 1, 32, 33}) {
        CLArray<int> out(multiples(n, 0));
        number.launch_per_part(out, 32, reads(copy), writes(out), part_size(out), part_offset(out));
        CHECK_RESULT(out, multiples(n, 2));
    }
    CHECK_RESULT(copy, multiples(64, 1));
}

TEST_CASE("a launch that does not fit its kernel is refused", "[handwritten]") {
    const Kernel scale = scale_kernel();
    const CLArray<int> in(multiples(64, 1));
    CLArray<int> out = in;
    CLArray<float> reals{1};
    const auto refuses = [&](const std::string& words, const auto&... arguments) {
        CHECK_ERROR(UsageError, "scale " + words, scale.launch(64, 64, arguments...));
    };
    refuses("3 2", reads(in), writes(out));
    refuses("3 4", reads(in), writes(out), 1, 2);
    refuses("field", reads(zip(in, in)), writes(out), 1);
    refuses("in reads", 1, writes(out), 1);
    refuses("in reads", writes(out), writes(out), 1);
    refuses("out float", reads(in), writes(reals), 1);
    refuses("out local", reads(in), local_memory<int>(4), 1);
    refuses("factor float", reads(in), writes(out), 1.5f);
    refuses("factor 4294967296", reads(in), writes(out), Long{1} << 32);
    refuses("factor", reads(in), writes(out), reads(in));
    refuses("factor struct", reads(in), writes(out), Particle{});
    CHECK_ERROR(UsageError, "multiple", scale.launch(60, 64, reads(in), writes(out), 1));
    CHECK_ERROR(UsageError, "positive", scale.launch(64, 0, reads(in), writes(out), 1));
    CHECK_ERROR(UsageError, "negative", scale.launch(-64, 64, reads(in), writes(out), 1));
    CHECK_ERROR(UsageError, "dimensions", scale.launch({8, 8}, 8, reads(in), writes(out), 1));
    CHECK_ERROR(UsageError, "group", scale.launch(1 << 20, 1 << 20, reads(in), writes(out), 1));
    CHECK_ERROR(UsageError, "context", scale.launch(64, 64, reads(in.to(new_context())), writes(out), 1));
    CHECK_ERROR(TraceError, "Kernel",
                iota(1).map([&](auto i) { return scale.launch(64, 64, reads(in), writes(out), 1), i; }));
    CHECK_RESULT(out, multiples(64, 1));
}

TEST_CASE("what a kernel writes inherits the failures of what it reads", "[handwritten]") {
    const CLArray<int> table{1, 2, 3};
    const CLArray<int> indices(multiples(64, 0, 77));
    CLArray<int> out = indices;
    scale_kernel().launch(64, 64, reads(table.gather(indices)), writes(out), 1);
    CHECK_ERROR(EvaluationError, "77 3", out.to_vector());
    scale_kernel().launch(64, 64, reads(indices), writes(out), 1);
    CHECK_ERROR(EvaluationError, "77 3", out.to_vector());
    CHECK_RESULT(indices, multiples(64, 0, 77));
}

TEST_CASE("a kernel's arguments are checked through its typedefs", "[handwritten]") {
    const Kernel set("typedef float base; typedef base real;\nkernel void set(global real* out, real x) { *out = x; }",
                     "set");
    CLArray<float> floats(1);
    CLArray<int> ints(1);
    CHECK_ERROR(UsageError, "float int", set.launch(1, 1, writes(floats), 2));
    CHECK_ERROR(UsageError, "float int", set.launch(1, 1, writes(ints), 2.0f));
    set.launch(1, 1, writes(floats), 2.0f);
    CHECK_RESULT(floats, {2});
}
