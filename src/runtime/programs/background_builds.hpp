#pragma once
// For callers that have something better to do than wait for the compiler.

namespace clcoll::detail::runtime {

/// Not an error: the kernel is being built in the background.
struct BuildPending {};

/// While one lives, a build that this thread needs goes to the background and throws `BuildPending`.
class BackgroundBuilds {
public:
    BackgroundBuilds() { is_on_ = true; }
    ~BackgroundBuilds() { end(); }
    BackgroundBuilds(const BackgroundBuilds&) = delete;
    BackgroundBuilds& operator=(const BackgroundBuilds&) = delete;

    static bool is_on() { return is_on_; }
    /// For when work has been done that could not be started over.
    static void end() { is_on_ = false; }

private:
    static inline thread_local bool is_on_ = false;
};

} // namespace clcoll::detail::runtime
