#pragma once

#include <memory>
#include <utility>

namespace clcoll::detail::ir {

/// Borrows this thread's spare `T`, whose memory is warm from the last use, or makes one if that is taken.
template <class T>
class Scratch {
public:
    Scratch() : object_(spare_ != nullptr ? std::exchange(spare_, nullptr) : new T) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    ~Scratch() {
        if (spare_ != nullptr || thread_has_ended_) return;
        thread_local const Janitor janitor;
        spare_ = object_.release();
    }

    T& operator*() const { return *object_; }
    T* operator->() const { return object_.get(); }

private:
    // The spare is a plain pointer, so that a static's destructor can still come here after the janitor has gone.
    struct Janitor {
        ~Janitor() {
            delete std::exchange(spare_, nullptr);
            thread_has_ended_ = true;
        }
    };

    static inline thread_local T* spare_ = nullptr;
    static inline thread_local bool thread_has_ended_ = false;
    std::unique_ptr<T> object_;
};

} // namespace clcoll::detail::ir
