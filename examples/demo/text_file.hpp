#pragma once

#include <clcoll/clcoll.hpp>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>

namespace demo {

[[noreturn]] inline void throw_unreadable(const std::filesystem::path& path, const std::string& reason) {
    throw std::runtime_error("cannot read " + path.string() + ": " + reason +
                             ". Name a text file, or none to count the README.");
}

/// One space, then the file's bytes. The space gives the first byte a predecessor, like all the others.
inline clcoll::CLArray<unsigned char> load_after_a_space(const std::filesystem::path& path) {
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(path, error);
    if (error == std::errc::not_supported) throw_unreadable(path, "Not a regular file");
    if (error) throw_unreadable(path, error.message());

    std::ifstream file(path, std::ios::binary);
    if (!file) throw_unreadable(path, std::generic_category().message(errno));

    const std::unique_ptr<unsigned char[]> bytes = std::make_unique_for_overwrite<unsigned char[]>(size + 1);
    bytes[0] = ' ';
    file.read(reinterpret_cast<char*>(bytes.get() + 1), static_cast<std::streamsize>(size));
    if (!file || file.peek() != std::ifstream::traits_type::eof()) throw_unreadable(path, "Its size is not fixed");
    return std::span(bytes.get(), size + 1);
}

} // namespace demo
