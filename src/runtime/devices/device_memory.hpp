#pragma once

#include "runtime/devices/device_info.hpp"

#include <boost/compute/buffer.hpp>

#include <cstddef>
#include <cstdint>

namespace clcoll::detail::runtime {

/// Throws `OutOfMemory`.
boost::compute::buffer create_buffer(const boost::compute::context& context, cl_mem_flags flags, std::size_t bytes,
                                     void* host = nullptr);

struct DeviceMemory {
    boost::compute::buffer buffer;
    /// Null unless the host can read and write them with no command.
    std::byte* contents = nullptr;
};

/// A new buffer, of the kind that is fastest on the device. Throws `OutOfMemory`.
DeviceMemory create_device_memory(const boost::compute::context& context, const DeviceInfo& device, std::int64_t bytes);

} // namespace clcoll::detail::runtime
