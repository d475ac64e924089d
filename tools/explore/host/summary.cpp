#include "summary.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace clcoll::explore {
namespace {

std::string race_warnings(const Json& launch) {
    std::string text;
    std::set<std::pair<unsigned, unsigned>> lines;
    for (const Json& race : launch.at("races")) {
        const auto site = [&](std::size_t k) -> const Json& {
            return launch.at("sites").at(race.at("sites").at(k).get<std::size_t>());
        };
        const unsigned line = site(0).at("line"), other_line = site(1).at("line");
        if (!lines.emplace(std::minmax(line, other_line)).second) continue;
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
        text << launch.at("title").get<std::string>() << ": bank conflicts " << conflicts << ", racing accesses "
             << racing << ", divergences " << diverged << " (recorded " << launch.at("groups").size() << " and checked "
             << launch.at("simulatedGroups") << " of " << launch.at("groupCount") << " groups)\n"
             << race_warnings(launch);
    }
    return text.str();
}

} // namespace clcoll::explore
