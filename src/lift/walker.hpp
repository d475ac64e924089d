#pragma once
// Follows every path through a function and those that it calls. Paths part at a jump that depends on the element, and
// their states are merged where they meet. walker.cpp has the jumps and calls, and loops.cpp the loops.

#include "lift/code.hpp"
#include "lift/instructions/machine.hpp"

#include <optional>

namespace clcoll::detail::lifting {

/// Thrown when a jump turns out to have more targets than were known. The walk must then start anew.
struct NewTargets {
    Code* code;
    Point jump;
    std::vector<Address> targets;
};

/// What is kept when a walk starts anew.
struct Progress {
    std::map<Address, Code> functions;
    std::int64_t instructions = 0;
};

class Walker {
public:
    Walker(Ledger& ledger, std::span<const Area> areas, Progress& progress)
        : ledger_(ledger), terms_(ledger.terms), areas_(areas), progress_(progress) {}

    /// The state after a call of `function`, or none if no element gets that far on the device.
    std::optional<State> call(Address function, Address return_address, State state);

private:
    /// A path on its way to a point, or to the caller if that is `no_point`.
    struct Edge {
        Point to;
        State state;
    };
    using Edges = std::vector<Edge>;

    struct Outcome {
        Edges exits;
        /// Of the paths that go back to the region's header.
        std::optional<State> again;
        /// Whether a capture decided on leaving it.
        bool has_steady_exit = false;
    };

    struct Frame {
        Code* code;
        Address return_address;
        std::size_t path_length;
    };

    /// An address that a jump or call goes to, and for which elements.
    struct Destination {
        Term condition;
        Address address;
    };

    const Code& code() const { return *frames_.back().code; }
    Outcome walk(Region& region, Point entry, State state);
    Edges walk_to_fork(const Region& region, Point point, State state, Outcome& outcome);
    Edges fork(const Region& region, const Statement& jump, State& state, Outcome& outcome);
    Edges jump_through(Point point, Machine& machine);
    Edges call_through(const Statement& call, Machine& machine);
    Edges go_back(Machine& machine);
    std::vector<Destination> destinations(Machine& machine);
    void leave_to_host(const State& state, const std::string& reason);

    Edges walk_loop(Region& body, const State& entry);
    std::optional<Edges> unroll(Region& body, State state, bool takes_any_exit);
    Edges roll(Region& body, const State& entry);

    Ledger& ledger_;
    Terms& terms_;
    std::span<const Area> areas_;
    Progress& progress_;
    std::vector<Frame> frames_;
    /// The number of the loop whose body is being followed, or 0.
    std::uint32_t scope_ = 0;
};

} // namespace clcoll::detail::lifting
