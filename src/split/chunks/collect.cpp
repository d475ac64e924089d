#include "split/chunks/collect.hpp"

#include "array/transfer.hpp"
#include "skeletons/status.hpp"

#include <utility>
#include <vector>

namespace clcoll::detail::split {

void place_piece(runtime::Engine& engine, const array::FiberList& piece, std::int64_t n, array::FiberList& whole,
                 std::int64_t offset, std::int64_t capacity) {
    whole.resize(piece.size());
    for (std::size_t k = 0; k < piece.size(); ++k) {
        if (!piece[k]) continue;
        if (!whole[k]) whole[k] = array::make_fiber(engine, piece[k]->type, capacity);
        array::copy_into(engine, *whole[k], offset, *piece[k], n);
        skeletons::shorten(engine, whole[k]->statuses());
    }
}

// Survivors are kept in buffers of their own size until their total is known.
exec::StoredFibers collect(const graph::Node& node, const Chunks& chunks, const Piece& piece) {
    runtime::Engine& engine = *node.engine;
    exec::StoredFibers whole;
    std::vector<exec::StoredFibers> survivors;
    array::StatusList statuses;
    chunks.for_each([&](const Chunk& chunk) {
        const exec::StoredFibers part = piece(chunk);
        const std::int64_t n = part.count ? array::read_count(engine, *part.count) : part.bound;
        if (part.count) {
            place_piece(engine, part.fibers, n, survivors.emplace_back(exec::StoredFibers{{}, nullptr, n}).fibers, 0,
                        n);
            array::inherit(statuses, part.count->statuses());
            skeletons::shorten(engine, statuses);
        } else {
            place_piece(engine, part.fibers, n, whole.fibers, chunk.first, chunks.length());
        }
        whole.bound += n;
    });
    if (survivors.empty()) return whole;

    std::int64_t offset = 0;
    for (const exec::StoredFibers& part : survivors) {
        place_piece(engine, part.fibers, part.bound, whole.fibers, offset, whole.bound);
        offset += part.bound;
    }
    whole.count = array::make_fiber(engine, Type::i64, 1, runtime::FirstUse::upload);
    engine.upload(whole.count->buffer(), 0, sizeof whole.bound, &whole.bound);
    whole.count->known_count = whole.bound;
    whole.count->statuses() = std::move(statuses);
    return whole;
}

} // namespace clcoll::detail::split
