#include "runtime/programs/scoped_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace clcoll::detail::runtime {
namespace {

constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string_view name_from(std::string_view line, std::size_t start) {
    return line.substr(start, line.find_first_not_of(name_characters, start) - start);
}

std::string_view name_before(std::string_view line, std::size_t end) {
    return name_from(line, line.find_last_not_of(name_characters, end - 1) + 1);
}

/// Empty if the line declares nothing.
std::string_view declared_name(std::string_view line) {
    const auto starts_with_any = [line](std::initializer_list<std::string_view> openings) {
        return std::ranges::any_of(openings, [line](std::string_view opening) { return line.starts_with(opening); });
    };
    if (line.starts_with("DEFINE_")) return name_from(line, line.find('(') + 1);
    if (line.starts_with("constant ")) return name_before(line, line.find('['));
    if (starts_with_any({"} ", "typedef "}) && line.ends_with(';')) return name_before(line, line.size() - 1);
    if (!starts_with_any({"INLINE ", "OUTLINED ", "static ", "KERNEL ", "kernel "})) return {};
    return name_before(line, line.find('('));
}

} // namespace

std::string scoped_text(std::string_view text, std::string_view suffix) {
    constexpr std::string_view definition = "#define ";
    std::set<std::string_view> names;
    std::set<std::string_view> macros;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (line.starts_with(definition)) macros.insert(name_from(line, definition.size()));
        if (const std::string_view name = declared_name(line); !name.empty()) names.insert(name);
    }
    std::string scoped;
    for (const std::string_view name : names) scoped += fmt::format("#define {0} {0}_{1}\n", name, suffix);
    scoped += text;
    macros.merge(names);
    for (const std::string_view name : macros) scoped += fmt::format("#undef {}\n", name);
    return scoped;
}

} // namespace clcoll::detail::runtime
