#pragma once
// One kernel's worth of a plan: an index space, a presence condition, some values and one sink.

#include "graph/node.hpp"
#include "ir/shared_kernel.hpp"

#include <cstdint>
#include <limits>
#include <span>

namespace clcoll::detail::graph {

/// Which positions of a source a stage reads.
enum class Walk : std::uint8_t { in_order, fixed, scattered };

/// A stored fiber, or one that has yet to be stored by a barrier or fetched from borrowed memory.
struct Source {
    static constexpr std::size_t count_fiber = std::numeric_limits<std::size_t>::max();

    const Borrowed* borrowed() const { return origin != nullptr ? origin->as<Borrowed>() : nullptr; }

    /// Points into the graph, and so adds no owner.
    const array::FiberPtr* fiber = nullptr;
    /// Without a fiber: the node that it will come from, and its number there.
    const Node* origin = nullptr;
    std::size_t origin_fiber = 0;
    /// In elements.
    std::int64_t offset = 0;
    Walk walk = Walk::in_order;
};

/// Where one fiber of the stored result comes from.
struct Result {
    enum class From : std::uint8_t { nowhere, output, source };

    From from = From::nowhere;
    std::size_t index = 0;
};

/// What went into a stage, for the timeline and for `watch`.
struct Fused {
    struct Use {
        const Node* node;
        Walk walk;
        std::int64_t offset;
    };

    /// Inputs come before their users.
    std::vector<Use> uses;
};

/// How the constants of a graph went into a stage.
struct Origins {
    /// For each of the stage's constants, the `Value` or the function's node that it copies, or null.
    std::vector<const void*> copied;
    /// Whether other integers might have given another kernel. Floats never do.
    bool depends_on_integers = false;
};

struct Stage {
    ir::SharedKernel kernel;
    /// The kernel's buffers by slot, and after them those that only pass through to the result.
    SmallVector<Source> sources;
    std::size_t buffer_count = 0;
    SmallVector<std::uint64_t, 16> constants;
    /// For a store or compaction: one for each fiber, then one for the mask if it is kept.
    SmallVector<Result> results;
    std::int64_t bound = 0;
    ir::Grid grid;
    /// Null unless the timeline is on.
    std::shared_ptr<Fused> fused;
    /// Null if the stage comes from plan_cache.hpp.
    std::shared_ptr<const Origins> origins;
};

/// Which fibers are asked for. Empty means all.
using Wanted = std::span<const char>;

/// Writes every position, and the mask of a filtered node. Unchanged fibers pass through.
Stage plan_store(const Node& node, Wanted wanted = {});
/// Writes every fiber of an unfiltered node into another array, from an offset on.
Stage plan_overwrite(const Node& node);
/// Writes the elements that are present, side by side: all, or with `is_limited` as many as there is room for.
Stage plan_compaction(const Node& node, Wanted wanted = {}, bool is_limited = false);
/// The first fiber of an unfiltered node says which of two sides the others go to.
Stage plan_partition(const Node& node);
/// Runs `body` at every position of `extents`. `targets` are the arrays that it writes, in the order of its outputs.
/// With `like`, it stops at that one's length, which may be on the device.
Stage plan_statements(const ir::Function& body, std::span<const std::int64_t> extents,
                      std::span<const NodePtr> captures, std::span<const NodePtr> targets, const Node* like,
                      bool runs_in_order);

} // namespace clcoll::detail::graph
