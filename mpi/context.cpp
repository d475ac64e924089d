#include "exec/context.hpp"

#include "runtime/devices/choice.hpp"
#include "split/operations.hpp"
#include "split/shares.hpp"
#include "transport.hpp"

#include <clcoll/errors.hpp>
#include <clcoll/mpi.hpp>

#include <algorithm>

namespace clcoll {
namespace detail {
namespace {

Device device_for(std::size_t local_rank) {
    std::vector<Device> devices = runtime::default_candidates();
    const std::string best = split::kind_of(runtime::best_of(devices));
    std::erase_if(devices, [&](const Device& device) { return split::kind_of(device) != best; });
    return devices[local_rank % devices.size()];
}

Context make_context(MPI_Comm ranks, const ContextOptions& options,
                     const std::function<Device(std::size_t local_rank)>& choose) {
    auto transport = std::make_unique<MpiTransport>(ranks);
    const std::size_t local_rank = transport->local_rank();
    runtime::Team team;
    team.members.resize(transport->size());
    team.home = transport->rank();
    team.transport = std::move(transport);
    graph::EnginePtr& own = team.members[team.home];

    std::vector<std::string> kinds;
    const auto start = [&](std::size_t /*member*/) {
        check_options(options, team.size());
        own = runtime::Engine::create(choose(local_rank), options);
        const std::string kind = split::kind_of(own->device());
        const auto bytes = std::as_bytes(std::span(kind));
        return runtime::Bytes(bytes.begin(), bytes.end());
    };
    for (const runtime::Bytes& kind : split::gather_bytes(team, start))
        kinds.emplace_back(reinterpret_cast<const char*>(kind.data()), kind.size());
    team.homes_round_alike = std::ranges::count(kinds, kinds[0]) == std::ssize(kinds);
    const auto one_from_each = [&](const std::function<std::int64_t()>& make) {
        std::vector<double> numbers;
        for (const auto& one : split::gather_lists(team, [&](std::size_t /*member*/) { return std::vector{make()}; }))
            numbers.push_back(static_cast<double>(one[0]));
        return numbers;
    };
    // Ranks that cut arrays differently would read each other's parts wrongly.
    const auto weights = std::as_bytes(std::span(options.weights));
    const std::vector<runtime::Bytes> all_weights = team.transport->all_gather({weights.begin(), weights.end()});
    if (std::ranges::count(all_weights, all_weights[0]) != std::ssize(all_weights))
        throw UsageError("mpi::context: every rank must give the same weights");
    team.shares = split::choose_shares(options.weights, kinds, [&] {
        return one_from_each([&] { return static_cast<std::int64_t>(split::bandwidth_of(own->device())); });
    });
    team.has_doubles = std::ranges::min(one_from_each([&] { return own->has_doubles() ? 1 : 0; })) > 0;
    team.memory_limit = static_cast<std::int64_t>(std::ranges::min(one_from_each([&] { return own->memory_limit(); })));

    const graph::EnginePtr leader = detail::split::lead(std::move(team));
    leader->listed_devices = {leader->device()};
    leader->listed_shares = leader->team()->shares;
    return Context(leader);
}

runtime::Team& ranks_of(const char* operation, const runtime::Engine& engine) {
    if (engine.team() == nullptr || !engine.team()->transport)
        throw UsageError(std::string(operation) +
                         " needs a context from mpi::context; make it current with ScopedContext");
    return *engine.team();
}

} // namespace

NodePtr join_own_parts(const std::function<NodePtr()>& upload_own) {
    const graph::EnginePtr leader = clcoll_engine(Context::current());
    return split::join_parts(leader, split::on_each(ranks_of("mpi::from_local", *leader),
                                                    [&](std::size_t /*member*/) { return upload_own(); }));
}

void with_own_part(const NodePtr& input, const std::function<void(const NodePtr&, std::int64_t)>& use) {
    runtime::Team& ranks = ranks_of("mpi::local", *input->engine);
    const NodePtr stored = store(input);
    wait_for(stored);
    const split::Split split(stored);
    split::on_members(ranks, [&](std::size_t rank) { use(split.parts[rank], split.bounds[rank]); });
}

} // namespace detail

Context mpi::context(MPI_Comm ranks, const ContextOptions& options) {
    return detail::make_context(ranks, options, detail::device_for);
}

Context mpi::context(MPI_Comm ranks, const Device& device, const ContextOptions& options) {
    return detail::make_context(ranks, options, [&](std::size_t /*local_rank*/) { return device; });
}

} // namespace clcoll
