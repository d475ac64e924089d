#include "array/transfer.hpp"

#include "array/host_memory.hpp"
#include "ir/failure.hpp"
#include "runtime/workers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clcoll::detail::array {
namespace {

/// Below this, the driver's own staging is as fast.
constexpr std::int64_t least_staged_bytes = 64 << 10;
/// Less is not worth another thread, or a transfer of its own.
constexpr std::int64_t least_piece_bytes = 256 << 10;
constexpr std::int64_t least_piece = 1 << 14;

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

bool needs_staging(const runtime::Engine& engine, const HostLayout& layout, std::int64_t n) {
    return !is_one_run(layout) ||
           (!shares_host_memory(engine) && std::cmp_greater_equal(bytes_of(layout, n), least_staged_bytes));
}

/// Calls `move(fiber, first element, element count, byte offset on the host, staging)` for each piece of each fiber.
/// Each thread takes a piece all the way, so one's copying overlaps another's transfer, and a piece of structs stays
/// in its cache while each field takes its turn.
template <class Move>
void for_each_piece(runtime::Engine& engine, const HostLayout& layout, std::int64_t n, const Move& move) {
    const auto move_piece = [&](std::int64_t first, std::int64_t count, std::byte* staging) {
        for (std::size_t fiber = 0; fiber < layout.types.size(); ++fiber)
            move(fiber, first, count, bytes_of(layout, first) + layout.offsets[fiber], staging);
    };
    const auto bytes = static_cast<std::int64_t>(bytes_of(layout, n));
    if (bytes < least_staged_bytes) {
        SmallVector<std::uint64_t, 16> staging(static_cast<std::size_t>(n), boost::container::default_init);
        return move_piece(0, n, reinterpret_cast<std::byte*>(staging.data()));
    }
    const std::int64_t threads = copying_threads(engine);
    const std::int64_t piece_bytes = std::clamp(bytes / threads, least_piece_bytes, runtime::staging_bytes);
    const std::int64_t piece = std::max(piece_bytes / static_cast<std::int64_t>(layout.stride), least_piece);
    runtime::in_parallel((n + piece - 1) / piece, threads, [&](std::int64_t number) {
        engine.with_staging(
            [&](std::byte* staging) { move_piece(number * piece, std::min(piece, n - number * piece), staging); });
    });
}

} // namespace

FiberList upload(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n) {
    FiberList fibers;
    for (const Type type : layout.types) fibers.push_back(make_fiber(engine, type, n, runtime::FirstUse::upload));
    if (!needs_staging(engine, layout, n)) {
        engine.upload(fibers[0]->buffer, 0, fibers[0]->bytes(), elements);
        return fibers;
    }
    for_each_piece(engine, layout, n,
                   [&](std::size_t k, std::int64_t first, std::int64_t count, std::size_t at, std::byte* staging) {
                       const std::int64_t size = ir::byte_size(layout.types[k]);
                       copy_strided(layout.types[k], staging, static_cast<std::size_t>(size),
                                    static_cast<const std::byte*>(elements) + at, layout.stride, count);
                       engine.upload(fibers[k]->buffer, first * size, count * size, staging);
                   });
    return fibers;
}

FiberPtr wrap(runtime::Engine& engine, Type type, const void* elements, std::int64_t n, bool is_written) {
    if (n == 0) return make_fiber(engine, type, 0);
    return std::make_shared<Fiber>(engine.wrap_host(elements, n * ir::byte_size(type), is_written), type, n);
}

void download(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
              const HostLayout& layout, void* elements) {
    throw_if_failed(engine, fibers);
    if (!needs_staging(engine, layout, n)) {
        read_fiber(engine, *fibers[0], first, n, elements);
        return;
    }
    for_each_piece(engine, layout, n,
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
