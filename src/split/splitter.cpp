#include "split/operations.hpp"

namespace clcoll::detail::split {
namespace {

class TeamSplitter final : public exec::Splitter {
public:
    NodePtr store(const NodePtr& input) const override { return split::store(input); }
    NodePtr store_masked(const NodePtr& input) const override { return split::store_masked(input); }

    void assign_part(NodePtr& destination, std::int64_t offset, std::int64_t n, const NodePtr& source) const override {
        split::assign_part(destination, offset, n, source);
    }

    NodePtr reduce(const NodePtr& input, const exec::ReductionPlan& plan) const override {
        return split::reduce(input, plan);
    }

    NodePtr upload(const graph::EnginePtr& leader, const HostLayout& layout, const void* elements,
                   std::int64_t n) const override {
        return split::upload(leader, layout, elements, n);
    }

    std::int64_t download(const NodePtr& input, const HostOutput& output) const override {
        return split::download(input, output);
    }

    void wait_for(const NodePtr& input) const override { split::wait_for(input); }

    void allocate_on_all(Team& team, std::size_t bytes, const std::function<void()>& allocate) const override {
        split::allocate_on_all(team, bytes, allocate);
    }

    NodePtr capture_for(const NodePtr& capture, const graph::EnginePtr& member) const override {
        return Distributor::for_member(capture, member);
    }

    void at_home(const graph::EnginePtr& leader,
                 const std::function<void(const graph::EnginePtr&)>& work) const override {
        const Distributor serves_captures(leader, Distributor::For::homes);
        work(leader->team()->members[leader->team()->home]);
    }
};

constinit const TeamSplitter team_splitter;

} // namespace

graph::EnginePtr lead(Team team) {
    team.splitter = &team_splitter;
    return runtime::Engine::lead(std::move(team));
}

} // namespace clcoll::detail::split
