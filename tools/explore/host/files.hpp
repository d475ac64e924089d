#pragma once

#include "journal.hpp"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace clcoll::explore {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);
/// Leaves the old file whole unless the new one is.
void replace_file(const fs::path& path, std::string_view bytes);
bool is_same_file(const fs::path& a, const fs::path& b);

/// When each file was last saved; 0 while it is missing.
using Stamps = std::map<std::string, std::int64_t>;
std::int64_t stamp_of(const fs::path& path);

/// The files of a script. Those that it reads go in the journal, to be followed, and are never overwritten.
class ScriptFiles {
public:
    ScriptFiles(const fs::path& script, const Settings& settings)
        : folder_(script.parent_path()), settings_(settings) {}

    /// A script names files from its own folder.
    fs::path locate(const fs::path& name) const { return folder_ / name; }
    void note_input(const fs::path& path);
    std::string read(const fs::path& path);
    void write(const fs::path& path, std::string_view bytes);

private:
    fs::path folder_;
    const Settings& settings_;
    std::set<fs::path> inputs_, outputs_;
};

} // namespace clcoll::explore
