#include "array/host_memory.hpp"

#include "base/rounding.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/process/workers.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace clcoll::detail {
namespace {

using array::page_bytes;

constexpr std::size_t huge_page_bytes = 2 << 20;

void copy_strided(Type type, std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t n) {
    ir::with_type(type, [=]<class T>(T) {
        if (to_stride == sizeof(T) && from_stride == sizeof(T)) {
            std::memcpy(to, from, n * sizeof(T));
            return;
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < n; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(T));
    });
}

/// Calls `copy(fiber, its element's size, first, count)`. Structs go in blocks that stay in the first cache while each
/// field takes its turn.
template <std::invocable<std::size_t, std::size_t, std::size_t, std::size_t> Copy>
void for_each_field(const HostLayout& layout, std::int64_t n, const Copy& copy) {
    const auto count = static_cast<std::size_t>(n);
    const std::size_t block = layout.types.size() == 1 ? count : std::max<std::size_t>(page_bytes / layout.stride, 64);
    for (std::size_t first = 0; first < count; first += block) {
        for (std::size_t k = 0; k < layout.types.size(); ++k)
            copy(k, static_cast<std::size_t>(ir::byte_size(layout.types[k])), first, std::min(block, count - first));
    }
}

} // namespace

// A fresh page costs far more to touch than to fill, and one thread would touch them all.
void prepare_fresh_memory(void* memory, std::size_t bytes) {
    void* aligned = memory;
    if (std::align(huge_page_bytes, 2 * huge_page_bytes, aligned, bytes) == nullptr) return;
    const std::size_t blocks = bytes / huge_page_bytes;
    madvise(aligned, blocks * huge_page_bytes, MADV_HUGEPAGE);
    runtime::in_parallel(static_cast<std::int64_t>(blocks), runtime::host_threads(), [&](std::int64_t block) {
        volatile char* const start = static_cast<char*>(aligned) + static_cast<std::size_t>(block) * huge_page_bytes;
        for (std::size_t at = 0; at < huge_page_bytes; at += page_bytes) start[at] = 0;
    });
}

namespace array {

bool works_in_place(const runtime::Engine& engine, const HostLayout& layout) {
    bool works = is_host_cpu(engine) && std::in_range<std::uint16_t>(layout.stride);
    for (std::size_t k = 0; works && k < layout.types.size(); ++k) {
        const auto size = static_cast<std::size_t>(ir::byte_size(layout.types[k]));
        works = layout.stride % size == 0 && layout.offsets[k] % size == 0;
    }
    return works;
}

ir::Spacing spacing_of(const HostLayout& layout, std::size_t fiber) {
    const auto size = static_cast<std::size_t>(ir::byte_size(layout.types[fiber]));
    return {static_cast<std::uint16_t>(layout.stride / size - 1),
            static_cast<std::uint16_t>(layout.offsets[fiber] / size)};
}

std::int64_t copying_threads(const runtime::Engine& engine) {
    return runtime::needs_one_thread(engine.info()) ? 1 : runtime::host_threads();
}

void split(const HostLayout& layout, const std::byte* elements, Runs runs, std::int64_t n) {
    for_each_field(layout, n, [&](std::size_t k, std::size_t size, std::size_t first, std::size_t count) {
        copy_strided(layout.types[k], runs[k] + first * size, size,
                     elements + first * layout.stride + layout.offsets[k], layout.stride, count);
    });
}

void join(const HostLayout& layout, Runs runs, std::byte* elements, std::int64_t n) {
    for_each_field(layout, n, [&](std::size_t k, std::size_t size, std::size_t first, std::size_t count) {
        copy_strided(layout.types[k], elements + first * layout.stride + layout.offsets[k], layout.stride,
                     runs[k] + first * size, size, count);
    });
}

void copy_elements(const HostLayout& layout, std::byte* to, const std::byte* from, std::int64_t n) {
    const auto block = static_cast<std::int64_t>(huge_page_bytes / layout.stride + 1);
    runtime::in_parallel(ceil_div(n, block), runtime::host_threads(), [&](std::int64_t number) {
        const std::size_t start = bytes_of(layout, number * block);
        for_each_field(layout, std::min(block, n - number * block),
                       [&](std::size_t k, std::size_t /*size*/, std::size_t first, std::size_t count) {
                           const std::size_t at = start + first * layout.stride + layout.offsets[k];
                           copy_strided(layout.types[k], to + at, layout.stride, from + at, layout.stride, count);
                       });
    });
}

} // namespace array
} // namespace clcoll::detail
