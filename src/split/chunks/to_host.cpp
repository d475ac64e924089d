#include "split/chunks/to_host.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/host.hpp"
#include "runtime/programs/background_builds.hpp"
#include "split/chunks/collect.hpp"
#include "split/chunks/in_place.hpp"

#include <clcoll/detail/core/drop_in.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <string>

namespace clcoll::detail {
namespace split {
namespace {

template <std::invocable Allocate>
auto on_the_heap(const HostLayout& layout, std::int64_t n, const Allocate& allocate) {
    try {
        if (std::cmp_greater(n, PTRDIFF_MAX / layout.stride)) throw std::bad_alloc();
        return allocate();
    } catch (const std::bad_alloc&) {
        throw OutOfMemory("cannot allocate " + std::to_string(n) + " elements of " + std::to_string(layout.stride) +
                          " bytes: the host is out of memory");
    }
}

} // namespace

Overlap overlap_of(const graph::Node& node, const HostLayout& layout, const std::byte* elements, std::int64_t n) {
    const std::less<const std::byte*> is_before;
    bool overlaps = false;
    bool is_harmless = !node.estimate.can_fail;
    for (const graph::Source& source : graph::plan_store(node).sources) {
        const graph::Borrowed* borrowed = source.borrowed();
        if (borrowed == nullptr) {
            is_harmless = is_harmless && source.fiber != nullptr && (*source.fiber)->statuses().empty();
            continue;
        }
        const std::byte* const end =
            borrowed->elements + array::bytes_of(borrowed->layout, source.origin->length.bound);
        if (!is_before(elements, end) || !is_before(borrowed->elements, elements + array::bytes_of(layout, n)))
            continue;
        overlaps = true;
        is_harmless = is_harmless && source.walk == graph::Walk::in_order && borrowed->layout.stride == layout.stride &&
                      std::ranges::equal(borrowed->layout.types, layout.types) &&
                      borrowed->elements + array::bytes_of(layout, source.offset) == elements;
    }
    return !overlaps ? Overlap::none : is_harmless ? Overlap::harmless : Overlap::harmful;
}

std::int64_t Sender::store() const {
    const std::int64_t bytes = graph::element_bytes(node_);
    if (!can_map_in_place(node_, layout_))
        return send(Chunks::to_host(node_, bytes + 1),
                    [](const Chunk& chunk) { return exec::store_at_once(*chunk.node); });
    const Chunks chunks = node_.estimate.uploads ? Chunks::to_host(node_, 1)
                                                 : Chunks::in_place(node_, static_cast<std::int64_t>(layout_.stride));
    return write_in_place(
        chunks, [&](const Chunk& chunk, const array::FiberPtr& output) { map_in_place(*chunk.node, layout_, output); });
}

std::int64_t Sender::send(const Chunks& chunks, const Piece& piece) const {
    std::int64_t survivors = 0;
    chunks.for_each([&](const Chunk& chunk) {
        const exec::StoredFibers part = piece(chunk);
        std::int64_t n = part.bound;
        std::int64_t offset = chunk.first;
        // Every earlier chunk has been read by then, and this one's survivors end before the next one starts.
        if (part.count) {
            engine_.wait_until_written(part.count->buffer()); // Unlike a small read, this holds up no other thread.
            n = array::read_count(engine_, *part.count);
            chunk.in_turn([&] { offset = std::exchange(survivors, survivors + n); });
        }
        runtime::BackgroundBuilds::end();
        array::download(engine_, as_span(part.fibers), 0, n, layout_, elements_ + array::bytes_of(layout_, offset));
    });
    return node_.is_filtered() ? survivors : chunks.length();
}

std::int64_t Sender::write_in_place(const Chunks& chunks, const Write& write) const {
    chunks.for_each([&](const Chunk& chunk) {
        std::byte* const place = elements_ + array::bytes_of(layout_, chunk.first);
        const array::FiberPtr output = array::wrap(engine_, layout_, place, chunk.node->length.bound, true);
        write(chunk, output);
        runtime::BackgroundBuilds::end();
        array::write_back(engine_, output);
    });
    return chunks.length();
}

std::int64_t deliver(const graph::Node& node, const HostOutput& output, const Delivery& delivery) {
    refuse_while_tracing();
    node.engine->count_host_wait();
    const std::int64_t most = node.length.count ? exec::read_number(node.length.count) : node.length.bound;
    const auto send_to = [&](std::byte* elements, Overlap overlap) {
        return delivery.send(Sender(node, output.layout, elements), overlap);
    };
    if (!node.is_filtered() || most <= output.capacity) {
        std::byte* const elements = room_for(output, most);
        const Overlap overlap = delivery.also_reads && delivery.also_reads(elements, most)
                                    ? Overlap::harmful
                                    : overlap_of(node, output.layout, elements, most);
        if (overlap == Overlap::none || (overlap == Overlap::harmless && !delivery.may_fail))
            return send_to(elements, overlap);
    }
    const std::size_t bytes = array::bytes_of(output.layout, most);
    const auto waiting =
        on_the_heap(output.layout, most, [&] { return std::make_unique_for_overwrite<std::byte[]>(bytes); });
    if (!node.is_filtered()) prepare_fresh_memory(waiting.get(), bytes);
    const std::int64_t n = send_to(waiting.get(), Overlap::none);
    array::copy_elements(output.layout, room_for(output, n), waiting.get(), n);
    return n;
}

bool streams_to_host(const graph::Node& node) {
    if (node.estimate.streamed_bytes > 0) return true;
    const bool is_plain_view =
        node.engine && node.as<graph::Stored>() == nullptr && !node.is_filtered() && !node.length.count;
    return is_plain_view && !exec::fits_memory(node, graph::element_bytes(node));
}

std::int64_t stream_to_host(const NodePtr& input, const HostOutput& output) {
    return deliver(*input, output, {[](const Sender& sender, Overlap /*overlap*/) { return sender.store(); }});
}

std::byte* room_for(const HostOutput& output, std::int64_t n) {
    if (n <= output.capacity) return static_cast<std::byte*>(output.elements);
    if (!output.grow) throw_output_too_short(output.operation, n, output.capacity);
    return on_the_heap(output.layout, n, [&] { return static_cast<std::byte*>(output.grow(n)); });
}

} // namespace split

void throw_output_too_short(const char* operation, std::int64_t n, std::int64_t room) {
    throw UsageError(std::string(operation) + ": the result has " + std::to_string(n) +
                     " elements, but there is room for " + std::to_string(room));
}

} // namespace clcoll::detail
