#pragma once
// Gives a stage the borrowed memory that it reads: in place where the device can, and else uploaded.

#include "graph/stage.hpp"

#include <memory>
#include <span>

namespace clcoll::detail::exec {

bool is_read_in_place(const graph::Source& source);

/// Whether both are fields of the same elements, and so are fetched by one call.
inline bool are_fetched_together(const graph::Source& a, const graph::Source& b) {
    return a.origin == b.origin && a.walk == b.walk && a.offset == b.offset;
}

struct BorrowedElements {
    const std::byte* start;
    std::int64_t n;
};

/// Those that a stage of `bound` positions may read.
BorrowedElements elements_read(const graph::Source& source, std::int64_t bound);

/// Fibers for `wanted`, which are all of one node and read alike by a stage of `bound` positions. `output` is used
/// if it lies over the same elements.
array::FiberList fetch(std::span<const graph::Source> wanted, std::int64_t bound,
                       const array::FiberPtr& output = nullptr);

/// While the result lives, what is fetched whole of this node is kept.
std::shared_ptr<graph::FetchedTable> keep_fetched(const graph::Borrowed& borrowed);

/// Empties the locked cache of a barrier that borrows, unless it was filled for the present consumer.
void forget_earlier_use(graph::BarrierCache& cache);

} // namespace clcoll::detail::exec
