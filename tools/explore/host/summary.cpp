#include "summary.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace clcoll::explore {
namespace {

std::string race_warnings(const Json& launch) {
    std::string text;
    std::set<std::pair<std::pair<unsigned, unsigned>, std::string>> named;
    for (const Json& race : launch.at("races")) {
        const auto site = [&](std::size_t k) -> const Json& {
            return launch.at("sites").at(race.at("sites").at(k).get<std::size_t>());
        };
        const unsigned line = site(0).at("line"), other_line = site(1).at("line");
        if (!named.emplace(std::minmax(line, other_line), site(0).at("buffer").get<std::string>()).second) continue;
        std::ostringstream warning;
        warning << launch.at("file").get<std::string>() << ':' << line << ": warning: race on byte " << race.at("byte")
                << " of '" << site(0).at("buffer").get<std::string>() << "' in work-group " << race.at("group")
                << ": no barrier separates this " << site(0).at("kind").get<std::string>() << " by work-item "
                << race.at("items").at(0) << " from the " << site(1).at("kind").get<std::string>() << " by work-item "
                << race.at("items").at(1) << " at line " << other_line << '\n';
        text += warning.str();
    }
    return text;
}

/// The groups that the counts are of.
std::string scope_of(const Json& launch) {
    const Json& groups = launch.at("groups");
    const auto cut = std::ranges::count_if(groups, [](const Json& group) { return group.at("isWhole") == false; });
    return std::to_string(groups.size()) + " of " + launch.at("groupCount").dump() + " groups" +
           (cut > 0 ? " (" + std::to_string(cut) + " too long to record to the end)" : "");
}

/// No race in the recorded groups says nothing of the others.
std::string unchecked_of(const Json& launch) {
    const std::uint64_t all = launch.at("groupCount"), simulated = launch.at("simulatedGroups");
    const std::uint64_t recorded = launch.at("groups").size();
    if (recorded == all) return "";
    std::string text = "  not checked for races: " + std::to_string(all - recorded) + " (see --groups)";
    if (simulated < all)
        text += "; nor for accesses out of bounds: " + std::to_string(all - simulated) + " (see --simulate)";
    return text + '\n';
}

} // namespace

std::string summary_of(const Findings& findings) {
    std::ostringstream text;
    for (const Json& launch : findings.launches) {
        std::uint64_t conflicts = 0, racing = 0, diverged = 0;
        for (const Json& site : launch.at("sites")) {
            conflicts += site.value("conflicts", std::uint64_t{0});
            racing += site.value("racing", std::uint64_t{0});
            if (site.at("kind") == "branch") diverged += site.at("slowWarps").get<std::uint64_t>();
        }
        text << launch.at("title").get<std::string>() << ":\n  in " << scope_of(launch) << ": bank conflicts "
             << conflicts << ", racing accesses " << racing << ", divergences " << diverged << '\n'
             << unchecked_of(launch) << race_warnings(launch);
    }
    std::uint64_t unrecorded = 0;
    for (const Tally& tally : findings.tallies) unrecorded += tally.launches - tally.recorded;
    if (unrecorded > 0)
        text << "Launches not recorded, so not checked for races: " << unrecorded << " (see --launches)\n";
    if (std::ranges::any_of(findings.launches, [](const Json& launch) { return launch.at("groupCount") > 1; }))
        text << "Races between work-groups are not looked for.\n";
    return text.str();
}

} // namespace clcoll::explore
