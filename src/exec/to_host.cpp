#include "exec/to_host.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/collect.hpp"
#include "exec/host.hpp"
#include "exec/in_place.hpp"
#include "exec/rows.hpp"
#include "exec/running_scan.hpp"
#include "runtime/impatience.hpp"
#include "team/parts.hpp"

#include <clcoll/detail/drop_in_core.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <string>

namespace clcoll::detail {
namespace exec {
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

enum class Overlap : std::uint8_t {
    none,
    /// Each element is read only for the result that replaces it, and nothing can fail halfway.
    harmless,
    harmful
};

Overlap overlap_of(const plan::Node& node, const HostLayout& layout, const std::byte* elements, std::int64_t n) {
    const std::less<const std::byte*> is_before;
    bool overlaps = false;
    bool is_harmless = !node.footprint.can_fail;
    for (const plan::Source& source : plan::plan_store(node).sources) {
        const plan::Borrowed* borrowed = source.borrowed();
        if (borrowed == nullptr) {
            is_harmless = is_harmless && source.fiber != nullptr && (*source.fiber)->statuses().empty();
            continue;
        }
        const std::byte* const end =
            borrowed->elements + array::bytes_of(borrowed->layout, source.origin->length.bound);
        if (!is_before(elements, end) || !is_before(borrowed->elements, elements + array::bytes_of(layout, n)))
            continue;
        overlaps = true;
        is_harmless = is_harmless && source.walk == plan::Walk::in_order && borrowed->layout.stride == layout.stride &&
                      std::ranges::equal(borrowed->layout.types, layout.types) &&
                      borrowed->elements + array::bytes_of(layout, source.offset) == elements;
    }
    return !overlaps ? Overlap::none : is_harmless ? Overlap::harmless : Overlap::harmful;
}

/// A scan's operator may look up borrowed memory too.
bool operator_reads(const Scan& scan, const plan::Node& input, const HostLayout& layout, const std::byte* elements,
                    std::int64_t n) {
    if (scan.op.is_built_in()) return false;
    const FunctionPtr function =
        trace_on_two(scan.op.apply, as_span(input.types), as_span(input.types), input.types.size());
    return std::ranges::any_of(function->captures, [&](const std::shared_ptr<const void>& capture) {
        return overlap_of(*static_cast<const plan::Node*>(capture.get()), layout, elements, n) != Overlap::none;
    });
}

/// Writes all results to one place that has room for them.
class Sender {
public:
    Sender(const plan::Node& node, const HostLayout& layout, std::byte* elements)
        : node_(node), engine_(*node.engine), layout_(layout), elements_(elements) {}

    std::int64_t store() const {
        const std::int64_t bytes = plan::element_bytes(node_);
        if (!can_map_in_place(node_, layout_))
            return send(Chunks::to_host(node_, bytes + 1),
                        [](const Chunk& chunk) { return store_at_once(*chunk.node); });
        const Chunks chunks = node_.footprint.uploads ? Chunks::to_host(node_, 1) : Chunks::in_place(node_, stride());
        return write_in_place(chunks, [&](const Chunk& chunk, const array::FiberPtr& output) {
            map_in_place(*chunk.node, layout_, output);
        });
    }

    std::int64_t scan(const Scan& scan, Overlap overlap) const {
        const std::int64_t bytes = plan::element_bytes(node_);
        const Chunks whole = Chunks::in_place(node_, bytes);
        // The scan of a CPU may read an element again after its result is written.
        if (overlap == Overlap::none && array::is_one_run(layout_) && !node_.footprint.uploads && whole.count() == 1) {
            return write_in_place(whole, [&](const Chunk& chunk, const array::FiberPtr& output) {
                scan_at_once(chunk.node, scan, {output});
            });
        }
        RunningScan running(node_, scan);
        return send(Chunks::to_host(node_, RunningScan::copies * bytes), std::ref(running));
    }

private:
    std::int64_t stride() const { return static_cast<std::int64_t>(layout_.stride); }

    std::int64_t send(const Chunks& chunks, const Piece& piece) const {
        std::int64_t survivors = 0;
        chunks.for_each([&](const Chunk& chunk) {
            const StoredFibers part = piece(chunk);
            std::int64_t n = part.bound;
            std::int64_t offset = chunk.first;
            // Every earlier chunk has been read by then, and this one's survivors end before the next one starts.
            if (part.count) {
                engine_.wait_until_written(part.count->buffer()); // Unlike a small read, this holds up no other thread.
                n = array::read_count(engine_, *part.count);
                chunk.in_turn([&] { offset = std::exchange(survivors, survivors + n); });
            }
            runtime::Impatience::end();
            array::download(engine_, as_span(part.fibers), 0, n, layout_, elements_ + array::bytes_of(layout_, offset));
        });
        return node_.is_filtered() ? survivors : chunks.length();
    }

    std::int64_t write_in_place(const Chunks& chunks,
                                const std::function<void(const Chunk&, const array::FiberPtr&)>& write) const {
        chunks.for_each([&](const Chunk& chunk) {
            std::byte* const place = elements_ + array::bytes_of(layout_, chunk.first);
            const array::FiberPtr output = array::wrap(engine_, layout_, place, chunk.node->length.bound, true);
            write(chunk, output);
            runtime::Impatience::end();
            array::write_back(engine_, output);
        });
        return chunks.length();
    }

    const plan::Node& node_;
    runtime::Engine& engine_;
    const HostLayout& layout_;
    std::byte* elements_;
};

/// Results wait in memory of their own where they might not fit the output, or would spoil the input.
std::int64_t deliver(const plan::Node& node, const HostOutput& output, const Scan* scan) {
    refuse_while_tracing();
    node.engine->count_host_wait();
    const std::int64_t most = node.length.count ? read_number(node.length.count) : node.length.bound;
    const auto send_to = [&](std::byte* elements, Overlap overlap) {
        const Sender sender(node, output.layout, elements);
        return scan != nullptr ? sender.scan(*scan, overlap) : sender.store();
    };
    if (!node.is_filtered() || most <= output.capacity) {
        std::byte* const elements = room_for(output, most);
        const Overlap overlap = scan != nullptr && operator_reads(*scan, node, output.layout, elements, most)
                                    ? Overlap::harmful
                                    : overlap_of(node, output.layout, elements, most);
        const bool is_infallible = scan == nullptr || scan->op.is_built_in();
        if (overlap == Overlap::none || (overlap == Overlap::harmless && is_infallible))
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

} // namespace

bool streams_to_host(const plan::Node& node) {
    if (node.footprint.streamed_bytes > 0) return true;
    const bool is_plain_view =
        node.engine && node.as<plan::Stored>() == nullptr && !node.is_filtered() && !node.length.count;
    return is_plain_view && !fits_memory(node, plan::element_bytes(node));
}

std::int64_t stream_to_host(const NodePtr& input, const HostOutput& output) { return deliver(*input, output, nullptr); }

std::byte* room_for(const HostOutput& output, std::int64_t n) {
    if (n <= output.capacity) return static_cast<std::byte*>(output.elements);
    if (!output.grow) throw_output_too_short(output.operation, n, output.capacity);
    return on_the_heap(output.layout, n, [&] { return static_cast<std::byte*>(output.grow(n)); });
}

} // namespace exec

void throw_output_too_short(const char* operation, std::int64_t n, std::int64_t room) {
    throw UsageError(std::string(operation) + ": the result has " + std::to_string(n) +
                     " elements, but there is room for " + std::to_string(room));
}

void scan_to_host(const NodePtr& input, const Operator& op, const NodePtr& init, const HostOutput& output) {
    if (plan::team_of(*input) != nullptr) {
        team::collected("a download", {input, init}, [&](auto in) {
            scan_to_host(in[0], op, in[1], output);
            return nullptr;
        });
        return;
    }
    const exec::Folding folding(op, as_span(input->types));
    if (folding.needs_order() || folding.term_width() > folding.width() || folding.function().watches) {
        download(exec::scan_elements(folding, input, init, false), output);
        return;
    }
    const exec::Scan scan{folding.combiner(), init};
    exec::deliver(*folding.terms(exec::one_run(input, init)), output, &scan);
}

} // namespace clcoll::detail
