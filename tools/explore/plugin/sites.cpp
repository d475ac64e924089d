#include "sites.hpp"

#include <array>

namespace clcoll::explore {
namespace {

constexpr std::array kind_names{"read", "write", "atomic", "branch", "repeat", "copy", "barrier", "watch", "call"};

void describe_access(Json& json, const Site& site, const Buffers& buffers) {
    const Totals& totals = site.totals;
    const auto buffer = buffers.find(site.buffer);
    json["space"] = site.buffer.is_local ? "local" : "global";
    json["buffer"] = buffer != buffers.end() ? buffer->second.name : "a constant";
    json["size"] = site.size;
    json["racing"] = totals.racing;
    if (site.buffer.is_local) {
        json["conflicts"] = totals.conflicts;
        json["worstWays"] = totals.worst_ways;
    } else {
        json["sectors"] = totals.sectors;
        json["neededSectors"] = totals.needed_sectors;
    }
}

} // namespace

int Sites::find(int caller, const Event& event) {
    const Operation& operation = *event.operation;
    const std::tuple key{caller, &operation, event.kind, event.buffer};
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;

    Site site{&operation, event.kind, event.buffer, event.size, operation.line, no_site, 0, {}};
    if (caller != no_site) {
        if (site.line == 0) site.line = (*this)[caller].line;
        site.parent = (*this)[caller].parent;
        site.parent_arm = (*this)[caller].parent_arm;
    }
    if (const Branch* around = operation.scope.branch) {
        site.parent = find(caller, {code_.find(around->jump), Kind::decide});
        site.parent_arm = operation.scope.arm;
    }
    if (event.kind == Kind::decide) site.totals.taken.resize(operation.branch->arms.size());
    sites_.push_back(std::move(site));
    return numbers_[key] = static_cast<int>(sites_.size()) - 1;
}

Json Sites::to_json(const Buffers& buffers) const {
    Json list = Json::array();
    for (const Site& site : sites_) {
        Json& json = list.emplace_back();
        json["kind"] = kind_names.at(static_cast<std::size_t>(site.kind));
        json["line"] = site.line;
        json["parent"] = site.parent;
        json["parentArm"] = site.parent_arm;
        json["warps"] = site.totals.warps;
        json["slowWarps"] = site.totals.slow_warps;
        if (is_access(site.kind)) describe_access(json, site, buffers);
        if (site.kind == Kind::decide) {
            json["form"] = site.operation->branch->form;
            json["order"] = site.operation->order;
            json["taken"] = site.totals.taken;
            for (const Arm& arm : site.operation->branch->arms) json["arms"].push_back(arm.label);
        }
        if (site.kind == Kind::watch) {
            const Watch& watch = site.operation->watch;
            json["watch"] = watch.id;
            json["isArray"] = watch.is_array;
            json["isInteger"] = watch.number != 'f';
            json["components"] = watch.components;
        }
    }
    return list;
}

} // namespace clcoll::explore
