#pragma once

#include "timeline/timeline.hpp"

#include <clcoll/detail/native_handles.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace clcoll::detail::runtime {

/// Part of a buffer as host memory.
class Mapping {
public:
    /// `span` ends when the mapping does.
    Mapping(cl_command_queue queue, cl_mem memory, std::byte* data, std::optional<timeline::Span> span)
        : queue_(queue), memory_(memory), data_(data), span_(std::move(span)) {}
    Mapping(Mapping&& other) noexcept
        : Mapping(other.queue_, other.memory_, std::exchange(other.data_, nullptr), std::move(other.span_)) {}
    Mapping& operator=(Mapping&&) = delete;
    ~Mapping();

    std::byte* data() const { return data_; }
    /// Unlike the destructor, throws if the driver fails, since what the host wrote may then be lost.
    void close();

private:
    cl_command_queue queue_;
    cl_mem memory_;
    std::byte* data_;
    std::optional<timeline::Span> span_;
};

} // namespace clcoll::detail::runtime
