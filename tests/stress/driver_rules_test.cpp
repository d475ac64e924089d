// What the standard lets a driver answer or assume, though those at hand never do.

#include "faulty_driver.hpp"
#include "support/checks.hpp"
#include "support/subprocess.hpp"

#include <CL/cl.h>

#include <iostream>
#include <span>
#include <vector>

namespace driver_rules {
namespace {

using namespace clcoll;
using faulty_driver::Fault;

int print_choice_if(cl_device_info question, const char* answer) {
    faulty_driver::answer_with(question, answer);
    std::vector<int> ones(device_threshold, 1);
    std::cout << device_list().size() << ' ' << clcoll::reduce(ones)
              << test::difference_from_error<DeviceError>("only 1.1 1.2", [] { Context::best(); });
    return 0;
}

const test::ChildProgram old_device("old_device", [] { return print_choice_if(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa"); });
const test::ChildProgram old_compiler("old_compiler",
                                      [] { return print_choice_if(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1"); });

} // namespace

TEST_CASE("a device older than OpenCL 1.2 is left out, and the error says why", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    CHECK(test::ChildProcess(old_device).finish().output == "0 65536");
    CHECK(test::ChildProcess(old_compiler).finish().output == "0 65536");
}

TEST_CASE("what is refused for want of resources is tried again once the pool is empty", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const std::vector<int> ones(100'000, 1);
    for (const Device& device : {test::profile_device(), test::device_posing_as_gpu()}) {
        for (const Fault fault : {Fault::crowded_buffer, Fault::crowded_command}) {
            int spared = 0;
            for (bool has_struck = true; has_struck; ++spared) {
                const test::FreshContext context({}, device);
                faulty_driver::arm(fault, spared);
                CHECK_RESULT(CLArray<int>(ones) + borrow(ones), std::vector(ones.size(), 2));
                has_struck = faulty_driver::disarm();
            }
            CHECK(spared > 1);
        }
    }
}

TEST_CASE("no kernel is given two buffers over the same host memory", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const test::FreshContext context({.require_device = true}, Context::best(device::cpu).devices().front());
    std::vector<int> v(device_threshold + 1, 1);
    std::vector<int> out(device_threshold);
    faulty_driver::met_overlapping_buffers();
    clcoll::transform(v.begin(), v.end() - 1, v.begin() + 1, out.begin(), std::plus<>{});
    CHECK_RESULT(out, std::vector(out.size(), 2));
    CHECK(clcoll::transform_reduce(v, v, 0) == device_threshold + 1);
    (borrow(v) + borrow(v).reverse() + borrow(v)[3]).copy_to(v);
    CHECK_RESULT(v, std::vector(v.size(), 3));
    CHECK_FALSE(faulty_driver::met_overlapping_buffers());
}

} // namespace driver_rules
