// Chooses between the two ways of cutting: parts that lie on a team's members, and chunks that follow each other on one
// device. A member's part may in turn be cut into chunks.

#include "split/chunks/collect.hpp"
#include "split/operations.hpp"

namespace clcoll::detail {
namespace split {
namespace {

/// `store(node)`, in chunks if it reads more borrowed memory than one should hold.
template <std::invocable<const graph::Node&> Store>
exec::StoredFibers in_chunks(const graph::Node& node, const Store& store) {
    const std::int64_t bytes = graph::element_bytes(node);
    const Chunks chunks = Chunks::to_device(node, bytes, bytes);
    if (chunks.count() == 1) return store(node);
    return collect(node, chunks, [&](const Chunk& chunk) { return store(*chunk.node); });
}

class PartsOrChunks final : public exec::Splitter {
public:
    NodePtr store(const NodePtr& input) const override {
        return graph::team_of(*input) != nullptr ? split::store(input)
                                                 : exec::stored_like(*input, store_fibers(*input, {}));
    }

    NodePtr store_masked(const NodePtr& input, const char* cut_reason) const override {
        if (graph::team_of(*input) != nullptr) return split::store_masked(input);
        return exec::stored_like(*input, in_chunks(*input, exec::store_with_mask), cut_reason);
    }

    exec::StoredFibers store_fibers(const graph::Node& node, graph::Wanted wanted) const override {
        return in_chunks(node, [&](const graph::Node& chunk) { return exec::store_at_once(chunk, wanted); });
    }

    NodePtr reduce(const NodePtr& input, const exec::ReductionPlan& plan) const override {
        return split::reduce(input, plan);
    }

    void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n, const NodePtr& source) const override {
        split::assign_part(destination, offset, n, source);
    }

    NodePtr capture_for(const NodePtr& capture, const graph::EnginePtr& member) const override {
        return Distributor::for_member(capture, member);
    }
};

constinit const PartsOrChunks parts_or_chunks;

} // namespace

graph::EnginePtr lead(Team team) {
    exec::splitter = &parts_or_chunks;
    return runtime::Engine::lead(std::move(team));
}

} // namespace split

NodePtr make_borrowed(const HostLayout& layout, const void* elements, std::int64_t n) {
    exec::splitter = &split::parts_or_chunks;
    return graph::borrowed(clcoll_engine(Context::current()), layout, elements, n);
}

} // namespace clcoll::detail
