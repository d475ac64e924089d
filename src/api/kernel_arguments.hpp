#pragma once
// Checks a launch of a handwritten kernel against what the driver says of it. Each throws `UsageError`.

#include "ir/small_vector.hpp"
#include "runtime/engine.hpp"
#include "runtime/programs/handwritten.hpp"

#include <clcoll/detail/core/kernel.hpp>

#include <span>
#include <string>

namespace clcoll::detail::api {

class LaunchChecker {
public:
    LaunchChecker(const std::string& name, const runtime::KernelDescription& kernel, const runtime::DeviceInfo& device)
        : name_(name), kernel_(kernel), device_(device) {}

    runtime::NdRange grid(const WorkSize& global, const WorkSize& local) const;

    /// One for each parameter, with numbers in their parameter's type. Those for buffers are left empty.
    SmallVector<runtime::Argument, 24> arguments(std::span<const KernelArgument> given) const;

private:
    [[noreturn]] void refuse(const std::string& problem) const;
    [[noreturn]] void refuse(const runtime::Parameter& parameter, const std::string& problem) const;
    void check_buffer(const runtime::Parameter& parameter, Type fiber, bool is_written) const;
    runtime::Argument number(const runtime::Parameter& parameter, Value value) const;
    runtime::Argument other(const runtime::Parameter& parameter, const KernelArgument& argument) const;

    const std::string& name_;
    const runtime::KernelDescription& kernel_;
    const runtime::DeviceInfo& device_;
};

/// The collection behind `reads` or `writes`, or null.
const NodePtr& collection_of(const KernelArgument& argument);

} // namespace clcoll::detail::api
