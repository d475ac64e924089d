#pragma once
// The core's side of `fuse`.

#include <memory>

namespace clcoll::detail {

namespace exec {
class HeldWork;
}

/// While one lives, its thread holds work back. Only the outermost has any, which its destructor enqueues.
class FuseScope {
public:
    FuseScope();
    ~FuseScope();
    FuseScope(const FuseScope&) = delete;
    FuseScope& operator=(const FuseScope&) = delete;

    /// Unlike the destructor, it throws the first error, such as `OutOfMemory`.
    void enqueue();

    std::shared_ptr<exec::HeldWork> held;
};

} // namespace clcoll::detail
