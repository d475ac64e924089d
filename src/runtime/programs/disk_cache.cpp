#include "runtime/programs/disk_cache.hpp"

#include <boost/crc.hpp>
#include <fmt/core.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".clcoll";
constexpr std::string_view draft_stem = "draft-XXXXXX";

/// The folder may be shared with other files, which must never be removed.
bool is_entry_name(const fs::path& path) {
    const std::string stem = path.stem().string();
    const bool is_hash = stem.find_first_not_of("0123456789-") == std::string::npos;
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

bool is_own_file(const struct stat& facts) { return S_ISREG(facts.st_mode) && facts.st_uid == geteuid(); }

/// Others may be able to write the folder, so a file is checked and used through one descriptor, never again by name.
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File file_of(int descriptor, const char* mode) {
    File file(descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose);
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

/// An entry is code that will run, so one that anyone else could have written counts as empty.
std::string trusted_contents(std::FILE* file, uid_t other_owner) {
    struct stat facts{};
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode) ||
        (facts.st_uid != geteuid() && facts.st_uid != other_owner) || (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0 ||
        std::cmp_greater(facts.st_size, DiskCache::max_bytes))
        return {};
    std::string contents(static_cast<std::size_t>(facts.st_size), ' ');
    contents.resize(std::fread(contents.data(), 1, contents.size(), file));
    return contents;
}

std::optional<std::string> read_entry(const fs::path& path, std::string_view key, uid_t other_owner) {
    // Opening a pipe would otherwise wait for a writer.
    const File file = file_of(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), "rb");
    if (!file) return std::nullopt;
    const std::string contents = trusted_contents(file.get(), other_owner);
    const std::string_view entry = contents;
    const std::size_t key_start = entry.find('\n') + 1;
    if (!entry.substr(key_start).starts_with(key)) return std::nullopt;
    const std::string_view binary = entry.substr(key_start + key.size());
    if (entry.substr(0, key_start) != header_of(key, binary)) return std::nullopt;
    return std::string(binary);
}

std::string hash_of(std::string_view key) { return std::to_string(std::hash<std::string_view>{}(key)); }

fs::path default_folder() {
    if (const char* chosen = std::getenv("CLCOLL_CACHE_DIR")) return chosen;
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return fs::path(cache) / "clcoll";
    }
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? fs::path(home) / ".cache" / "clcoll" : fs::path();
}

} // namespace

DiskCache::DiskCache() : folder_(default_folder()) {
    std::error_code error;
    const fs::path program = fs::read_symlink("/proc/self/exe", error);
    struct stat facts{};
    if (error || stat(program.c_str(), &facts) != 0) return;
    programs_owner_ = facts.st_uid;
    for (fs::directory_iterator at(fs::path(program) += ".clcoll-cache", error);
         !error && at != fs::directory_iterator(); at.increment(error)) {
        const std::string name = at->path().filename().string();
        shipped_.emplace(name.substr(0, name.find('-')), at->path());
    }
}

fs::path DiskCache::path_of(std::string_view key) const {
    // Users who share a folder cannot use each other's entries, and so must not take each other's names.
    return folder_ / fmt::format("{}-{}{}", hash_of(key), geteuid(), extension);
}

std::optional<std::string> DiskCache::load(std::string_view key) const {
    const auto [first, last] = shipped_.equal_range(hash_of(key));
    for (auto entry = first; entry != last; ++entry) {
        if (std::optional<std::string> binary = read_entry(entry->second, key, programs_owner_)) return binary;
    }
    std::optional<std::string> binary = is_enabled() ? read_entry(path_of(key), key, geteuid()) : std::nullopt;
    // `trim` removes the least recently used.
    if (binary) utimensat(AT_FDCWD, path_of(key).c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
    return binary;
}

bool DiskCache::is_writable() const {
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    return fs::is_directory(folder_, ignored) && faccessat(AT_FDCWD, folder_.c_str(), W_OK | X_OK, AT_EACCESS) == 0;
}

void DiskCache::save(std::string_view key, std::string_view binary) const {
    if (!is_writable()) return;
    std::string draft = (folder_ / draft_stem).string().append(extension);
    File file = file_of(mkostemps(draft.data(), static_cast<int>(extension.size()), O_CLOEXEC), "wb");
    if (!file) return;
    const std::string entry = header_of(key, binary).append(key).append(binary);
    const bool is_written =
        std::fwrite(entry.data(), 1, entry.size(), file.get()) == entry.size() && std::fclose(file.release()) == 0;
    // Renaming is atomic, so another process sees a whole entry or none.
    std::error_code error;
    if (is_written) fs::rename(draft, path_of(key), error);
    if (!is_written || error) fs::remove(draft, error);
    trim();
}

std::vector<DiskCache::Entry> DiskCache::entries(std::error_code& error) const {
    std::vector<Entry> found;
    for (fs::directory_iterator at(folder_, error); !error && at != fs::directory_iterator(); at.increment(error)) {
        struct stat facts{};
        if (!is_entry_name(at->path()) || lstat(at->path().c_str(), &facts) != 0 || !is_own_file(facts)) continue;
        std::error_code gone;
        found.push_back({at->path(), static_cast<std::uintmax_t>(facts.st_size), at->last_write_time(gone)});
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
