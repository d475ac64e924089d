#pragma once

#include <utility>

namespace clcoll::detail {

/// Gives a variable another value until the end of the scope.
template <class T>
class Restore {
public:
    Restore(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    ~Restore() { variable_ = std::move(saved_); }
    Restore(const Restore&) = delete;
    Restore& operator=(const Restore&) = delete;

private:
    T& variable_;
    T saved_;
};

} // namespace clcoll::detail
