#pragma once
// One launch in the simulator: which of its groups run, which are recorded, and its record in the journal.

#include "oclgrind.hpp"
#include "overview.hpp"
#include "sites.hpp"

#include <mutex>
#include <set>

namespace clcoll::explore {

/// The same for programs of the same source and options.
std::size_t identity_of(const oclgrind::Program& program);

class Launch {
public:
    Launch(const oclgrind::KernelInvocation& invocation, const Settings& settings);

    const oclgrind::KernelInvocation& invocation() const { return invocation_; }
    const Code& code() const { return code_; }
    /// Null if there is nothing to watch, or the launch is only checked.
    Overview* overview() { return code_.has_watches() && !recorded_.empty() ? &overview_ : nullptr; }

    /// Oclgrind's own index is the same for several groups of a 2-D launch.
    std::uint64_t index_of(const oclgrind::WorkGroup& group) const;
    bool simulates(std::uint64_t group) const { return simulated_.empty() || simulated_.contains(group); }
    bool records(std::uint64_t group) const { return recorded_.contains(group); }
    /// The kernel's arguments and variables, as `group` sees them.
    Buffers buffers(const oclgrind::WorkGroup& group) const;

    /// Any thread may call this.
    void add(GroupTrace trace, const oclgrind::WorkGroup& group);
    void write();

private:
    const oclgrind::KernelInvocation& invocation_;
    const Settings& settings_;
    Code code_;
    Overview overview_;
    Json record_;
    /// No simulated groups stands for all.
    std::set<std::uint64_t> simulated_, recorded_;
    std::mutex mutex_;
    std::vector<GroupTrace> traces_;
    Buffers buffers_;
};

} // namespace clcoll::explore
