#pragma once

#include "checks.hpp"

#include <unistd.h>

#include <fstream>
#include <future>
#include <latch>

namespace test {

#ifdef __SANITIZE_ADDRESS__
extern "C" void __sanitizer_purge_allocator();
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();

/// AddressSanitizer holds freed memory back, so this counts what is allocated once that is let go.
inline std::int64_t resident_bytes() {
    __sanitizer_purge_allocator();
    return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
}
#else
inline std::int64_t resident_bytes() {
    std::int64_t mapped_pages = 0;
    std::int64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * sysconf(_SC_PAGESIZE);
}
#endif

/// {work(0), ..., work(7)}, on threads that start together in the current context.
template <class F>
std::vector<std::int64_t> on_eight_threads(const F& work) {
    const clcoll::Context context = clcoll::Context::current();
    std::latch start(8);
    auto futures = tabulate(8, [&](std::int64_t thread) {
        return std::async(std::launch::async, [&, thread]() -> std::int64_t {
            const clcoll::ScopedContext use(context);
            start.arrive_and_wait();
            return work(static_cast<int>(thread));
        });
    });
    return tabulate(8, [&](std::int64_t thread) { return futures[static_cast<std::size_t>(thread)].get(); });
}

} // namespace test
