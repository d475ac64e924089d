#include "exec/host_memory/overlapping_reads.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/host_memory/borrowed.hpp"

#include <algorithm>
#include <cstdint>

namespace clcoll::detail::exec {
namespace {

struct HostRead {
    std::size_t source;
    const std::byte* start;
    std::int64_t elements;
    std::uintptr_t begin;
    std::uintptr_t end;
};

SmallVector<HostRead> host_reads(const graph::Stage& stage, const array::FiberPtr& output) {
    SmallVector<HostRead> found;
    for (std::size_t k = 0; k < stage.sources.size(); ++k) {
        const graph::Source& source = stage.sources[k];
        if (source.borrowed() == nullptr || !is_read_in_place(source)) continue;
        const auto [start, n] = elements_read(source, stage.bound);
        if (n == 0 || (output && output->buffer().host_address() == start)) continue;
        const auto begin = reinterpret_cast<std::uintptr_t>(start);
        const std::uintptr_t end = begin + array::bytes_of(source.borrowed()->layout, n);
        const std::size_t unit = array::lending_unit(*source.origin->engine);
        found.push_back({k, start, n, begin, (end + unit - 1) / unit * unit});
    }
    std::ranges::sort(found, {}, &HostRead::begin);
    return found;
}

/// `group` is sorted, and reaches up to `end`.
void join_group(const graph::Stage& stage, std::span<const HostRead> group, std::uintptr_t end,
                SmallVector<OverlappingRead, 2>& joined) {
    const auto source_of = [&](const HostRead& read) -> const graph::Source& { return stage.sources[read.source]; };
    const auto size_of_value = [&](const HostRead& read) {
        return static_cast<std::uintptr_t>(ir::byte_size(source_of(read).origin->types[source_of(read).origin_fiber]));
    };
    const graph::Source& first = source_of(group[0]);
    runtime::Engine& engine = *first.origin->engine;
    const std::size_t unit = array::lending_unit(engine);
    if (unit == 1 &&
        std::ranges::all_of(group, [&](const HostRead& read) { return are_fetched_together(source_of(read), first); }))
        return;
    // Every offset must be a whole number of values, also where the same memory is read as two types.
    const std::uintptr_t lead =
        group[0].begin % std::max(unit, size_of_value(std::ranges::max(group, {}, size_of_value)));
    const std::uintptr_t begin = group[0].begin - lead;
    const array::FiberPtr all = array::wrap(engine, array::run_layout(Type::u8), group[0].start - lead,
                                            static_cast<std::int64_t>(end - begin), false);
    for (const HostRead& read : group) {
        if (read.source < stage.buffer_count) {
            joined.push_back({read.source, all, static_cast<std::int64_t>((read.begin - begin) / size_of_value(read))});
        } else {
            // It only passes through to the result, which is a copy in any case.
            const array::FiberList copy =
                array::upload(engine, source_of(read).borrowed()->layout, read.start, read.elements);
            joined.push_back({read.source, copy[0], 0});
        }
    }
}

} // namespace

SmallVector<OverlappingRead, 2> join_overlapping_reads(const graph::Stage& stage, const array::FiberPtr& output) {
    SmallVector<OverlappingRead, 2> joined;
    const SmallVector<HostRead> all = host_reads(stage, output);
    for (std::size_t first = 0, next = 0; first < all.size(); first = next) {
        std::uintptr_t end = all[first].end;
        for (; next < all.size() && all[next].begin < end; ++next) end = std::max(end, all[next].end);
        join_group(stage, as_span(all).subspan(first, next - first), end, joined);
    }
    return joined;
}

} // namespace clcoll::detail::exec
