#pragma once
// Shares a queue and vectors with Boost.Compute, without a copy. Link OpenCL yourself.

#include <clcoll/array.hpp>
#include <clcoll/context.hpp>
#include <clcoll/errors.hpp>

#include <boost/compute/command_queue.hpp>
#include <boost/compute/container/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace clcoll {

namespace detail {

/// `boost::compute::vector` cannot be given a buffer, and makes its allocator from the context alone. So the buffer is
/// left here for the next allocation of this thread.
template <class T>
struct SharingAllocator : boost::compute::buffer_allocator<T> {
    using Base = boost::compute::buffer_allocator<T>;
    using Base::Base;

    typename Base::pointer allocate(std::size_t n) {
        if (offered == nullptr) return Base::allocate(n);
        clRetainMemObject(offered);
        return {boost::compute::buffer(std::exchange(offered, nullptr))};
    }

    static inline thread_local cl_mem offered = nullptr;
};

} // namespace detail

namespace interop {

/// A `boost::compute::vector` that may lie in an array's memory.
template <class T>
using SharedVector = boost::compute::vector<T, detail::SharingAllocator<T>>;

/// A new context that works in the queue's OpenCL context, and shares the queue.
inline Context context_for(const boost::compute::command_queue& queue, const ContextOptions& options = {}) {
    return Context::adopt(queue.get(), options);
}

/// The queue to give Boost.Compute's algorithms, so that they are ordered with the context's work.
inline boost::compute::command_queue queue_of(const Context& context = Context::current()) {
    return boost::compute::command_queue(context.native());
}

/// An array in the vector's memory, in the current context. They part if the vector reallocates.
template <detail::Primitive T, class Allocator>
CLArray<T> as_array(boost::compute::vector<T, Allocator>& vector) {
    if (vector.empty()) return {};
    return CLArray<T>::adopt(vector.get_buffer().get(), static_cast<std::int64_t>(vector.size()));
}

/// A vector in the array's memory. They part if either changes its length.
template <detail::Primitive T>
SharedVector<T> as_vector(CLArray<T>& array) {
    const boost::compute::context context = queue_of(array.context()).get_context();
    const auto size = static_cast<std::size_t>(array.size());
    if (size == 0) return SharedVector<T>(context);
    detail::SharingAllocator<T>::offered = array.native();
    return SharedVector<T>(size, context);
}

} // namespace interop
} // namespace clcoll
