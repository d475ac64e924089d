#include "runtime/disk_cache.hpp"

#include <boost/crc.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>

namespace clcoll::detail::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".clcoll";
constexpr std::string_view draft_stem = "draft-XXXXXX";

/// The folder may be shared with other files, which must never be removed.
bool is_entry_name(const fs::path& path) {
    const std::string stem = path.stem().string();
    const bool is_hash = stem.find_first_not_of("0123456789") == std::string::npos;
    const bool is_draft = stem.starts_with("draft-") && stem.size() == draft_stem.size();
    return path.extension() == extension && (is_hash || is_draft);
}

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
    std::string draft = (folder_ / draft_stem).string().append(extension);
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

std::vector<DiskCache::Entry> DiskCache::entries(std::error_code& error) const {
    std::vector<Entry> found;
    for (fs::directory_iterator at(folder_, error); !error && at != fs::directory_iterator(); at.increment(error)) {
        std::error_code gone;
        const std::uintmax_t size = at->file_size(gone);
        if (!gone && is_entry_name(at->path())) found.push_back({at->path(), size, at->last_write_time(gone)});
    }
    return found;
}

void DiskCache::trim() const {
    std::error_code ignored;
    std::vector<Entry> newest_first = entries(ignored);
    std::ranges::sort(newest_first, std::greater{}, &Entry::last_used);
    std::uintmax_t kept = 0;
    for (const Entry& entry : newest_first) {
        kept += entry.bytes;
        if (kept > max_bytes) fs::remove(entry.path, ignored);
    }
}

} // namespace clcoll::detail::runtime
