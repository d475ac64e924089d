#pragma once
// Host memory that the device reaches directly, several times faster than pageable memory.

#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>

#include <cstddef>

namespace clcoll::detail::runtime {

class PinnedMemory {
public:
    PinnedMemory(const boost::compute::context& context, cl_command_queue queue, std::size_t bytes);
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    ~PinnedMemory();

    void* data() const { return data_; }

private:
    boost::compute::command_queue queue_;
    boost::compute::buffer buffer_;
    void* data_;
};

} // namespace clcoll::detail::runtime
