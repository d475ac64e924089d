#include "runtime/process/fork.hpp"

#include <clcoll/errors.hpp>

#include <pthread.h>

namespace clcoll::detail::runtime {

constinit std::atomic<bool> has_forked{false};

void watch_for_fork() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { has_forked = true; });
}

void throw_in_forked_child() {
    throw UsageError("this process was made by fork() after OpenCL had started, and a driver does not survive that; "
                     "fork before the first use of clcoll, or call exec in the child");
}

} // namespace clcoll::detail::runtime
