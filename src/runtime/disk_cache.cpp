#include "runtime/disk_cache.hpp"

#include <boost/crc.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <tuple>
#include <vector>

namespace clcoll::detail::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_bytes = 256 << 20;
constexpr std::string_view extension = ".clcoll";

/// An entry is this line, the key and the binary. A damaged binary can crash a driver, hence the checksum.
std::string header_of(std::string_view key, std::string_view binary) {
    boost::crc_32_type checksum;
    checksum.process_bytes(binary.data(), binary.size());
    return "clcoll " + std::to_string(key.size()) + " " + std::to_string(binary.size()) + " " +
           std::to_string(checksum.checksum()) + "\n";
}

fs::path default_folder() {
    if (const char* chosen = std::getenv("CLCOLL_CACHE_DIR")) return chosen;
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return fs::path(cache) / "clcoll";
    }
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? fs::path(home) / ".cache" / "clcoll" : fs::path();
}

} // namespace

DiskCache::DiskCache() : folder_(default_folder()) {}

fs::path DiskCache::path_of(std::string_view key) const {
    return folder_ / std::to_string(std::hash<std::string_view>{}(key)).append(extension);
}

std::optional<std::string> DiskCache::load(std::string_view key) const {
    if (!is_enabled()) return std::nullopt;
    const fs::path path = path_of(key);
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    const std::string_view entry = contents.view();
    const std::size_t key_start = entry.find('\n') + 1;
    if (!entry.substr(key_start).starts_with(key)) return std::nullopt;
    const std::string_view binary = entry.substr(key_start + key.size());
    if (entry.substr(0, key_start) != header_of(key, binary)) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored); // `trim` removes the least recently used.
    return std::string(binary);
}

void DiskCache::save(std::string_view key, std::string_view binary) const {
    std::error_code error;
    fs::create_directories(folder_, error);
    std::string draft = (folder_ / "draft-XXXXXX").string().append(extension);
    const int descriptor = mkstemps(draft.data(), static_cast<int>(extension.size()));
    if (descriptor < 0) return;
    close(descriptor);
    std::ofstream file(draft, std::ios::binary);
    file << header_of(key, binary) << key << binary;
    file.close();
    // Renaming is atomic, so another process sees a whole entry or none.
    if (file) fs::rename(draft, path_of(key), error);
    if (!file || error) fs::remove(draft, error);
    trim();
}

void DiskCache::trim() const {
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder_, error); !error && at != fs::directory_iterator(); at.increment(error)) {
        std::error_code gone;
        const std::uintmax_t size = at->file_size(gone);
        if (!gone && at->path().extension() == extension)
            entries.emplace_back(at->last_write_time(gone), size, at->path());
    }
    std::ranges::sort(entries, std::greater{});
    std::uintmax_t kept = 0;
    for (const auto& [time, size, path] : entries) {
        kept += size;
        if (kept > max_bytes) fs::remove(path, error);
    }
}

} // namespace clcoll::detail::runtime
