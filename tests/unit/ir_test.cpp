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
    kernel.values = {graph.unary(Op::negate, graph.leaf(Op::stream, Type::f32, 7))};
    const ir::Arguments arguments = ir::extract_kernel(graph, kernel);
    CHECK(kernel.nodes.size() == 3);
    CHECK(arguments.slots == ir::IdList{7});
    REQUIRE(arguments.constants.size() == 1);
    CHECK(arguments.constants[0] == 10);
    CHECK(kernel.nodes[kernel.nodes[kernel.values[0]].words[0]].slot() == 0);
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
