#include "runtime/devices/choice.hpp"

#include "runtime/devices/discovery.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace clcoll::detail::runtime {
namespace {

struct RankingRule {
    std::int64_t (*score)(const Device&);
    std::string_view reason;
};

// The first rule that tells two devices apart decides.
constexpr std::array<RankingRule, 5> ranking_rules{{
    {[](const Device& d) -> std::int64_t { return !(d.is_gpu() && d.is_cpu()); }, "a simulator comes last"},
    {[](const Device& d) -> std::int64_t { return d.is_gpu(); }, "a GPU comes before other devices"},
    {[](const Device& d) -> std::int64_t { return !clcoll_info(d).is_integrated; },
     "a discrete GPU comes before an integrated one"},
    {[](const Device& d) { return std::int64_t{d.compute_units()} * clcoll_info(d).unit_width; },
     "it has more compute units, weighed by their width"},
    {[](const Device& d) -> std::int64_t { return d.memory_bytes(); }, "it has more memory"},
}};

const RankingRule* deciding_rule(const Device& a, const Device& b) {
    for (const RankingRule& rule : ranking_rules) {
        if (rule.score(a) != rule.score(b)) return &rule;
    }
    return nullptr;
}

} // namespace

std::vector<Device> matches_of(const DeviceFilter& filter, const std::string& subject) {
    std::vector<Device> devices = device_list(filter);
    if (devices.empty()) throw UsageError("no device matches " + subject + "; " + describe_available_devices());
    return devices;
}

Device best_of(const std::vector<Device>& devices) {
    return *std::ranges::max_element(devices, [](const Device& a, const Device& b) {
        const RankingRule* rule = deciding_rule(a, b);
        return rule != nullptr && rule->score(a) < rule->score(b);
    });
}

std::string_view why_preferred(const Device& winner, const Device& loser) {
    const RankingRule* rule = deciding_rule(winner, loser);
    return rule != nullptr ? rule->reason : "they rank alike, and it is listed first";
}

std::string wanted_device() {
    const char* variable = std::getenv("CLCOLL_DEVICE");
    return variable != nullptr ? variable : "";
}

std::vector<Device> default_candidates() {
    if (all_devices().empty()) throw DeviceError(describe_available_devices());
    const std::string wanted = wanted_device();
    const DeviceFilter filter = wanted == "gpu" ? device::gpu : wanted == "cpu" ? device::cpu : device::name(wanted);
    return matches_of(filter, "CLCOLL_DEVICE=" + wanted);
}

Device default_device() { return best_of(default_candidates()); }

} // namespace clcoll::detail::runtime
