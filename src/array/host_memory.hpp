#pragma once
// Elements in the host's memory, as C++ lays them out.

#include "ir/node.hpp"
#include "runtime/engine.hpp"

#include <clcoll/detail/core.hpp>

#include <cstddef>
#include <cstdint>

namespace clcoll::detail::array {

/// Whether the elements are one fiber as they are.
inline bool is_one_run(const HostLayout& layout) {
    return layout.types.size() == 1 && static_cast<std::int64_t>(layout.stride) == ir::byte_size(layout.types[0]);
}

/// Of a fiber's values side by side.
inline HostLayout run_layout(const Type& type) {
    static constexpr std::size_t offset = 0;
    return {{&type, 1}, {&offset, 1}, static_cast<std::size_t>(ir::byte_size(type))};
}

inline std::size_t bytes_of(const HostLayout& layout, std::int64_t n) {
    return static_cast<std::size_t>(n) * layout.stride;
}

inline bool is_host_cpu(const runtime::Engine& engine) { return engine.info().is_cpu && !engine.info().is_gpu; }
inline bool shares_host_memory(const runtime::Engine& engine) {
    return is_host_cpu(engine) || engine.info().is_integrated;
}

inline constexpr std::size_t page_bytes = 4096;
/// The driver of an integrated GPU copies host memory unless it is given whole pages. Those hold the user's other data
/// too, and so are never written.
inline std::size_t lending_unit(const runtime::Engine& engine) { return engine.info().is_integrated ? page_bytes : 1; }

/// Whether kernels can go through such elements in order where they are: on a CPU, unless a struct is packed.
bool works_in_place(const runtime::Engine& engine, const HostLayout& layout);
inline bool reads_in_place(const runtime::Engine& engine, const HostLayout& layout) {
    return works_in_place(engine, layout) || (engine.info().is_integrated && is_one_run(layout));
}
/// Where one fiber then lies.
ir::Spacing spacing_of(const HostLayout& layout, std::size_t fiber);

/// The threads that may copy to and from the engine's device at once.
std::int64_t copying_threads(const runtime::Engine& engine);

/// For each fiber, its values side by side.
using Runs = std::span<std::byte* const>;

void split(const HostLayout& layout, const std::byte* elements, Runs runs, std::int64_t n);
void join(const HostLayout& layout, Runs runs, std::byte* elements, std::int64_t n);
void copy_elements(const HostLayout& layout, std::byte* to, const std::byte* from, std::int64_t n);

} // namespace clcoll::detail::array
