#include "array/transfer.hpp"

#include "ir/failure.hpp"

#include <algorithm>
#include <cstring>

namespace clcoll::detail::array {
namespace {

// Structs are split and joined in pieces that stay in the host's cache while each field takes its turn.
constexpr std::int64_t piece_bytes = 4 << 20;

void copy_strided(Type type, std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::int64_t n) {
    ir::with_type(type, [&]<class T>(T) {
        for (std::size_t i = 0; i < static_cast<std::size_t>(n); ++i) {
            std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(T));
        }
    });
}

void read_fiber(runtime::Engine& engine, const Fiber& fiber, std::int64_t first, std::int64_t n, void* destination) {
    const std::int64_t size = ir::byte_size(fiber.type);
    const std::optional<std::uint64_t> posted =
        fiber.ticket != 0 ? engine.collect(fiber.buffer, fiber.ticket, size) : std::nullopt;
    if (posted) {
        std::memcpy(destination, &*posted, static_cast<std::size_t>(size));
    } else {
        engine.download(fiber.buffer, first * size, n * size, destination);
    }
}

bool is_one_run(const HostLayout& layout) {
    return layout.types.size() == 1 && static_cast<std::int64_t>(layout.stride) == ir::byte_size(layout.types[0]);
}

/// Calls `move(fiber, first element, element count, byte offset on the host, staging)` for each piece of each fiber.
template <class Move>
void for_each_piece(const HostLayout& layout, std::int64_t n, const Move& move) {
    const std::int64_t piece = std::max<std::int64_t>(piece_bytes / static_cast<std::int64_t>(layout.stride), 1 << 14);
    SmallVector<std::uint64_t, 16> staging(static_cast<std::size_t>(std::min(piece, n)),
                                           boost::container::default_init);
    for (std::int64_t first = 0; first < n; first += piece) {
        for (std::size_t fiber = 0; fiber < layout.types.size(); ++fiber) {
            move(fiber, first, std::min(piece, n - first),
                 static_cast<std::size_t>(first) * layout.stride + layout.offsets[fiber],
                 reinterpret_cast<std::byte*>(staging.data()));
        }
    }
}

} // namespace

FiberList upload(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n) {
    FiberList fibers;
    for (const Type type : layout.types) fibers.push_back(make_fiber(engine, type, n, runtime::FirstUse::upload));
    if (is_one_run(layout)) {
        engine.upload(fibers[0]->buffer, 0, fibers[0]->bytes(), elements);
        return fibers;
    }
    for_each_piece(layout, n,
                   [&](std::size_t k, std::int64_t first, std::int64_t count, std::size_t at, std::byte* staging) {
                       const std::int64_t size = ir::byte_size(layout.types[k]);
                       copy_strided(layout.types[k], staging, static_cast<std::size_t>(size),
                                    static_cast<const std::byte*>(elements) + at, layout.stride, count);
                       engine.upload(fibers[k]->buffer, first * size, count * size, staging);
                   });
    return fibers;
}

void download(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
              const HostLayout& layout, void* elements) {
    throw_if_failed(engine, fibers);
    if (is_one_run(layout)) {
        read_fiber(engine, *fibers[0], first, n, elements);
        return;
    }
    for_each_piece(layout, n,
                   [&](std::size_t k, std::int64_t start, std::int64_t count, std::size_t at, std::byte* staging) {
                       const std::int64_t size = ir::byte_size(layout.types[k]);
                       read_fiber(engine, *fibers[k], first + start, count, staging);
                       copy_strided(layout.types[k], static_cast<std::byte*>(elements) + at, layout.stride, staging,
                                    static_cast<std::size_t>(size), count);
                   });
}

void throw_if_failed(runtime::Engine& engine, std::span<const FiberPtr> fibers) {
    for (const FiberPtr& fiber : fibers) {
        for (const StatusPtr& status : fiber->statuses) {
            if (status->is_clean) continue;
            StatusRecord record;
            engine.download(status->buffer, 0, sizeof record, &record);
            if (record.failure != 0)
                ir::throw_failure(static_cast<ir::Failure>(record.failure), record.a, record.b, record.c);
            status->is_clean = true;
        }
    }
}

std::int64_t read_count(runtime::Engine& engine, Fiber& count) {
    std::int64_t value = count.known_count;
    if (value < 0) {
        engine.count_host_wait();
        read_fiber(engine, count, 0, 1, &value);
        count.known_count = value;
    }
    return value;
}

} // namespace clcoll::detail::array
