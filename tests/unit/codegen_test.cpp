// The text of kernels.

#include "programs.hpp"

#include "codegen/emit.hpp"
#include "codegen/signature.hpp"

using namespace unit;

namespace {

std::string text_of(const ir::Kernel& kernel, const codegen::Config& config) {
    return codegen::kernel_source(kernel, config, "");
}

} // namespace

TEST_CASE("neither a constant nor a length enters a kernel's text", "[codegen]") {
    Program program;
    const auto source = [&](std::int64_t n, float factor) {
        return text_of(*graph::plan_store(*(program.input(n) * number(factor))).kernel, {});
    };
    CHECK(source(10, 2) == source(1'000'000, 0.5F));
}

TEST_CASE("only a CPU's form with several lanes has functions on vectors", "[codegen]") {
    Program program;
    const ir::Kernel kernel = *graph::plan_store(*apply(Op::exp, program.input())).kernel;
    CHECK(test::contains(text_of(kernel, {codegen::Strategy::cpu, 1, 8}), "const float8 v"));
    CHECK(!test::contains(text_of(kernel, {codegen::Strategy::gpu, 256, 4}), "compute_lanes"));
}

TEST_CASE("a fused kernel has an argument for each status and each field of its tally", "[codegen]") {
    Program program;
    const NodePtr x = program.input();
    const NodePtr y = program.store(x * x);
    const auto steps = program.steps(
        {x, y, program.reduce(positive_ones(x), Reduction::min), program.reduce(positive_ones(y), Reduction::max)});
    REQUIRE(steps.size() == 1);
    const codegen::Signature pass(*steps[0].pass.kernel);
    CHECK(pass.status_count == 0);
    CHECK(pass.tally_count == 4);
    CHECK(test::contains(text_of(*steps[0].pass.kernel, {}), "global long* pieces_of_out3"));
    CHECK(codegen::Signature(*steps[0].closing.value().kernel).status_count == 2);
}
