#pragma once
// The collection graph. Nodes never change once shared, except to remember what has been stored for them.

#include "array/fiber.hpp"
#include "ir/function.hpp"

#include <clcoll/detail/core.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

namespace clcoll::detail::graph {

/// A bound that the host knows, and the true length if that is still on the device.
struct Length {
    std::int64_t bound = 1;
    NodePtr count;
};

/// A node for each member of a team, on that member's engine. Null where it is remote, or has no use for one.
using Locals = std::vector<NodePtr>;

/// Whole copies of a team's array on its members, made when they first need one.
struct Replicas {
    std::mutex mutex;
    Locals copies;
    /// Alike in all processes, unlike `copies`.
    std::vector<char> is_made;
};

/// On a team's engine, it lies whole on the home of each process.
struct Stored {
    array::FiberList fibers;
    array::FiberPtr presence = nullptr;
    /// Why a view was stored without being asked to, or null.
    const char* cut_reason = nullptr;
    // Only on a team's engine.
    const char* collected_by = nullptr;
    std::shared_ptr<Replicas> replicas = nullptr;

    /// A mask is computed and moved as one more fiber.
    void take_last_fiber_as_presence() {
        presence = std::move(fibers.back());
        fibers.pop_back();
    }
};

/// A team's array, of which member k stores the positions from `bounds[k]` to `bounds[k + 1]`.
struct Sharded {
    std::vector<std::int64_t> bounds;
    Locals parts;
    std::shared_ptr<Replicas> replicas = std::make_shared<Replicas>();
};

/// What the stages of one consumer have fetched of a borrowed table, so that each does not fetch it again.
struct FetchedTable {
    std::mutex mutex;
    array::FiberList fibers;
};

/// The user's own memory. Each stage fetches what it reads of it.
struct Borrowed {
    struct Fetches {
        std::mutex mutex;
        std::weak_ptr<FetchedTable> table;
    };

    HostLayout layout;
    const std::byte* elements;
    /// Whether it is read where it is, by a stage that goes through it in order.
    bool is_in_place;
    std::unique_ptr<Fetches> fetches = std::make_unique<Fetches>();
};

/// A scalar that the host knows. Inside a `parallel_for`, `a[0]` of an array that it writes is one of traced values.
struct Constant {
    bool is_traced() const {
        return std::ranges::any_of(values, [](const Value& value) { return value.trace != 0; });
    }

    SmallVector<Value, 2> values;
};

/// Each position's own number.
struct Indices {};

using ExtentList = SmallVector<std::int64_t, 4>;

/// How far a function of positions reads around its own.
struct Reach {
    std::int64_t radius = 0;
    /// Unless zero, it can read from local memory, of which it then takes a share; see ir/halo.hpp.
    std::int64_t halo = 0;
    double local_share = 0;
};

/// Each position's coordinates, then the extents, whether it is surely the radius or more from every edge, and last
/// whether it reads from local memory.
struct Coordinates {
    ExtentList extents;
    Reach reach;
};

/// The first `arity` inputs, position by position; the other inputs are the function's captures.
struct Map {
    /// Without one, the result is the inputs' own fibers from `first_fiber` on.
    FunctionPtr function;
    std::size_t arity = 1;
    std::size_t first_fiber = 0;
};

/// The first input; the others are the predicate's captures.
struct Filter {
    FunctionPtr predicate;
};

/// The first input at `start + step * position`. A second input replaces `start`.
struct Window {
    std::int64_t start = 0;
    std::int64_t step = 1;
    /// False only where `start` is zero by construction, so that no value changes the kernel.
    bool is_shifted = true;
};

/// Its input at `offset`, plus each coordinate within `extents` times its stride.
struct Strided {
    ExtentList extents;
    ExtentList strides;
    std::int64_t offset = 0;
    /// The input's own extents. Where each axis runs along one of them, the input gets coordinates and need not divide.
    ExtentList base;
};

struct Concat {};

/// What a barrier has stored so far.
struct BarrierCache {
    std::mutex mutex;
    array::FiberList fibers;
    array::FiberPtr count;
    /// In their place, on a team.
    NodePtr sharded;
    /// If it borrows: the use of borrowed memory that it was stored for.
    std::uint64_t use = 0;
};

/// Its input, stored and compacted when first needed: the end of one stage and the start of others.
struct Barrier {
    const char* reason;
    /// If only the first of its elements are ever read, the others need not be kept or counted.
    std::optional<std::int64_t> most = std::nullopt;
    std::unique_ptr<BarrierCache> cache = std::make_unique<BarrierCache>();
};

/// How many elements its input, a barrier, kept.
struct Survivors {};

/// Estimates over the nodes that would fuse into this one, with shared nodes counted at each use.
struct Estimate {
    int depth = 0;
    std::int64_t operations = 0;
    /// Of one element, in additions.
    std::int64_t cost = 0;
    std::int64_t pinned_bytes = 0;
    /// Of one element, read in order from borrowed memory; and whether some of that must be uploaded.
    std::int64_t streamed_bytes = 0;
    bool uploads = false;
    /// Whether computing it would read borrowed memory, in any order and in any stage.
    bool borrows = false;
    bool can_fail = false;
    bool has_loops = false;
    bool has_stencil = false;
    /// Whether a slice, concatenation or lookup lies below.
    bool moves = false;
};

/// A stored copy of a node, set at most once, which every later stage reads instead of computing it again.
class StoredTwin {
public:
    const NodePtr* get() const { return is_set_.load(std::memory_order_acquire) ? &twin_ : nullptr; }

    template <std::invocable Store>
    const NodePtr& get_or(const Store& store) const {
        const std::lock_guard lock(mutex_);
        if (!twin_) twin_ = store();
        is_set_.store(true, std::memory_order_release);
        return twin_;
    }

private:
    mutable std::mutex mutex_;
    mutable NodePtr twin_;
    mutable std::atomic<bool> is_set_{false};
};

using TypeList = SmallVector<Type, 16>;
using NodeList = SmallVector<NodePtr, 3>;

/// Where a member's map or filter lies in its team's, so that a watch can say so.
struct Part {
    std::int64_t first = 0;
    /// The length of the team's, or 0 if this is no part.
    std::int64_t whole = 0;
    bool is_of_rank = false;
};

struct Node {
    template <class Kind>
        requires(!std::same_as<std::remove_cvref_t<Kind>, Node>)
    explicit Node(Kind&& what) : kind(std::forward<Kind>(what)) {}

    template <class Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&kind);
    }

    bool is_filtered() const { return mask != nullptr; }

    std::variant<Stored, Sharded, Borrowed, Constant, Indices, Coordinates, Map, Filter, Window, Strided, Concat,
                 Barrier, Survivors>
        kind;
    NodeList inputs;
    TypeList types;
    /// Null for a scalar made only of host values.
    std::shared_ptr<runtime::Engine> engine;
    /// For a filtered node, that of its positions, present or not.
    Length length;
    bool is_scalar = false;
    /// Identifies the presence mask. Nodes with the same one line up without being compacted.
    const void* mask = nullptr;
    Estimate estimate;
    Part part;
    StoredTwin twin;
};

inline runtime::Team* team_of(const Node& node) { return node.engine ? node.engine->team() : nullptr; }

/// The bytes of one element.
std::int64_t element_bytes(const Node& node);

} // namespace clcoll::detail::graph
