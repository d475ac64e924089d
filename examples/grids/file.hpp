#pragma once
// Whole files, with the system's reason when that fails.

#include <array>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

namespace file {

inline std::string read(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (in.read(block.data(), block.size()).gcount() > 0) bytes.append(block.data(), in.gcount());
    if (!in.eof()) throw std::system_error(errno, std::generic_category(), "cannot read '" + path + "'");
    return bytes;
}

inline void write(const std::string& path, const std::string& bytes) {
    std::ofstream out(path, std::ios::binary);
    if (!(out << bytes << std::flush))
        throw std::system_error(errno, std::generic_category(), "cannot write '" + path + "'");
}

} // namespace file
