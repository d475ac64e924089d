#include "lockstep.hpp"

#include <algorithm>
#include <numeric>

namespace clcoll::explore {
namespace {

class Replay {
public:
    Replay(const GroupTrace& trace, Sites& sites, const StepVisitor& visit)
        : trace_(trace), sites_(sites), visit_(visit), positions_(trace.items.size()) {}

    /// Runs `items` to the end of the function called at `caller`.
    bool run(int caller, std::vector<std::size_t> items) {
        while (!items.empty()) {
            const std::vector<Lane> lanes = take_step(items);
            if (lanes.empty()) return false;
            const Event& event = *lanes.front().event;
            if (event.kind == Kind::leave) {
                std::erase_if(
                    items, [&](std::size_t item) { return std::ranges::binary_search(lanes, item, {}, &Lane::item); });
            } else if (event.kind == Kind::call) {
                std::vector<std::size_t> callers(lanes.size());
                std::ranges::transform(lanes, callers.begin(), &Lane::item);
                if (!run(sites_.find(caller, event), std::move(callers))) return false;
            } else if (event.kind != Kind::repeat) {
                visit_(sites_.find(caller, event), lanes);
            }
        }
        return true;
    }

private:
    /// Empty if a trace has run out.
    std::vector<Lane> take_step(const std::vector<std::size_t>& items) {
        const auto rank = [](const Event& event) { return std::tie(event.operation->order, event.kind, event.buffer); };
        std::vector<Lane> lanes;
        for (const std::size_t item : items) {
            const ItemTrace& events = trace_.items[item];
            if (positions_[item] == events.size()) return {};
            const Event& next = events[positions_[item]];
            if (!lanes.empty() && rank(next) < rank(*lanes.front().event)) lanes.clear();
            if (lanes.empty() || rank(next) == rank(*lanes.front().event)) lanes.push_back({item, &next});
        }
        for (const Lane& lane : lanes) ++positions_[lane.item];
        return lanes;
    }

    const GroupTrace& trace_;
    Sites& sites_;
    const StepVisitor& visit_;
    std::vector<std::size_t> positions_;
};

} // namespace

bool replay_in_lockstep(const GroupTrace& trace, Sites& sites, const StepVisitor& visit) {
    std::vector<std::size_t> items(trace.items.size());
    std::iota(items.begin(), items.end(), std::size_t{0});
    return Replay(trace, sites, visit).run(no_site, std::move(items));
}

} // namespace clcoll::explore
