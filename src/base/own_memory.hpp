#pragma once
// Looking at addresses of this process that may not be mapped.

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace clcoll::detail {

struct StackBounds {
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;
};

/// Empty if the system does not tell. It is slow to ask, so callers keep the answer.
inline StackBounds stack_of_this_thread() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const auto low = reinterpret_cast<std::uintptr_t>(lowest);
    return {low, low + size};
}

/// False if some of it is not mapped.
inline bool read_if_mapped(std::uintptr_t address, std::size_t size, void* out) {
    // One call may stop short, at 2 GiB.
    for (std::size_t done = 0; done < size;) {
        const iovec local{static_cast<char*>(out) + done, size - done};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): only the system follows it
        const iovec remote{reinterpret_cast<void*>(address + done), size - done};
        const ssize_t count = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
        if (count <= 0) return false;
        done += static_cast<std::size_t>(count);
    }
    return true;
}

} // namespace clcoll::detail
