#pragma once
// An array of a context with several devices lies in parts. The basic operations on such arrays go through this
// interface, which src/split implements by calling the code for one device on each part.

#include "exec/reductions.hpp"
#include "graph/build.hpp"

namespace clcoll::detail::exec {

class Splitter {
public:
    virtual NodePtr store(const NodePtr& input) const = 0;
    virtual NodePtr store_masked(const NodePtr& input) const = 0;
    virtual void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n,
                             const NodePtr& source) const = 0;
    virtual NodePtr reduce(const NodePtr& input, const ReductionPlan& plan) const = 0;

    virtual NodePtr upload(const graph::EnginePtr& leader, const HostLayout& layout, const void* elements,
                           std::int64_t n) const = 0;
    virtual std::int64_t download(const NodePtr& input, const HostOutput& output) const = 0;
    virtual void wait_for(const NodePtr& input) const = 0;
    /// Runs `allocate`, so that all processes throw if one gets no memory.
    virtual void allocate_on_all(runtime::Team& team, std::size_t bytes,
                                 const std::function<void()>& allocate) const = 0;

    /// What `member` reads for a node of its team that a function has captured; `capture` itself if it is no such
    /// member.
    virtual NodePtr capture_for(const NodePtr& capture, const graph::EnginePtr& member) const = 0;
    /// Calls `work` with this process's home device, to which the arrays that it captures are then brought.
    virtual void at_home(const graph::EnginePtr& leader,
                         const std::function<void(const graph::EnginePtr&)>& work) const = 0;

protected:
    ~Splitter() = default;
};

/// Null for one device.
inline const Splitter* splitter_of(const graph::EnginePtr& engine) {
    return engine && engine->team() != nullptr ? engine->team()->splitter : nullptr;
}

} // namespace clcoll::detail::exec
