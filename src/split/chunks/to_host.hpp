#pragma once
// Results that go to the host chunk by chunk, and are never whole on the device.

#include "split/chunks/collect.hpp"

namespace clcoll::detail::split {

/// How the host's output lies over the borrowed memory that a node reads.
enum class Overlap : std::uint8_t {
    none,
    /// Each element is read only for the result that replaces it, and nothing can fail halfway.
    harmless,
    harmful
};

Overlap overlap_of(const graph::Node& node, const HostLayout& layout, const std::byte* elements, std::int64_t n);

/// Writes all results to one place that has room for them. Each member gives their number.
class Sender {
public:
    using Write = std::function<void(const Chunk&, const array::FiberPtr&)>;

    Sender(const graph::Node& node, const HostLayout& layout, std::byte* elements)
        : node_(node), engine_(*node.engine), layout_(layout), elements_(elements) {}

    /// The node's own elements.
    std::int64_t store() const;
    /// Downloads what `piece` makes of each chunk.
    std::int64_t send(const Chunks& chunks, const Piece& piece) const;
    /// Gives `write` a buffer that lies over each chunk's place.
    std::int64_t write_in_place(const Chunks& chunks, const Write& write) const;

private:
    const graph::Node& node_;
    runtime::Engine& engine_;
    const HostLayout& layout_;
    std::byte* elements_;
};

/// What is made of a node's elements on their way to the host.
struct Delivery {
    std::function<std::int64_t(const Sender&, Overlap)> send;
    /// Whether it reads some of the output's memory other than through the node.
    std::function<bool(const std::byte* elements, std::int64_t n)> also_reads = nullptr;
    bool may_fail = false;
};

/// Results wait in memory of their own where they might not fit the output, or would spoil the input.
std::int64_t deliver(const graph::Node& node, const HostOutput& output, const Delivery& delivery);

/// Whether the node reads borrowed memory in order, or is a view that the device has no room for.
bool streams_to_host(const graph::Node& node);

std::int64_t stream_to_host(const NodePtr& input, const HostOutput& output);

/// Where `n` elements go. Throws if there is no room for them.
std::byte* room_for(const HostOutput& output, std::int64_t n);

} // namespace clcoll::detail::split
