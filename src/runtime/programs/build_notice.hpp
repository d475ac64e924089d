#pragma once
// A program that waits long for the compiler looks as if it hung, so someone at a terminal is told why, once.

#include <chrono>
#include <functional>
#include <mutex>

namespace clcoll::detail::runtime {

class BuildNotice {
public:
    using Clock = std::chrono::steady_clock;

    /// It is silent unless `descriptor` is a terminal.
    BuildNotice(int descriptor, Clock::duration patience) : descriptor_(descriptor), patience_(patience) {}

    /// That of standard error, after two seconds.
    static BuildNotice& of_process();

    /// Builds that follow each other closely are one wait.
    void during(const std::function<void()>& build);

private:
    void tell();

    int descriptor_;
    Clock::duration patience_;
    std::mutex mutex_;
    Clock::time_point first_start_;
    Clock::time_point last_end_;
    bool has_told_ = false;
};

} // namespace clcoll::detail::runtime
