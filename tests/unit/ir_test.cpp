// The expression graph, and the kernels that are taken from it.

#include "programs.hpp"

#include "ir/chains.hpp"

using namespace unit;

TEST_CASE("equal nodes are one node, but equal constants are two", "[ir]") {
    ir::Graph graph;
    const ir::Id x = graph.leaf(Op::param, Type::f32);
    const auto times = [&](ir::Id factor) { return graph.binary(Op::multiply, x, factor); };
    const std::array ids{times(graph.literal(2.0F)), times(graph.literal(2.0F)), times(graph.constant(2.0F)),
                         times(graph.constant(2.0F))};
    CHECK(ids[0] == ids[1]);
    CHECK(ids[2] != ids[3]);
    CHECK(graph.select(graph.literal(false), ids[0], x) == x);
}

TEST_CASE("a kernel has only the nodes that it needs, and its arguments are numbered anew", "[ir]") {
    ir::Graph graph;
    graph.unary(Op::sin, graph.leaf(Op::stream, Type::f32, 3));
    graph.constant(1);
    ir::Kernel kernel;
    kernel.length = graph.constant(std::int64_t{10});
    kernel.outputs = {ir::output::Arrays{{graph.unary(Op::negate, graph.leaf(Op::stream, Type::f32, 7))}}};
    const ir::Arguments arguments = ir::extract_kernel(graph, kernel);
    CHECK(kernel.nodes.size() == 3);
    CHECK(arguments.slots == ir::IdList{7});
    REQUIRE(arguments.constants.size() == 1);
    CHECK(arguments.constants[0] == 10);
    CHECK(kernel.nodes[kernel.nodes[kernel.values()[0]].words[0]].slot() == 0);
}

TEST_CASE("a change to any part of any output changes a kernel's key", "[ir]") {
    using namespace ir::output;
    const ir::Monoid sum{{1}, {2}, {3}, {}, {}};
    ir::Monoid compensated = sum;
    compensated.sums = {0};
    ir::Monoid ordered = sum;
    ordered.laws.commutes = false;
    const std::vector<SmallVector<ir::Output, 1>> variants{{Arrays{{1}}},
                                                           {Arrays{{1}, true}},
                                                           {Arrays{{1, 2}}},
                                                           {Histogram{{1}}},
                                                           {Survivors{2, {1}, {1}}},
                                                           {Survivors{3, {1}, {1}}},
                                                           {ir::output::Reduction{sum, {4}}},
                                                           {ir::output::Reduction{compensated, {4}}},
                                                           {ir::output::Reduction{ordered, {4}}},
                                                           {Scan{sum, {4}}},
                                                           {AxisReduction{{sum, {4}}, false}},
                                                           {AxisReduction{{sum, {4}}, true}},
                                                           {KeyTable{sum, 1}},
                                                           {KeyTable{sum, 2}},
                                                           {Arrays{{1}}, Tally{sum}},
                                                           {Arrays{{1}}, Tally{compensated}},
                                                           {Updates{1, {Type::f32}}},
                                                           {Updates{1, {Type::i32}}}};
    std::set<std::string> keys;
    for (const auto& outputs : variants) {
        for (const bool is_grid : {false, true, true}) {
            ir::Kernel kernel;
            kernel.outputs = outputs;
            kernel.traversal.is_grid = is_grid;
            keys.emplace(ir::SharedKernel(kernel).key());
        }
    }
    CHECK(keys.size() == 2 * variants.size());
}

TEST_CASE("a long chain of integer sums is broken, and one of floats is not", "[ir]") {
    for (const Type type : {Type::i32, Type::f32}) {
        ir::Graph graph;
        ir::ChainBreaker chains;
        ir::Id total = graph.leaf(Op::param, type);
        for (int k = 0; k < 40; ++k) total = chains.add(graph, {Op::add, type, 0, {total, graph.constant(type, 1), 0}});
        CHECK(std::ranges::count(graph.nodes(), Op::bit_xor, &ir::Node::op) == (type == Type::i32 ? 2 : 0));
    }
}
