// Objects that outlive main must not call Oclgrind. Under late_calls.cpp, such a call crashes.

#include "support/checks.hpp"
#include "support/subprocess.hpp"

#include <CL/cl.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

using namespace clcoll;
using namespace test;

namespace {

CLArray<int> outliving;

int queue_in(const Context& context) {
    const ScopedContext use(context);
    outliving = iota(100).map([](auto x) { return watch("doubled", 2 * x); });
    return 0;
}

const ChildProgram in_default_context("in_default_context", [] { return queue_in(Context::best()); });
const ChildProgram in_own_context("in_own_context", [] { return queue_in(new_context()); });
const ChildProgram in_team("in_team", [] { return queue_in(Context(std::vector(2, profile_device()))); });

const ChildProgram with_shared_buffer("with_shared_buffer", [] {
    queue_in(Context::best());
    return outliving.native() != nullptr ? 0 : 1;
});

const ChildProgram with_open_report("with_open_report", [] {
    static const Report report;
    return queue_in(Context::best());
});

const ChildProgram starting_on_host("starting_on_host", [] {
    const FreshContext context({.start_on_host = true});
    const CLArray<int> one{1};
    std::vector<int> values(4, 1);
    clcoll::transform(values.begin(), values.end(), values.begin(), [&](auto x) { return x + one[0]; });
    return Context::current().stats().launches > 0 && values.back() == 2 ? 0 : 1;
});

const ChildProgram computing_late("computing_late", [] {
    static const struct LateReader {
        ~LateReader() {
            std::cout << difference_from_error<UsageError>("Oclgrind main", [] { outliving.max().get(); });
        } // NOLINT(bugprone-exception-escape)
    } reader;
    return queue_in(Context::best());
});

const ChildProgram calling_late("calling_late", [] {
    static const struct LateCaller {
        ~LateCaller() { clFinish(queue); }
        cl_command_queue queue = Context::best().native();
    } caller;
    return 0;
});

} // namespace

TEST_CASE("a call of Oclgrind after main fails the run", "[.][simulated]") {
    REQUIRE(is_simulated());
    CHECK(ChildProcess(calling_late).finish().status == 128 + SIGSEGV);
}

TEST_CASE("arrays, contexts, reports and the trace may outlive main on Oclgrind", "[.][simulated]") {
    for (const ChildProgram* program :
         {&in_default_context, &in_own_context, &in_team, &with_shared_buffer, &with_open_report}) {
        CAPTURE(program->name());
        CHECK(ChildProcess(*program).finish().status == 0);

        const TemporaryFolder folder;
        CHECK(ChildProcess(*program, {{"CLCOLL_TRACE", folder.path() / "trace.json"}}).finish().status == 0);
        std::ifstream trace(folder.path() / "trace.json");
        CHECK(contains(std::string(std::istreambuf_iterator<char>(trace), {}), R"("cat":"launch")"));
    }
}

TEST_CASE("computing after main is refused on Oclgrind", "[.][simulated]") {
    const Outcome outcome = ChildProcess(computing_late).finish();
    CHECK(outcome.output.empty());
    CHECK(outcome.status == 0);
}

TEST_CASE("start_on_host leaves no build running on Oclgrind", "[.][simulated]") {
    const TemporaryFolder cold;
    CHECK(ChildProcess(starting_on_host, {{"CLCOLL_CACHE_DIR", cold.path()}}).finish().status == 0);
}
