#pragma once
// Turns a team's graph into an ordinary one for each member, and brings each member the data that its graph reads. So
// all that runs on a part is the code for one device.

#include "plan/build.hpp"
#include "team/exchange.hpp"
#include "team/wholes.hpp"

#include <functional>
#include <vector>

namespace clcoll::detail::team {

struct Range {
    std::int64_t first = 0;
    std::int64_t n = unwanted;

    friend bool operator==(const Range&, const Range&) = default;
};

using Ranges = std::vector<Range>;

Ranges ranges_of(const Bounds& bounds);

/// It keeps what it has made, so one operation fetches nothing twice. While it lives, it also serves the arrays that
/// this thread's functions capture.
class Localizer {
public:
    enum class For : std::uint8_t { everyone, homes };

    explicit Localizer(plan::EnginePtr leader, For who = For::everyone);
    Localizer(const Localizer&) = delete;
    Localizer& operator=(const Localizer&) = delete;
    ~Localizer();

    /// These positions of a collection, which must exist, under its filter.
    Locals in_order(const NodePtr& node, const Ranges& ranges);
    /// All of a collection or scalar.
    Locals whole(const NodePtr& node);

    /// What `member` reads for a team's node that a function has captured; `capture` itself if it is no such member.
    static NodePtr for_member(const NodePtr& capture, const plan::EnginePtr& member);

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
    Locals fetch(const plan::Node& stored, const Ranges& ranges);
    Locals replicate(const plan::Node& stored, plan::Replicas& replicas);
    Locals cut_window(const plan::Node& node, const Ranges& ranges);
    Locals concatenate(const plan::Node& node, const Ranges& ranges);

    plan::EnginePtr leader_;
    Team& team_;
    For who_;
    std::vector<Memo> memos_;
    Localizer* outer_;
};

/// Waits for a length that is on the device, and throws if it failed.
std::int64_t known_length(const plan::Node& node);

} // namespace clcoll::detail::team
