#include "array/transfer.hpp"

#include "array/host_memory.hpp"
#include "base/rounding.hpp"
#include "ir/failure.hpp"
#include "runtime/process/workers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace clcoll::detail::array {
namespace {

/// Below this, the driver's own staging is as fast.
constexpr std::int64_t least_staged_bytes = 64 << 10;
/// Less is not worth another thread, or a transfer of its own.
constexpr std::int64_t least_piece_bytes = 1 << 20;

void read_fiber(runtime::Engine& engine, const Fiber& fiber, std::int64_t first, std::int64_t n, void* destination) {
    const std::int64_t size = ir::byte_size(fiber.type);
    const std::optional<std::uint64_t> posted =
        fiber.ticket() != 0 ? engine.collect(fiber.buffer(), fiber.ticket(), size) : std::nullopt;
    if (posted) {
        std::memcpy(destination, &*posted, static_cast<std::size_t>(size));
    } else {
        engine.download(fiber.buffer(), first * size, n * size, destination);
    }
}

/// Calls `move(first, count, runs, is_staged)` for pieces of `n` elements, which the fibers hold from `start` on. A run
/// is one fiber's part of the piece: its own memory, or a place to stage it. Each thread takes a piece all the way, so
/// one's copying overlaps another's transfer.
template <std::invocable<std::int64_t, std::int64_t, Runs, bool> Move>
void for_each_piece(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t start, std::int64_t n,
                    const HostLayout& layout, bool is_upload, const Move& move) {
    const auto bytes = static_cast<std::int64_t>(bytes_of(layout, n));
    std::vector<runtime::Mapping> mapped;
    const auto move_through = [&](std::int64_t first, std::int64_t count, std::byte* staging) {
        SmallVector<std::byte*> runs;
        for (std::size_t k = 0; k < fibers.size(); ++k) {
            const std::int64_t size = ir::byte_size(layout.types[k]);
            runs.push_back(mapped.empty() ? std::exchange(staging, staging + count * size)
                                          : mapped[k].data() + first * size);
        }
        move(first, count, as_span(runs), mapped.empty());
    };
    if (bytes < least_staged_bytes) {
        SmallVector<std::byte, 128> staging(static_cast<std::size_t>(bytes), boost::container::default_init);
        return move_through(0, n, staging.data());
    }
    for (std::size_t k = 0; shares_host_memory(engine) && k < fibers.size(); ++k) {
        const std::int64_t size = ir::byte_size(layout.types[k]);
        mapped.push_back(engine.map(fibers[k]->buffer(), start * size, n * size, is_upload));
    }
    const std::int64_t threads = copying_threads(engine);
    const std::int64_t piece_bytes =
        mapped.empty() ? std::clamp(bytes / threads, least_piece_bytes, runtime::staging_bytes) : least_piece_bytes;
    const std::int64_t piece = piece_bytes / static_cast<std::int64_t>(layout.stride);
    runtime::in_parallel(ceil_div(n, piece), threads, [&](std::int64_t number) {
        const auto move_piece = [&](std::byte* staging) {
            move_through(number * piece, std::min(piece, n - number * piece), staging);
        };
        mapped.empty() ? engine.with_staging(move_piece) : move_piece(nullptr);
    });
    for (runtime::Mapping& mapping : mapped) mapping.close();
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
    upload_into(engine, as_span(fibers), 0, n, layout, elements);
    return fibers;
}

void upload_into(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t start, std::int64_t n,
                 const HostLayout& layout, const void* elements) {
    if (is_direct(engine, layout, n)) {
        const std::int64_t size = ir::byte_size(layout.types[0]);
        return engine.upload(fibers[0]->buffer(), start * size, n * size, elements);
    }
    for_each_piece(engine, fibers, start, n, layout, true,
                   [&](std::int64_t first, std::int64_t count, Runs runs, bool is_staged) {
                       split(layout, static_cast<const std::byte*>(elements) + bytes_of(layout, first), runs, count);
                       for (std::size_t k = 0; is_staged && k < runs.size(); ++k) {
                           const std::int64_t size = ir::byte_size(layout.types[k]);
                           engine.upload(fibers[k]->buffer(), (start + first) * size, count * size, runs[k]);
                       }
                   });
}

FiberPtr wrap(runtime::Engine& engine, const HostLayout& layout, const void* elements, std::int64_t n,
              bool is_written) {
    const Type type = is_one_run(layout) ? layout.types[0] : Type::u8;
    const auto bytes = static_cast<std::int64_t>(bytes_of(layout, n));
    if (n == 0) return make_fiber(engine, type, 0);
    return std::make_shared<Fiber>(engine.wrap_host(elements, bytes, is_written), type, bytes / ir::byte_size(type));
}

void write_back(runtime::Engine& engine, const FiberPtr& wrapped) {
    engine.download(wrapped->buffer(), 0, wrapped->bytes(), const_cast<void*>(wrapped->buffer().host_address()));
    throw_if_failed(engine, {&wrapped, 1});
}

void download(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
              const HostLayout& layout, void* elements) {
    throw_if_failed(engine, fibers);
    download_unchecked(engine, fibers, first, n, layout, elements);
}

void download_unchecked(runtime::Engine& engine, std::span<const FiberPtr> fibers, std::int64_t first, std::int64_t n,
                        const HostLayout& layout, void* elements) {
    if (is_direct(engine, layout, n)) return read_fiber(engine, *fibers[0], first, n, elements);
    for_each_piece(engine, fibers, first, n, layout, false,
                   [&](std::int64_t skipped, std::int64_t count, Runs runs, bool is_staged) {
                       for (std::size_t k = 0; is_staged && k < runs.size(); ++k)
                           read_fiber(engine, *fibers[k], first + skipped, count, runs[k]);
                       join(layout, runs, static_cast<std::byte*>(elements) + bytes_of(layout, skipped), count);
                   });
}

StatusRecord first_failure(runtime::Engine& engine, const Fiber& fiber) {
    for (const StatusPtr& status : fiber.statuses()) {
        if (status->is_clean) continue;
        StatusRecord record;
        engine.download(status->buffer, 0, sizeof record, &record);
        if (record.tag == status->tag) return record;
        status->is_clean = true;
    }
    return {};
}

void add_failure(runtime::Engine& engine, Fiber& fiber, StatusRecord record) {
    const StatusPtr status = make_status(engine);
    record.tag = static_cast<std::int32_t>(status->tag);
    engine.upload(status->buffer, 0, sizeof record, &record);
    fiber.statuses().push_back(status);
}

void throw_if_failed(runtime::Engine& engine, std::span<const FiberPtr> fibers) {
    for (const FiberPtr& fiber : fibers) {
        const StatusRecord record = first_failure(engine, *fiber);
        if (record.failure != 0)
            ir::throw_failure(static_cast<ir::Failure>(record.failure), record.a, record.b, record.c);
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
