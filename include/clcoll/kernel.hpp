#pragma once
// Handwritten OpenCL C kernels, ordered with everything else by the arrays that they read and write.

#include <clcoll/array.hpp>
#include <clcoll/detail/core/kernel.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace clcoll {

/// A collection or `CLScalar` for a kernel to read: one pointer for each primitive field. A view is stored first.
template <detail::HandleOperand X>
detail::KernelArgument reads(const X& source) {
    return {.kind = detail::KernelArgument::Kind::collection, .read = clcoll_node(source)};
}

/// An array for a kernel to write, and to read: it keeps its contents.
template <detail::Collection C>
detail::KernelArgument writes(C&& array) {
    if constexpr (std::is_lvalue_reference_v<C> &&
                  std::is_convertible_v<std::remove_reference_t<C>*, CLArray<detail::Plain<C>, detail::rank_of<C>>*>) {
        return {.kind = detail::KernelArgument::Kind::collection, .written = &clcoll_storage(array)};
    } else {
        static_assert(detail::never<C>, "clcoll: writes() takes a named CLArray that is not const");
        return reads(array);
    }
}

/// Room for `n` elements in each group's local memory.
template <class T>
    requires std::is_trivially_copyable_v<T>
detail::KernelArgument local_memory(std::int64_t n) {
    return {.kind = detail::KernelArgument::Kind::local, .element_bytes = sizeof(T), .count = n};
}

/// In `launch_per_part`, the number of the array's elements that this launch has.
template <Element T>
detail::KernelArgument part_size(const CLArray<T>& array) {
    return {.kind = detail::KernelArgument::Kind::number,
            .number = detail::known(array.size()),
            .count = array.size(),
            .fact = detail::KernelArgument::Fact::part_size};
}

/// In `launch_per_part`, the position of this launch's first element. An array on one device is one part.
template <Element T>
detail::KernelArgument part_offset(const CLArray<T>& array) {
    return {.kind = detail::KernelArgument::Kind::number,
            .number = detail::known(std::int64_t{0}),
            .count = array.size(),
            .fact = detail::KernelArgument::Fact::part_offset};
}

namespace detail {

template <class X>
KernelArgument kernel_argument(const X& value) {
    if constexpr (std::same_as<X, KernelArgument>) {
        return value;
    } else if constexpr (Primitive<X>) {
        return {.kind = KernelArgument::Kind::number, .number = known(value)};
    } else {
        static_assert(!HandleOperand<X>, "clcoll: pass an array or CLScalar to a Kernel as reads(a) or writes(a)");
        static_assert(HandleOperand<X> || (std::is_class_v<X> && std::is_trivially_copyable_v<X> && !TracedValue<X>),
                      "clcoll: a Kernel takes reads(a), writes(a), local_memory<T>(n), numbers and plain structs");
        return {.kind = KernelArgument::Kind::bytes, .bytes = &value, .element_bytes = sizeof(X)};
    }
}

} // namespace detail

class Kernel {
public:
    /// Builds `name` for the current context, and throws `BuildError` if that fails. Any other context builds it at
    /// its first launch there.
    Kernel(std::string source, std::string name);

    /// Enqueues one launch. `global` must be a multiple of `local`.
    template <std::copyable... X>
    void launch(const WorkSize& global, const WorkSize& local, const X&... arguments) const {
        run(global, local, std::array<detail::KernelArgument, sizeof...(X)>{detail::kernel_argument(arguments)...});
    }

    /// Launches one work-item for each element of each part of `array`, rounded up to whole groups.
    template <Element T, std::copyable... X>
    void launch_per_part(const CLArray<T>& array, std::int64_t local, const X&... arguments) const {
        run_per_part(clcoll_node(array), local,
                     std::array<detail::KernelArgument, sizeof...(X)>{detail::kernel_argument(arguments)...});
    }

private:
    void run(const WorkSize& global, const WorkSize& local, std::span<const detail::KernelArgument> given) const;
    void run_per_part(detail::NodePtr array, std::int64_t local, std::span<const detail::KernelArgument> given) const;

    std::string source_;
    std::string name_;
};

} // namespace clcoll
