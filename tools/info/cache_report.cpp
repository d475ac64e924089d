#include "cache_report.hpp"

#include "byte_size.hpp"
#include "runtime/programs/disk_cache.hpp"

#include <ostream>

namespace clcoll::info {
namespace {

using detail::runtime::DiskCache;
using Entries = std::vector<DiskCache::Entry>;

constexpr std::string_view cache_is_off = "Cache: off; set CLCOLL_CACHE_DIR to a folder to keep compiled kernels\n";

Entries entries_of(const DiskCache& cache) {
    std::error_code error;
    Entries entries = cache.entries(error);
    // The folder is made when the first kernel is saved.
    if (error && error != std::errc::no_such_file_or_directory) {
        throw std::system_error(error, "cannot read the cache in " + cache.folder().string());
    }
    return entries;
}

std::string count_and_size(const Entries& entries) {
    std::uintmax_t bytes = 0;
    for (const DiskCache::Entry& entry : entries) bytes += entry.bytes;
    return std::to_string(entries.size()) + (entries.size() == 1 ? " entry, " : " entries, ") + byte_size(bytes);
}

} // namespace

void report_cache(std::ostream& out) {
    const DiskCache cache;
    if (!cache.is_enabled()) {
        out << cache_is_off;
        return;
    }
    const Entries entries = entries_of(cache);
    out << "Cache: " << cache.folder().string() << "\n  " << count_and_size(entries) << " of at most "
        << byte_size(DiskCache::max_bytes) << '\n';
}

void clear_cache(std::ostream& out) {
    const DiskCache cache;
    if (!cache.is_enabled()) {
        out << cache_is_off;
        return;
    }
    const Entries entries = entries_of(cache);
    for (const DiskCache::Entry& entry : entries) std::filesystem::remove(entry.path);
    out << "Removed " << count_and_size(entries) << ", from " << cache.folder().string() << '\n';
}

} // namespace clcoll::info
