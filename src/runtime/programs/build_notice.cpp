#include "runtime/programs/build_notice.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <thread>
#include <utility>

namespace clcoll::detail::runtime {

BuildNotice& BuildNotice::of_process() {
    static BuildNotice& notice =
        *new BuildNotice(STDERR_FILENO, std::chrono::seconds(2)); // A static's destructor may build.
    return notice;
}

void BuildNotice::during(const std::function<void()>& build) {
    std::unique_lock lock(mutex_);
    const bool may_tell = !has_told_ && isatty(descriptor_) != 0;
    // PoCL does half of its compiling at the first launch, and so between builds.
    if (Clock::now() - last_end_ > patience_ / 2) first_start_ = Clock::now();
    const Clock::time_point deadline = first_start_ + patience_;
    lock.unlock();
    if (!may_tell) return build();
    const std::jthread alarm([&](const std::stop_token& has_ended) {
        std::unique_lock own(mutex_);
        std::condition_variable_any().wait_until(own, has_ended, deadline, [] { return false; });
        last_end_ = Clock::now();
        if (last_end_ >= deadline) tell();
    });
    build();
}

void BuildNotice::tell() {
    if (std::exchange(has_told_, true)) return;
    dprintf(descriptor_, "clcoll: building kernels for this device; later runs will find them in the disk cache\n");
}

} // namespace clcoll::detail::runtime
