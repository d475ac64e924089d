// A plugin that fails to load only prints. So each run under Oclgrind first shows that, in its own environment,
// a faulty kernel fails and a sound one passes.

#include "finding.hpp"

#include "support/catch.hpp"
#include "support/profile.hpp"
#include "support/subprocess.hpp"

#include "runtime/devices/device_info.hpp"

#include <CL/cl.h>

#include <string>

using namespace test;

namespace {

/// Runs `body` in one group of eight work-items. The process ends next, so nothing is released.
int run_kernel(const std::string& body) {
    const std::string source = "kernel void probe(global int* out) {"
                               "    local int shared[8];"
                               "    const int i = get_local_id(0);" +
                               body + "}";
    const char* text = source.c_str();
    const std::size_t items = 8;
    cl_device_id device = clcoll_info(profile_device()).id;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, items * sizeof(cl_int), nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) return 1;
    cl_kernel kernel = clCreateKernel(program, "probe", nullptr);
    const bool ran =
        clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&out)) == CL_SUCCESS &&
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr) == CL_SUCCESS &&
        clFinish(queue) == CL_SUCCESS;
    return ran ? 0 : 1;
}

const ChildProgram sound("sound_kernel", [] {
    return run_kernel("shared[i] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[7 - i];");
});
const ChildProgram missing_barrier("missing_barrier",
                                   [] { return run_kernel("shared[i] = i; out[i] = shared[7 - i];"); });
const ChildProgram global_race("global_race", [] { return run_kernel("out[0] = i;"); });
const ChildProgram overrun("overrun", [] { return run_kernel("out[i + 1] = i;"); });

} // namespace

TEST_CASE("a finding of Oclgrind fails the run", "[.][oclgrind]") {
    REQUIRE(is_simulated());
    CHECK(ChildProcess(sound).finish().status == 0);
    for (const ChildProgram* faulty : {&missing_barrier, &global_race, &overrun}) {
        const Outcome outcome = ChildProcess(*faulty).finish();
        CAPTURE(faulty->name(), outcome.output);
        CHECK(outcome.status == oclgrind_finding_status);
    }
}
