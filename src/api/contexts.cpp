// Contexts of chosen devices, which may be several.

#include "exec/context.hpp"
#include "runtime/devices/choice.hpp"
#include "runtime/devices/discovery.hpp"
#include "split/operations.hpp"
#include "split/shares.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>

namespace clcoll {
namespace {

using detail::runtime::best_of;
using detail::runtime::describe_available_devices;
using detail::runtime::matches_of;

std::shared_ptr<detail::runtime::Engine> make_engine(const std::vector<Device>& devices, std::span<const double> shares,
                                                     const ContextOptions& options) {
    detail::runtime::Team team;
    for (std::size_t k = 0; k < devices.size(); ++k) {
        if (shares[k] == 0) continue;
        team.members.push_back(detail::runtime::Engine::create(devices[k], options));
        team.shares.push_back(shares[k]);
    }
    if (team.size() == 1) return team.members[0];
    team.has_doubles = std::ranges::all_of(team.members, &detail::runtime::Engine::has_doubles);
    team.memory_limit = std::ranges::min(team.members, {}, &detail::runtime::Engine::memory_limit)->memory_limit();
    return detail::split::lead(std::move(team));
}

} // namespace

Context::Context(const DeviceFilter& filter, const ContextOptions& options) : Context(matches_of(filter), options) {}

Context::Context(const std::vector<Device>& devices, const ContextOptions& options) {
    if (devices.empty()) throw UsageError("Context: the list of devices is empty; " + describe_available_devices());
    detail::check_options(options, devices.size());
    std::vector<std::string> kinds(devices.size());
    std::ranges::transform(devices, kinds.begin(), detail::split::kind_of);
    const std::vector<double> shares = detail::split::choose_shares(options.weights, kinds, [&] {
        std::vector<double> bandwidths(devices.size());
        std::ranges::transform(devices, bandwidths.begin(), detail::split::bandwidth_of);
        return bandwidths;
    });
    engine_ = make_engine(devices, shares, options);
    engine_->listed_devices = devices;
    engine_->listed_shares = shares;
}

Context Context::best(const DeviceFilter& filter, const ContextOptions& options) {
    return Context(std::vector{best_of(matches_of(filter))}, options);
}

} // namespace clcoll
