#include "api/iteration_state.hpp"

#include "exec/arrays.hpp"
#include "graph/build.hpp"

namespace clcoll::detail::api {
namespace {

NodePtr with_fibers(const graph::Node& piece, array::FiberList fibers) {
    const std::int64_t length = fibers[0]->capacity;
    return piece.is_scalar ? graph::stored_scalar(piece.engine, std::move(fibers))
                           : exec::array_of(piece, std::move(fibers), {length, nullptr});
}

/// A piece is a stored part of the state, or this process's shard of one.
void change_pieces(const Iteration& iteration, const std::function<void(NodePtr&)>& change) {
    for (const Iteration::Part& part : iteration.state) {
        NodePtr& handle = *part.handle;
        if (handle->as<graph::Sharded>() == nullptr) {
            change(handle);
            continue;
        }
        graph::Sharded sharded = *handle->as<graph::Sharded>();
        const graph::EnginePtr leader = handle->engine;
        const graph::TypeList types = handle->types;
        handle = nullptr;
        for (NodePtr& shard : sharded.parts) {
            if (shard) change(shard);
        }
        handle = graph::sharded(leader, as_span(types), std::move(sharded.bounds), std::move(sharded.parts));
    }
}

} // namespace

StateBuffers make_private(const Iteration& iteration, bool is_first) {
    StateBuffers state;
    for (const Iteration::Part& part : iteration.state) {
        const graph::Sharded* sharded = (*part.handle)->as<graph::Sharded>();
        state.layout.push_back(sharded != nullptr ? 1 : 0);
        if (sharded != nullptr) state.layout.insert(state.layout.end(), sharded->bounds.begin(), sharded->bounds.end());
    }
    change_pieces(iteration, [&](NodePtr& piece) {
        const std::int64_t length = piece->is_scalar ? 1 : size_of(piece);
        const bool is_shared = piece.use_count() > 1 || (is_first && piece->is_scalar);
        array::FiberList own;
        for (const array::FiberPtr& fiber : exec::fibers_of(piece)) {
            const bool is_copied = is_shared || fiber.use_count() > 1 || fiber->capacity != length;
            own.push_back(is_copied ? array::make_fiber(*piece->engine, fiber->type, length) : fiber);
            if (is_copied) array::copy_into(*piece->engine, *own.back(), 0, *fiber, length);
            state.buffers.push_back(&own.back()->buffer());
            state.layout.push_back(length);
        }
        piece = with_fibers(*piece, std::move(own));
    });
    return state;
}

void change_fibers(const Iteration& iteration, const FiberChange& change) {
    change_pieces(iteration, [&](NodePtr& piece) {
        array::FiberList fibers;
        for (const array::FiberPtr& old : exec::fibers_of(piece)) fibers.push_back(change(*piece->engine, old));
        piece = with_fibers(*piece, std::move(fibers));
    });
}

} // namespace clcoll::detail::api
