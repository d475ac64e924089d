#pragma once
// Compiled kernels on disk, shared between processes. Nothing here fails: a bad entry or folder is a miss.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clcoll::detail::runtime {

class DiskCache {
public:
    /// In `CLCOLL_CACHE_DIR`, else `XDG_CACHE_HOME/clcoll`, else `HOME/.cache/clcoll`, else nowhere.
    DiskCache();

    bool is_enabled() const { return !folder_.empty(); }
    std::optional<std::string> load(std::string_view key) const;
    void save(std::string_view key, std::string_view binary) const;

private:
    std::filesystem::path path_of(std::string_view key) const;
    void trim() const;

    std::filesystem::path folder_;
};

} // namespace clcoll::detail::runtime
