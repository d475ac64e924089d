// A scan whose results go to the host chunk by chunk.

#include "array/host_memory.hpp"
#include "ops/scans/running_scan.hpp"
#include "split/chunks/to_host.hpp"
#include "split/parts.hpp"

#include <clcoll/detail/core/drop_in.hpp>

#include <algorithm>

namespace clcoll::detail {
namespace ops {
namespace {

/// A scan's operator may look up borrowed memory too.
bool operator_reads(const Scan& scan, const graph::Node& input, const HostLayout& layout, const std::byte* elements,
                    std::int64_t n) {
    if (scan.op.is_built_in()) return false;
    const FunctionPtr function =
        trace_on_two(scan.op.apply, as_span(input.types), as_span(input.types), input.types.size());
    return std::ranges::any_of(function->captures, [&](const std::shared_ptr<const void>& capture) {
        return split::overlap_of(*static_cast<const graph::Node*>(capture.get()), layout, elements, n) !=
               split::Overlap::none;
    });
}

std::int64_t send_scan(const graph::Node& node, const Scan& scan, const HostLayout& layout, const split::Sender& sender,
                       split::Overlap overlap) {
    const std::int64_t bytes = graph::element_bytes(node);
    const split::Chunks whole = split::Chunks::in_place(node, bytes);
    // The scan of a CPU may read an element again after its result is written.
    if (overlap == split::Overlap::none && array::is_one_run(layout) && array::works_in_place(*node.engine, layout) &&
        !node.estimate.uploads && whole.count() == 1) {
        return sender.write_in_place(whole, [&](const split::Chunk& chunk, const array::FiberPtr& output) {
            scan_at_once(chunk.node, scan, {output});
        });
    }
    RunningScan running(node, scan);
    return sender.send(split::Chunks::to_host(node, RunningScan::copies * bytes), std::ref(running));
}

} // namespace
} // namespace ops

void scan_to_host(const NodePtr& input, const Operator& op, const NodePtr& init, const HostOutput& output) {
    if (graph::team_of(*input) != nullptr) {
        split::collected("a download", {input, init}, [&](auto in) {
            scan_to_host(in[0], op, in[1], output);
            return nullptr;
        });
        return;
    }
    const ops::Folding folding(op, as_span(input->types));
    if (folding.needs_order() || folding.term_width() > folding.width() || folding.function().watches) {
        download(ops::scan_elements(folding, input, init, false), output);
        return;
    }
    const ops::Scan scan{folding.combiner(), init};
    const NodePtr terms = folding.terms(ops::one_run(input, init));
    const auto send = [&](const split::Sender& sender, split::Overlap overlap) {
        return ops::send_scan(*terms, scan, output.layout, sender, overlap);
    };
    const auto also_reads = [&](const std::byte* elements, std::int64_t n) {
        return ops::operator_reads(scan, *terms, output.layout, elements, n);
    };
    split::deliver(*terms, output, {send, also_reads, !scan.op.is_built_in()});
}

} // namespace clcoll::detail
