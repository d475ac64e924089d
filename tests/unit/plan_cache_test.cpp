// What a warm call may take over from an earlier one.

#include "programs.hpp"

#include "schedule/schedule_cache.hpp"

using namespace unit;

TEST_CASE("an equal graph gets the same kernel, with its own buffers and constants", "[plan_cache]") {
    Program program;
    const NodePtr x = program.input();
    const NodePtr y = program.input();
    const graph::Stage first = graph::plan_store(*(x * number(2) + y));
    const NodePtr other = y * number(3) + x;
    const graph::Stage second = graph::plan_store(*other);
    CHECK(&*first.kernel == &*second.kernel);
    CHECK(second.sources[0].fiber->get() == fiber_of(y));
    CHECK(second.sources[1].fiber->get() == fiber_of(x));
    CHECK(std::ranges::count(second.constants, known(3.0F).bits) == 1);
    CHECK(std::ranges::count(second.constants, known(2.0F).bits) == 0);
}

TEST_CASE("shared operands, lengths and offsets tell plans apart", "[plan_cache]") {
    Program program;
    const NodePtr x = program.input();
    CHECK(graph::plan_store(*(x * program.input())).buffer_count == 2);
    CHECK(graph::plan_store(*(x * x)).buffer_count == 1);
    const NodePtr longer = program.input(2000);
    CHECK(graph::plan_store(*(longer * longer)).bound == 2000);

    const NodePtr two = number(2);
    CHECK(graph::plan_store(*(x * two + two)).constants.size() == 2);
    CHECK(graph::plan_store(*(x * number(2) + number(5))).constants.size() == 3);

    for (const std::int64_t start : {1, 2}) {
        const NodePtr slice = graph::window(x, {.start = start}, nullptr, {10, nullptr});
        CHECK(graph::plan_store(*slice).sources[0].offset == start);
    }
}

TEST_CASE("equal statements get the same steps, on their own buffers", "[plan_cache]") {
    const auto steps_of = [](Program& program, const NodePtr& x, float factor, bool keeps_array) {
        const NodePtr scaled = program.store(x * number(factor));
        std::vector kept{program.reduce(scaled)};
        if (keeps_array) kept.push_back(scaled);
        return program.steps(kept, 200, schedule::cached_schedule);
    };
    std::array<Program, 4> programs;
    const std::array inputs{programs[0].input(), programs[1].input(), programs[2].input(), programs[3].input()};
    const auto first = steps_of(programs[0], inputs[0], 2, true);
    const auto second = steps_of(programs[1], inputs[1], 2, true);
    REQUIRE(second.size() == 1);
    CHECK(&*first[0].pass.kernel == &*second[0].pass.kernel);
    CHECK(second[0].pass.inputs[0].fiber == fiber_of(inputs[1]));
    CHECK(second[0].results[0].fiber != first[0].results[0].fiber);
    CHECK(std::ranges::count(steps_of(programs[2], inputs[2], 3, true)[0].pass.constants, known(3.0F).bits) == 1);
    CHECK(steps_of(programs[3], inputs[3], 2, false)[0].pass.kernel->is_reduction());
}
