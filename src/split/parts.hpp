#pragma once
// What the operations on a team share: where to cut, and what to do with what is not cut.

#include "split/distributor.hpp"

#include <clcoll/detail/core/algorithms.hpp>

#include <initializer_list>

namespace clcoll::detail::split {

/// `n` positions, by the members' shares.
Bounds share_out(Team& team, std::int64_t n);

/// One operation's parts of a collection. They are cut as its first stored input is, which then need not move.
struct Split {
    explicit Split(const NodePtr& input);

    /// Fetches what a function of two elements captures, so that no member has to ask the others while it works.
    void prepare(const Callback& callback, std::span<const Type> first, std::span<const Type> second,
                 std::size_t result_count);
    /// Runs `work` on each member, with its context as the current one.
    Locals each(const std::function<NodePtr(std::size_t member)>& work) const;
    /// An array of stored parts. Waits for lengths that are on the device, and throws if one failed.
    NodePtr join(Locals stored) const;

    graph::EnginePtr leader;
    Team& team;
    Distributor distributor;
    Bounds bounds;
    Locals parts;
};

Locals on_each(Team& team, const std::function<NodePtr(std::size_t member)>& work);
NodePtr join_parts(const graph::EnginePtr& leader, Locals stored);

/// Runs `work` on the home of each process, on whole copies of the inputs, which may be null. It gives a stored node.
NodePtr collected(const char* operation, std::initializer_list<NodePtr> inputs,
                  const std::function<NodePtr(std::span<const NodePtr>)>& work);

/// Work on parts waits for lengths, and so meets failures that should be thrown only when the result is read. It is
/// then done again on one device, which can carry them.
NodePtr in_parts_unless_failed(const std::function<NodePtr()>& in_parts, const std::function<NodePtr()>& on_one_device);

} // namespace clcoll::detail::split
