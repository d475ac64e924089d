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
constexpr std::int64_t least_piece_bytes = 1 << 20;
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

/// Where one piece of one fiber lies.
struct Piece {
    std::size_t fiber;
    std::int64_t first;
    std::int64_t count;
    /// In bytes, among the host's elements.
    std::size_t host_offset;
    /// The piece's own elements side by side: the fiber's memory if `is_mapped`, and else a place to stage them.
    std::byte* run;
    bool is_mapped;
};

/// Each thread takes a piece all the way, so one's copying overlaps another's transfer, and a piece of structs stays in
/// its cache while each field takes its turn. The fibers are used from `start` on.
template <std::invocable<const Piece&> Move>
void for_each_piece(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t start, std::int64_t n,
                    const HostLayout& layout, bool is_upload, const Move& move) {
    const auto bytes = static_cast<std::int64_t>(bytes_of(layout, n));
    SmallVector<std::shared_ptr<std::byte>, 1> mapped;
    const auto move_all_fibers = [&](std::int64_t first, std::int64_t count, std::byte* staging) {
        for (std::size_t k = 0; k < fibers.size(); ++k) {
            std::byte* const run = mapped.empty() ? staging : mapped[k].get() + first * ir::byte_size(layout.types[k]);
            move({k, start + first, count, bytes_of(layout, first) + layout.offsets[k], run, !mapped.empty()});
        }
    };
    if (bytes < least_staged_bytes) {
        SmallVector<std::uint64_t, 16> staging(static_cast<std::size_t>(n), boost::container::default_init);
        return move_all_fibers(0, n, reinterpret_cast<std::byte*>(staging.data()));
    }
    for (std::size_t k = 0; shares_host_memory(engine) && k < fibers.size(); ++k) {
        const std::int64_t size = ir::byte_size(layout.types[k]);
        mapped.push_back(engine.map(fibers[k]->buffer, start * size, n * size, is_upload));
    }
    const std::int64_t threads = copying_threads(engine);
    const std::int64_t piece_bytes =
        mapped.empty() ? std::clamp(bytes / threads, least_piece_bytes, runtime::staging_bytes) : least_piece_bytes;
    const std::int64_t piece = std::max(piece_bytes / static_cast<std::int64_t>(layout.stride), least_piece);
    runtime::in_parallel((n + piece - 1) / piece, threads, [&](std::int64_t number) {
        const auto move_through = [&](std::byte* staging) {
            move_all_fibers(number * piece, std::min(piece, n - number * piece), staging);
        };
        mapped.empty() ? engine.with_staging(move_through) : move_through(nullptr);
    });
}

/// Whether the driver may as well take the elements where they are.
bool is_direct(const runtime::Engine& engine, const HostLayout& layout, std::int64_t n) {
    return is_one_run(layout) &&
           std::cmp_less(bytes_of(layout, n), shares_host_memory(engine) ? 2 * least_piece_bytes : least_staged_bytes);
}

} // namespace

FiberList upload(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n) {
    FiberList fibers;
    for (const Type type : layout.types) fibers.push_back(make_fiber(engine, type, n, runtime::FirstUse::upload));
    if (is_direct(engine, layout, n)) {
        engine.upload(fibers[0]->buffer, 0, fibers[0]->bytes(), elements);
        return fibers;
    }
    for_each_piece(engine, as_span(fibers), 0, n, layout, true, [&](const Piece& piece) {
        const Fiber& fiber = *fibers[piece.fiber];
        const std::int64_t size = ir::byte_size(fiber.type);
        copy_strided(fiber.type, piece.run, static_cast<std::size_t>(size),
                     static_cast<const std::byte*>(elements) + piece.host_offset, layout.stride, piece.count);
        if (!piece.is_mapped) engine.upload(fiber.buffer, piece.first * size, piece.count * size, piece.run);
    });
    return fibers;
}

FiberPtr wrap(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n,
              bool is_written) {
    const Type type = is_one_run(layout) ? layout.types[0] : Type::u8;
    const auto bytes = static_cast<std::int64_t>(bytes_of(layout, n));
    if (n == 0) return make_fiber(engine, type, 0);
    return std::make_shared<Fiber>(engine.wrap_host(elements, bytes, is_written), type, bytes / ir::byte_size(type));
}

void write_back(runtime::Engine& engine, const FiberPtr& wrapped) {
    engine.download(wrapped->buffer, 0, wrapped->bytes(), const_cast<void*>(wrapped->buffer.host_address()));
    throw_if_failed(engine, {&wrapped, 1});
}

void download(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
              const HostLayout& layout, void* elements) {
    throw_if_failed(engine, fibers);
    if (is_direct(engine, layout, n)) return read_fiber(engine, *fibers[0], first, n, elements);
    for_each_piece(engine, fibers, first, n, layout, false, [&](const Piece& piece) {
        const Fiber& fiber = *fibers[piece.fiber];
        if (!piece.is_mapped) read_fiber(engine, fiber, piece.first, piece.count, piece.run);
        copy_strided(fiber.type, static_cast<std::byte*>(elements) + piece.host_offset, layout.stride, piece.run,
                     static_cast<std::size_t>(ir::byte_size(fiber.type)), piece.count);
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
