#include "runtime/devices/compiler_probe.hpp"

#include "kernels/kernels.hpp"

#include <boost/compute/command_queue.hpp>
#include <boost/compute/program.hpp>

#include <array>
#include <string>

namespace clcoll::detail::runtime {

CompilerFaults probe_compiler(_cl_device_id* id) {
    namespace compute = boost::compute;
    constexpr cl_uint passes = 100'000;
    const compute::device device(id);
    const compute::context context(device);
    compute::program program = compute::program::create_with_source(std::string(kernels::compiler_probe), context);
    program.build();

    std::array<cl_uint, 5> numbers{1, 2, 3, 4, passes};
    const compute::buffer buffer(context, sizeof numbers, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, numbers.data());
    compute::kernel kernel(program, "probe");
    kernel.set_arg(0, buffer);
    compute::command_queue queue(context, device);
    queue.enqueue_1d_range_kernel(kernel, 0, 1, 1);
    queue.enqueue_read_buffer(buffer, 0, sizeof numbers, numbers.data());
    return {.loses_struct_copies = numbers[0] != 4 || numbers[1] != 3 || numbers[2] != 2 || numbers[3] != 1,
            .ends_loops_early = numbers[4] != passes / 4};
}

} // namespace clcoll::detail::runtime
