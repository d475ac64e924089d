#include "faulty_driver.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

namespace faulty_driver {
namespace {

cl_icd_dispatch driver;
cl_icd_dispatch layer;

std::mutex mutex;
std::optional<Fault> armed;
int to_spare = 0;
bool has_struck = false;
std::atomic<cl_event> failed_event;
std::atomic<std::size_t> group_limit;
std::atomic<std::int64_t> held;
std::atomic<std::int64_t> all_builds;
std::atomic<std::int64_t> refused_builds;
std::map<cl_device_info, std::string> made_up_answers;
std::atomic<bool> has_met_overlap;
/// Each kernel's arguments that lie over host memory, by position.
std::map<cl_kernel, std::map<cl_uint, cl_mem>> host_arguments;
std::map<cl_mem, std::pair<std::uintptr_t, std::uintptr_t>> host_ranges;

bool strikes(Fault fault) {
    const std::lock_guard lock(mutex);
    if (armed != fault || to_spare-- > 0) return false;
    if (fault >= Fault::enqueue) armed.reset();
    return has_struck = true;
}

template <class... Arguments>
auto last_of(Arguments... arguments) {
    return std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
}

void note_buffer(cl_mem memory, const void* host, std::size_t size) {
    const std::lock_guard lock(mutex);
    const auto begin = reinterpret_cast<std::uintptr_t>(host);
    host_ranges.erase(memory);
    if (host != nullptr) host_ranges[memory] = {begin, begin + size};
}

void note_argument(cl_kernel kernel, cl_uint position, std::size_t size, const void* value) {
    cl_mem memory = nullptr;
    if (size == sizeof(cl_mem) && value != nullptr) std::memcpy(static_cast<void*>(&memory), value, size);
    const std::lock_guard lock(mutex);
    if (host_ranges.contains(memory)) host_arguments[kernel][position] = memory;
}

void note_launch(cl_kernel kernel) {
    const std::lock_guard lock(mutex);
    const std::map<cl_uint, cl_mem> arguments = std::exchange(host_arguments[kernel], {});
    for (const auto& [first_position, a] : arguments) {
        for (const auto& [second_position, b] : arguments) {
            if (a != b && host_ranges[a].first < host_ranges[b].second && host_ranges[b].first < host_ranges[a].second)
                has_met_overlap = true;
        }
    }
}

template <auto entry>
void intercept_creation() {
    layer.*entry = [](auto... arguments) {
        const auto object = (driver.*entry)(arguments...);
        held += object != nullptr ? 1 : 0;
        return object;
    };
}

template <auto retain, auto release>
void intercept_references() {
    layer.*retain = [](auto object) {
        ++held;
        return (driver.*retain)(object);
    };
    layer.*release = [](auto object) {
        --held;
        return (driver.*release)(object);
    };
}

/// The last argument asks for an event.
template <auto entry, bool first_uses_buffers, class... Arguments>
cl_int enqueue(Arguments... arguments) {
    if (strikes(Fault::enqueue)) return CL_INVALID_OPERATION;
    if (first_uses_buffers && strikes(Fault::crowded_command)) return CL_OUT_OF_RESOURCES;
    if (first_uses_buffers && strikes(Fault::late_allocation)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    const cl_int code = (driver.*entry)(arguments...);
    held += code == CL_SUCCESS && last_of(arguments...) != nullptr ? 1 : 0;
    return code;
}

void intercept_objects() {
    using Table = cl_icd_dispatch;
    intercept_creation<&Table::clCreateCommandQueue>();
    intercept_creation<&Table::clCreateProgramWithSource>();
    intercept_creation<&Table::clCreateProgramWithBinary>();
    intercept_creation<&Table::clCreateKernel>();
    intercept_references<&Table::clRetainCommandQueue, &Table::clReleaseCommandQueue>();
    intercept_references<&Table::clRetainProgram, &Table::clReleaseProgram>();
    intercept_references<&Table::clRetainKernel, &Table::clReleaseKernel>();
    intercept_references<&Table::clRetainMemObject, &Table::clReleaseMemObject>();
    intercept_references<&Table::clRetainEvent, &Table::clReleaseEvent>();
    layer.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
        *code = CL_OUT_OF_RESOURCES;
        if (strikes(Fault::crowded_buffer)) return cl_mem{};
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        cl_mem memory = strikes(Fault::allocation) ? nullptr : driver.clCreateBuffer(context, flags, size, host, code);
        held += memory != nullptr ? 1 : 0;
        if (memory != nullptr) note_buffer(memory, host, size);
        return memory;
    };
    layer.clBuildProgram = [](auto... arguments) {
        const cl_int code = driver.clBuildProgram(arguments...); // For a log to exist.
        ++all_builds;
        if (code != CL_SUCCESS) ++refused_builds;
        return strikes(Fault::build) ? CL_BUILD_PROGRAM_FAILURE : code;
    };
}

void intercept_transfers() {
    using Table = cl_icd_dispatch;
    layer.clEnqueueCopyBuffer = enqueue<&Table::clEnqueueCopyBuffer, true>;
    layer.clEnqueueFillBuffer = enqueue<&Table::clEnqueueFillBuffer, true>;
    layer.clEnqueueWriteBuffer = enqueue<&Table::clEnqueueWriteBuffer, true>;
    layer.clEnqueueReadBuffer = enqueue<&Table::clEnqueueReadBuffer, false>;
    layer.clEnqueueUnmapMemObject = enqueue<&Table::clEnqueueUnmapMemObject, false>;
    layer.clEnqueueBarrierWithWaitList = enqueue<&Table::clEnqueueBarrierWithWaitList, false>;
    layer.clEnqueueMarkerWithWaitList = enqueue<&Table::clEnqueueMarkerWithWaitList, false>;
    layer.clEnqueueMapBuffer = [](auto... arguments) -> void* {
        if (!strikes(Fault::enqueue)) return driver.clEnqueueMapBuffer(arguments...);
        *last_of(arguments...) = CL_INVALID_OPERATION;
        return nullptr;
    };
}

void intercept_questions() {
    layer.clGetDeviceInfo = [](cl_device_id device, cl_device_info what, size_t size, void* value, size_t* written) {
        const auto answer = made_up_answers.find(what);
        if (answer == made_up_answers.end()) return driver.clGetDeviceInfo(device, what, size, value, written);
        if (value != nullptr) std::memcpy(value, answer->second.c_str(), std::min(size, answer->second.size() + 1));
        if (written != nullptr) *written = answer->second.size() + 1;
        return CL_SUCCESS;
    };
}

void intercept_kernels() {
    layer.clSetKernelArg = [](cl_kernel kernel, cl_uint position, size_t size, const void* value) {
        note_argument(kernel, position, size, value);
        return driver.clSetKernelArg(kernel, position, size, value);
    };
    layer.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                                      const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
                                      cl_event* done) {
        note_launch(kernel);
        if (group_limit > 0 && local[0] > group_limit) return CL_INVALID_WORK_GROUP_SIZE;
        // A driver that is asked for no event fails all later calls instead, which is not imitated.
        if (done == nullptr || !strikes(Fault::execution)) {
            return enqueue<&cl_icd_dispatch::clEnqueueNDRangeKernel, true>(queue, kernel, rank, offset, global, local,
                                                                           count, waits, done);
        }
        const cl_int code = layer.clEnqueueMarkerWithWaitList(queue, count, waits, done);
        failed_event = *done;
        return code;
    };
    layer.clGetKernelWorkGroupInfo = [](cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                                        size_t size, void* value, size_t* written) {
        const cl_int code = driver.clGetKernelWorkGroupInfo(kernel, device, what, size, value, written);
        if (what == CL_KERNEL_WORK_GROUP_SIZE && group_limit > 0) *static_cast<size_t*>(value) = group_limit;
        return code;
    };
    layer.clWaitForEvents = [](cl_uint count, const cl_event* events) {
        const cl_int code = driver.clWaitForEvents(count, events);
        return events[0] == failed_event ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
    };
    layer.clGetEventInfo = [](cl_event event, cl_event_info what, size_t size, void* value, size_t* written) {
        const cl_int code = driver.clGetEventInfo(event, what, size, value, written);
        if (event == failed_event && what == CL_EVENT_COMMAND_EXECUTION_STATUS)
            *static_cast<cl_int*>(value) = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return code;
    };
}

} // namespace

bool is_loaded() { return driver.clCreateBuffer != nullptr; }

void arm(Fault fault, int spared) {
    const std::lock_guard lock(mutex);
    armed = fault;
    to_spare = spared;
}

bool disarm() {
    const std::lock_guard lock(mutex);
    armed.reset();
    failed_event = nullptr;
    return std::exchange(has_struck, false);
}

void limit_groups(std::size_t size) { group_limit = size; }

void answer_with(unsigned question, const char* text) { made_up_answers[question] = text; }

bool met_overlapping_buffers() { return has_met_overlap.exchange(false); }

Builds builds() { return {all_builds, refused_builds}; }

std::int64_t references() { return held; }

} // namespace faulty_driver

cl_int clGetLayerInfo(cl_layer_info what, size_t /*size*/, void* value, size_t* written) {
    if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
    if (written != nullptr) *written = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries, const cl_icd_dispatch** own) {
    using namespace faulty_driver;
    *own_entries = std::min<cl_uint>(entries, sizeof driver / sizeof(void*));
    std::memcpy(&driver, target, *own_entries * sizeof(void*));
    layer = driver;
    intercept_objects();
    intercept_transfers();
    intercept_questions();
    intercept_kernels();
    *own = &layer;
    return CL_SUCCESS;
}
