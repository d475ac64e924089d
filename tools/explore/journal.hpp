#pragma once
// What clcoll-explore shares with the process that it inspects. Settings go there in an environment variable, and the
// script and the plugin answer in a journal: a file of JSON records, one to a line, which survives their crash.

#include "page/page.hpp"

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <vector>

namespace clcoll::explore {

using Json = nlohmann::json;

inline constexpr const char* settings_variable = "CLCOLL_EXPLORE_SETTINGS";
/// What Oclgrind calls a program's own source.
inline constexpr const char* simulated_file = "input.cl";

struct Settings {
    std::string journal;
    std::uint64_t warp = 32;
    std::uint64_t banks = 32;
    /// How many work-groups of a launch are recorded, besides the chosen ones.
    std::uint64_t groups = 8;
    std::vector<std::uint64_t> chosen_groups;
    /// How many launches of one kernel at one size are recorded.
    std::uint64_t launches = 2;
    /// About how many work-items of a launch are simulated, or 0 for all.
    std::uint64_t simulated_items = 65536;
    std::uint64_t max_instructions = 100'000'000;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, journal, warp, banks, groups, chosen_groups, launches, simulated_items,
                                   max_instructions)

/// The second argument of the call that an annotation becomes.
enum class WatchMode : int { once, start, end };

/// Ends the process if it cannot write, since all that it found would be lost.
inline void write_record(const Settings& settings, const char* kind, Json record = Json::object()) {
    static std::mutex mutex;
    record["record"] = kind;
    const std::string line = detail::json_text(record) + '\n';
    const std::lock_guard lock(mutex);
    if (std::ofstream(settings.journal, std::ios::app) << line << std::flush) return;
    std::perror(("clcoll-explore: cannot write " + settings.journal).c_str());
    std::_Exit(EXIT_FAILURE);
}

} // namespace clcoll::explore
