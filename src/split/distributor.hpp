#pragma once
// Turns a team's graph into an ordinary one for each member, and brings each member the data that its graph reads. So
// all that runs on a part is the code for one device.

#include "graph/build.hpp"
#include "split/exchange.hpp"
#include "split/wholes.hpp"

#include <functional>
#include <vector>

namespace clcoll::detail::split {

struct Range {
    std::int64_t first = 0;
    std::int64_t n = unwanted;

    friend bool operator==(const Range&, const Range&) = default;
};

using Ranges = std::vector<Range>;

Ranges ranges_of(const Bounds& bounds);

/// It keeps what it has made, so one operation fetches nothing twice. While it lives, it also serves the arrays that
/// this thread's functions capture.
class Distributor {
public:
    enum class For : std::uint8_t { everyone, homes };

    explicit Distributor(graph::EnginePtr leader, For who = For::everyone);
    Distributor(const Distributor&) = delete;
    Distributor& operator=(const Distributor&) = delete;
    ~Distributor();

    /// These positions of a collection, which must exist, under its filter.
    Locals in_order(const NodePtr& node, const Ranges& ranges);
    /// All of a collection or scalar.
    Locals whole(const NodePtr& node);

    /// What `member` reads for a team's node that a function has captured; `capture` itself if it is no such member.
    static NodePtr for_member(const NodePtr& capture, const graph::EnginePtr& member);

private:
    struct Memo {
        NodePtr node;
        /// Empty for the whole.
        Ranges ranges;
        Locals locals;
    };

    Locals remembered(const NodePtr& node, const Ranges& ranges, const std::function<Locals()>& make);
    bool is_wanted(std::size_t member) const { return who_ == For::everyone || team_.home_of(member) == member; }
    /// Calls `make` for this process's members that are wanted, or that have a range.
    Locals each(const Ranges& ranges, const std::function<NodePtr(std::size_t)>& make) const;

    Locals make_in_order(const NodePtr& node, const Ranges& ranges);
    Locals make_whole(const NodePtr& node);
    Locals fetch(const graph::Node& stored, const Ranges& ranges);
    Locals replicate(const graph::Node& stored, graph::Replicas& replicas);
    Locals cut_window(const graph::Node& node, const Ranges& ranges);
    Locals concatenate(const graph::Node& node, const Ranges& ranges);

    graph::EnginePtr leader_;
    Team& team_;
    For who_;
    std::vector<Memo> memos_;
    Distributor* outer_;
};

/// Waits for a length that is on the device, and throws if it failed.
std::int64_t known_length(const graph::Node& node);

} // namespace clcoll::detail::split
