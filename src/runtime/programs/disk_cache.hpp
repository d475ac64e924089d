#pragma once
// Compiled kernels on disk, shared between one user's processes. A bad entry or folder is only a miss.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace clcoll::detail::runtime {

class DiskCache {
public:
    struct Entry {
        std::filesystem::path path;
        std::uintmax_t bytes;
        std::filesystem::file_time_type last_used;
    };

    static constexpr std::uintmax_t max_bytes = 256 << 20;

    /// In `CLCOLL_CACHE_DIR`, else `XDG_CACHE_HOME/clcoll`, else `HOME/.cache/clcoll`, else nowhere.
    DiskCache();

    bool is_enabled() const { return !folder_.empty(); }
    /// Makes the folder if it is missing.
    bool is_writable() const;
    const std::filesystem::path& folder() const { return folder_; }
    std::optional<std::string> load(std::string_view key) const;
    void save(std::string_view key, std::string_view binary) const;

    /// The files that `save` wrote for this user, abandoned drafts included. Sets `error` if the folder cannot be read.
    std::vector<Entry> entries(std::error_code& error) const;

private:
    std::filesystem::path path_of(std::string_view key) const;
    void trim() const;

    std::filesystem::path folder_;
    /// The entries in the folder `PROGRAM.clcoll-cache`, by their hashes. They are only read.
    std::multimap<std::string, std::filesystem::path> shipped_;
    /// Whoever could replace the program may also give it kernels.
    uid_t programs_owner_ = 0;
};

} // namespace clcoll::detail::runtime
