#include "files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

namespace clcoll::explore {

std::string read_file(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file || fs::is_directory(path))
        throw std::system_error(file ? EISDIR : errno, std::generic_category(), "cannot read " + path.string());
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

void replace_file(const fs::path& path, std::string_view bytes) {
    // Through a link, the file is replaced and the link stays. A rename would also replace a device.
    const fs::path target = fs::weakly_canonical(path);
    if (fs::exists(target) && !fs::is_regular_file(target))
        throw std::runtime_error("cannot write " + path.string() + ": it is not a regular file");
    const fs::path draft = target.string() + "." + std::to_string(getpid()) + ".part";
    std::ofstream file(draft, std::ios::binary);
    file << bytes;
    file.close();
    if (file && std::rename(draft.c_str(), target.c_str()) == 0) return;
    const int cause = errno;
    std::remove(draft.c_str());
    throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code missing;
    return fs::equivalent(a, b, missing);
}

std::int64_t stamp_of(const fs::path& path) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(path, missing);
    return missing ? 0 : time.time_since_epoch().count();
}

void ScriptFiles::note_input(const fs::path& path) {
    // Following its own output would run the script for ever.
    if (std::ranges::any_of(outputs_, [&](const fs::path& output) { return is_same_file(output, path); })) return;
    if (inputs_.insert(path).second)
        write_record(settings_, "input", {{"path", path.string()}, {"stamp", stamp_of(path)}});
}

std::string ScriptFiles::read(const fs::path& path) {
    note_input(path);
    return read_file(path);
}

void ScriptFiles::write(const fs::path& path, std::string_view bytes) {
    if (std::ranges::any_of(inputs_, [&](const fs::path& input) { return is_same_file(input, path); }))
        throw std::runtime_error("will not overwrite " + path.string() + ", which the script reads");
    replace_file(path, bytes);
    outputs_.insert(path);
}

} // namespace clcoll::explore
