#pragma once
// Between the host's elements and the device's fibers.

#include "array/fiber.hpp"

#include <clcoll/detail/core.hpp>

#include <span>

namespace clcoll::detail::array {

FiberList upload(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n);

void upload_into(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t start, std::int64_t n,
                 const HostLayout& layout, const void* elements);

/// The bytes of the elements themselves, where `reads_in_place`. Dropping it waits for the kernels that use it.
FiberPtr wrap(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n, bool is_written);
/// Waits until what kernels wrote to such a fiber is in the host's memory, and throws if they failed.
void write_back(runtime::Engine& engine, const FiberPtr& wrapped);

/// Waits. If a kernel behind the fibers failed, throws and writes nothing.
void download(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
              const HostLayout& layout, void* elements);

void download_unchecked(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
                        const HostLayout& layout, void* elements);

/// Waits. All zero if there is none.
StatusRecord first_failure(runtime::Engine& engine, const Fiber& fiber);
/// Makes the fiber fail as another did, which may be on another device.
void add_failure(runtime::Engine& engine, Fiber& fiber, StatusRecord record);
/// Waits for the fibers' statuses, and throws the first failure.
void throw_if_failed(runtime::Engine& engine, std::span<const FiberPtr> fibers);

/// Waits for the value of a length, whether or not its kernel failed.
std::int64_t read_count(runtime::Engine& engine, Fiber& count);

} // namespace clcoll::detail::array
