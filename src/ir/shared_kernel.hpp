#pragma once

#include "ir/kernel.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace clcoll::detail::ir {

/// A finished kernel with its key, which a warm call passes on without copying or reading either.
class SharedKernel {
public:
    SharedKernel() = default;
    explicit SharedKernel(Kernel kernel);

    const Kernel& operator*() const { return keyed_->kernel; }
    const Kernel* operator->() const { return &keyed_->kernel; }
    /// The whole structure as bytes, so that kernels with equal keys have one text. It starts with a zero.
    std::string_view key() const { return keyed_->key; }
    /// That of `std::hash`.
    std::size_t hash() const { return keyed_->hash; }
    /// About how much memory it takes.
    std::size_t bytes() const { return sizeof(Keyed) + 2 * key().size(); }

private:
    struct Keyed {
        explicit Keyed(Kernel&& finished) : kernel(std::move(finished)) {}

        Kernel kernel;
        std::string key;
        std::size_t hash = 0;
    };

    std::shared_ptr<const Keyed> keyed_;
};

} // namespace clcoll::detail::ir
