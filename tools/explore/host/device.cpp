#include "device.hpp"

#include "runtime/check.hpp"
#include "runtime/devices/choice.hpp"
#include "runtime/devices/device_info.hpp"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <array>
#include <map>

namespace clcoll::explore {
namespace {

using detail::runtime::check;

/// `query` is a clGet...Info, and `subject` its arguments before the size.
template <class Value, class... Subject>
Value info(auto query, Subject... subject) {
    if constexpr (std::is_same_v<Value, std::string>) {
        std::size_t size = 0;
        check(query(subject..., 0, nullptr, &size), "clGetInfo");
        std::string text(size + 1, '\0');
        check(query(subject..., size, text.data(), nullptr), "clGetInfo");
        return text.substr(0, text.find('\0'));
    } else {
        Value value{};
        check(query(subject..., sizeof value, &value, nullptr), "clGetInfo");
        return value;
    }
}

/// `create` is a clCreate..., and `arguments` those before its error code.
template <class... Arguments>
auto made(const char* name, auto create, auto release, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    const auto handle = create(arguments..., &code);
    check(code, name);
    return Owned<decltype(create(arguments..., &code))>(handle, release);
}

Owned<cl_mem> upload(cl_context context, Array& array, Parameter::Form form) {
    constexpr cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    if (form == Parameter::Form::buffer) {
        return made("clCreateBuffer", clCreateBuffer, clReleaseMemObject, context, flags, array.bytes().size(),
                    array.bytes().data());
    }
    const cl_image_format format{static_cast<cl_channel_order>(array.type().channels == 1 ? CL_R : CL_RGBA),
                                 static_cast<cl_channel_type>(array.type().is_float ? CL_FLOAT : CL_UNORM_INT8)};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = array.width();
    shape.image_height = array.height();
    return made("clCreateImage", clCreateImage, clReleaseMemObject, context, flags, &format, &shape,
                array.bytes().data());
}

void download(cl_command_queue queue, cl_mem memory, Array& array, Parameter::Form form) {
    void* bytes = array.bytes().data();
    const std::array<std::size_t, 3> origin{}, region{array.width(), array.height(), 1};
    check(form == Parameter::Form::buffer
              ? clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, array.bytes().size(), bytes, 0, nullptr, nullptr)
              : clEnqueueReadImage(queue, memory, CL_TRUE, origin.data(), region.data(), 0, 0, bytes, 0, nullptr,
                                   nullptr),
          "clEnqueueRead");
}

} // namespace

Device::Device(cl_device_id id, std::string name)
    : id_(id), name_(std::move(name)),
      context_(made("clCreateContext", clCreateContext, clReleaseContext, nullptr, 1U, &id, nullptr, nullptr)),
      queue_(made("clCreateCommandQueue", clCreateCommandQueue, clReleaseCommandQueue, context_.get(), id,
                  cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})) {}

Device Device::simulator() {
    // A driver's objects carry its table of functions, so the loader serves them though it never opened the driver.
    void* driver = dlopen(CLCOLL_OCLGRIND_ICD, RTLD_NOW | RTLD_LOCAL);
    void* entry = driver != nullptr ? dlsym(driver, "clIcdGetPlatformIDsKHR") : nullptr;
    if (entry == nullptr) throw std::runtime_error(std::string("cannot load Oclgrind: ") + dlerror());
    cl_platform_id platform = nullptr;
    check(reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(entry)(1, &platform, nullptr), "clIcdGetPlatformIDsKHR");
    cl_device_id id = nullptr;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr), "clGetDeviceIDs");
    return {id, "the simulator"};
}

Device Device::real() {
    const clcoll::Device device = detail::runtime::default_device();
    if (device.platform() == "Oclgrind")
        throw std::runtime_error("a script needs a device besides Oclgrind, such as that of pocl-opencl-icd");
    return {clcoll_info(device).id, device.name()};
}

Owned<cl_kernel> Device::build(const std::string& source, const std::string& options, const std::string& kernel) const {
    const char* text = source.c_str();
    const Owned<cl_program> program = made("clCreateProgramWithSource", clCreateProgramWithSource, clReleaseProgram,
                                           context_.get(), 1U, &text, nullptr);
    if (clBuildProgram(program.get(), 1, &id_, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
        throw BuildFailure(info<std::string>(clGetProgramBuildInfo, program.get(), id_, cl_uint{CL_PROGRAM_BUILD_LOG}));
    const auto names = info<std::string>(clGetProgramInfo, program.get(), cl_uint{CL_PROGRAM_KERNEL_NAMES});
    if ((";" + names + ";").find(";" + kernel + ";") == std::string::npos)
        throw std::runtime_error("no kernel is named '" + kernel +
                                 "'; the file has: " + (names.empty() ? "none" : names));
    return made("clCreateKernel", clCreateKernel, clReleaseKernel, program.get(), kernel.c_str());
}

void Device::check_fits(cl_kernel kernel, const Call& call) const {
    const auto require = [&](const std::string& what, std::uint64_t wanted, std::uint64_t most) {
        if (wanted <= most) return;
        throw std::runtime_error("a work-group would have " + std::to_string(wanted) + " " + what + ", but " + name_ +
                                 " allows " + std::to_string(most));
    };
    std::uint64_t items = 1;
    for (const std::size_t size : call.local) items *= size;
    require("work-items", items,
            info<std::size_t>(clGetKernelWorkGroupInfo, kernel, id_, cl_uint{CL_KERNEL_WORK_GROUP_SIZE}));
    require("bytes of local memory",
            info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, id_, cl_uint{CL_KERNEL_LOCAL_MEM_SIZE}),
            info<cl_ulong>(clGetDeviceInfo, id_, cl_uint{CL_DEVICE_LOCAL_MEM_SIZE}));
}

double Device::run(cl_kernel kernel, const Call& call, bool keep_results) const {
    // An array that is passed twice is one buffer.
    std::map<std::pair<Array*, Parameter::Form>, Owned<cl_mem>> copies;
    for (cl_uint k = 0; k < call.arguments.size(); ++k) {
        const Argument& argument = call.arguments[k];
        cl_int code = CL_SUCCESS;
        if (argument.array != nullptr) {
            Owned<cl_mem>& copy = copies[{argument.array, argument.form}];
            if (!copy) copy = upload(context_.get(), *argument.array, argument.form);
            cl_mem handle = copy.get();
            code = clSetKernelArg(kernel, k, sizeof(cl_mem), static_cast<const void*>(&handle));
        } else if (argument.form == Parameter::Form::local) {
            code = clSetKernelArg(kernel, k, argument.local_bytes, nullptr);
        } else {
            code = clSetKernelArg(kernel, k, argument.value.size(), argument.value.data());
        }
        if (code == CL_INVALID_ARG_SIZE)
            throw std::runtime_error("the kernel's argument " + std::to_string(k + 1) +
                                     " has the wrong size for its type");
        check(code, "clSetKernelArg");
    }
    check_fits(kernel, call);

    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue_.get(), kernel, static_cast<cl_uint>(call.global.size()), nullptr,
                                 call.global.data(), call.local.data(), 0, nullptr, &event),
          "clEnqueueNDRangeKernel");
    const Owned<cl_event> owned(event, clReleaseEvent);
    check(clWaitForEvents(1, &event), "clWaitForEvents");
    if (keep_results) {
        for (const auto& [key, copy] : copies) download(queue_.get(), copy.get(), *key.first, key.second);
    }
    const auto time = [&](cl_uint moment) { return info<cl_ulong>(clGetEventProfilingInfo, event, moment); };
    return static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START)) / 1e6;
}

std::vector<Parameter> parameters_of(cl_kernel kernel) {
    std::vector<Parameter> parameters(info<cl_uint>(clGetKernelInfo, kernel, cl_uint{CL_KERNEL_NUM_ARGS}));
    for (cl_uint k = 0; k < parameters.size(); ++k) {
        Parameter& parameter = parameters[k];
        parameter.name = info<std::string>(clGetKernelArgInfo, kernel, k, cl_uint{CL_KERNEL_ARG_NAME});
        parameter.type = info<std::string>(clGetKernelArgInfo, kernel, k, cl_uint{CL_KERNEL_ARG_TYPE_NAME});
        if (parameter.type == "image2d_t") parameter.form = Parameter::Form::image;
        if (!parameter.type.ends_with('*')) continue;
        parameter.type.pop_back();
        const auto space = info<cl_uint>(clGetKernelArgInfo, kernel, k, cl_uint{CL_KERNEL_ARG_ADDRESS_QUALIFIER});
        parameter.form = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Parameter::Form::local : Parameter::Form::buffer;
    }
    return parameters;
}

} // namespace clcoll::explore
