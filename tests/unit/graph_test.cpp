// What a graph of collections becomes when it is fused into one stage.

#include "programs.hpp"

#include "graph/estimate.hpp"

using namespace unit;

TEST_CASE("a chain of maps reads each input once, and an unused one not at all", "[graph]") {
    Program program;
    const NodePtr x = program.input();
    std::array both{x * x + x, program.input()};
    const graph::Stage stage = graph::plan_store(*graph::pick(both, 0, 1));
    CHECK(stage.buffer_count == 1);
    CHECK(count_of(Op::stream, *stage.kernel) == 1);
}

TEST_CASE("a slice is read in order from an offset, and a reversal at computed positions", "[graph]") {
    Program program;
    const NodePtr x = program.input();
    const NodePtr slice = from_second(from_second(x));
    const graph::Stage sliced = graph::plan_store(*slice);
    CHECK(sliced.sources[0].walk == graph::Walk::in_order);
    CHECK(sliced.sources[0].offset == 2);
    CHECK(graph::plan_store(*reversed(x)).sources[0].walk == graph::Walk::scattered);
}

TEST_CASE("a filter is compacted only where positions among its survivors are needed", "[graph]") {
    Program program;
    const NodePtr kept = positive_ones(program.input());
    const auto reads_barrier = [](const NodePtr& view) {
        const graph::Stage stage = graph::plan_reduction(*view, {}, Reduction::sum, std::array{Type::f32});
        return std::ranges::any_of(stage.sources, [](const graph::Source& source) { return source.origin != nullptr; });
    };
    CHECK(!reads_barrier(kept * kept));
    CHECK(reads_barrier(kept * positive_ones(program.input())));
}

TEST_CASE("a chain of views is cut before it grows too deep", "[graph]") {
    Program program;
    NodePtr view = program.input();
    int depth = 0;
    for (; depth < 1000 && graph::reason_to_cut(view, graph::Use::in_step) == nullptr; ++depth) view = view + number(1);
    CHECK(depth == 96);
}
