// Which consumers share a pass, what is stored, and what is overwritten.

#include "programs.hpp"

using namespace unit;

TEST_CASE("reductions of one array share a pass, filtered or not", "[schedule]") {
    Program program;
    const NodePtr x = program.input();
    const auto steps = program.steps({x, program.reduce(x), program.reduce(x, Reduction::min), program.reduce(x * x),
                                      program.reduce(positive_ones(x), Reduction::max)});
    REQUIRE(steps.size() == 1);
    CHECK(steps[0].pass.kernel->is_reduction());
    CHECK(steps[0].pass.inputs.size() == 1);
    CHECK(steps[0].results.size() == 4);
    CHECK(steps[0].pass.kernel->monoid()->sums.size() == 2);
}

TEST_CASE("only the reduction that may find no element has a status", "[schedule]") {
    Program program;
    const NodePtr x = program.input();
    const NodePtr y = program.input();
    const auto steps = program.steps({program.reduce(positive_ones(x), Reduction::min), program.reduce(y),
                                      program.reduce(positive_ones(y), Reduction::max)});
    REQUIRE(steps.size() == 1);
    const auto& results = steps[0].results;
    CHECK(results[0].status == 0U);
    CHECK(!results[1].status);
    CHECK(results[2].status == 1U);
    CHECK(results[0].sources == schedule::FiberSet{fiber_of(x)});
    CHECK(results[1].sources == schedule::FiberSet{fiber_of(y)});
}

TEST_CASE("stores and the reductions of what they store are one pass with a tally", "[schedule]") {
    Program program;
    const NodePtr x = program.input();
    const NodePtr y = program.store(x * number(2));
    const NodePtr z = program.store(y + x);
    const auto steps = program.steps({x, y, z, program.reduce(y * z)});
    REQUIRE(steps.size() == 1);
    CHECK(steps[0].pass.inputs.size() == 1);
    CHECK(steps[0].pass.kernel->output_count() == 2);
    CHECK(steps[0].pass.kernel->tally().terms.size() == 1);
    CHECK(steps[0].closing.has_value());
}

TEST_CASE("a reader of other positions, of another length or of a total needs a later pass", "[schedule]") {
    const auto count_steps = [](const auto& second) {
        Program program;
        const NodePtr x = program.input();
        const NodePtr y = program.store(x * x);
        return program.steps({x, y, program.store(second(program, y))}).size();
    };
    CHECK(count_steps([](Program&, const NodePtr& y) { return y + y; }) == 1);
    CHECK(count_steps([](Program&, const NodePtr& y) { return y + reversed(y); }) == 2);
    CHECK(count_steps([](Program&, const NodePtr& y) { return from_second(y) * number(2); }) == 2);
    CHECK(count_steps([](Program& program, const NodePtr& y) { return y * program.reduce(y); }) == 2);
}

TEST_CASE("what nothing can read afterwards is not stored", "[schedule]") {
    Program program;
    const NodePtr x = program.input();
    program.store(x + x);
    const NodePtr temporary = program.store(x * number(3));
    const auto steps = program.steps({x, program.store(temporary * program.reduce(temporary))});
    REQUIRE(steps.size() == 2);
    CHECK(steps[0].pass.kernel->is_reduction());
    CHECK(steps[1].pass.kernel->output_count() == 1);
    CHECK(count_of(Op::add, *steps[1].pass.kernel) == 0);
}

TEST_CASE("a costly temporary that two passes read is computed once", "[schedule]") {
    Program program;
    const NodePtr x = program.input();
    const NodePtr temporary = program.store(apply(Op::exp, x));
    const auto steps = program.steps({x, program.store(temporary * program.reduce(temporary))});
    REQUIRE(steps.size() == 2);
    CHECK(count_of(Op::exp, *steps[0].pass.kernel) == 1);
    CHECK(count_of(Op::exp, *steps[1].pass.kernel) == 0);
    CHECK(steps[1].results[0].overwrites == fiber_of(temporary));
}

TEST_CASE("equal subexpressions are computed once, and unequal constants keep them apart", "[schedule]") {
    for (const float factor : {3.0F, 4.0F}) {
        Program program;
        const NodePtr x = program.input();
        const auto steps = program.steps(
            {x, program.store(apply(Op::sin, x * number(3))), program.reduce(apply(Op::sin, x * number(factor)))});
        REQUIRE(steps.size() == 1);
        CHECK(count_of(Op::sin, *steps[0].pass.kernel) == (factor == 3 ? 1 : 2));
    }
}

TEST_CASE("an input is overwritten only at its last use, and only if it is read in step", "[schedule]") {
    const auto overwritten = [](bool keeps_input, const auto& update) {
        Program program;
        const NodePtr x = program.input();
        std::vector kept = update(program, x);
        if (keeps_input) kept.push_back(x);
        return test::mapped(program.steps(kept),
                            [&](const schedule::Step& step) { return int{step.results[0].overwrites == fiber_of(x)}; });
    };
    const auto square = [](Program& program, const NodePtr& x) { return std::vector{program.store(x * x)}; };
    CHECK(overwritten(false, square) == std::vector{1});
    CHECK(overwritten(true, square) == std::vector{0});
    CHECK(overwritten(false, [](Program& program, const NodePtr& x) {
              return std::vector{program.store(x + reversed(x))};
          }) == std::vector{0});
    CHECK(overwritten(false, [](Program& program, const NodePtr& x) {
              const NodePtr y = program.store(x * x);
              return std::vector{y, program.store(x * program.reduce(y))};
          }) == std::vector{0, 1});
}

TEST_CASE("a store that nothing waits for joins the pass that reads its input anyway", "[schedule]") {
    Program program;
    const NodePtr p = program.input();
    const NodePtr u = program.store(program.input() + p);
    const NodePtr r = program.store(program.input() + program.input());
    const auto steps = program.steps({u, r, program.store(r + p * program.reduce(r * r))});
    REQUIRE(steps.size() == 2);
    CHECK(steps[0].results[0].fiber == fiber_of(r));
    CHECK(steps[1].results[0].fiber == fiber_of(u));
    CHECK(steps[1].pass.kernel->output_count() == 2);
}

TEST_CASE("a pass is split before it has too many streams or arguments", "[schedule]") {
    Program program;
    const std::vector sums = test::tabulate(24, [&](auto) { return program.reduce(program.input()); });
    CHECK(program.steps(sums).size() == 2);
    for (const schedule::Step& step : program.steps(sums, 20))
        CHECK(step.pass.inputs.size() + step.pass.constants.size() + step.results.size() <= 20);
}

TEST_CASE("a long program is cut into passes of bounded size", "[schedule]") {
    Program program;
    NodePtr x = program.input();
    for (int k = 0; k < 4000; ++k) x = program.store(x + number(1));
    const auto steps = program.steps({x});
    CHECK(steps.size() == 250);
    CHECK(std::ranges::all_of(steps,
                              [](const schedule::Step& step) { return count_of(Op::add, *step.pass.kernel) == 16; }));
}
