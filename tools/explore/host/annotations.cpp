#include "annotations.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace clcoll::explore {
namespace {

// plugin/code.cpp knows these functions by name.
constexpr std::string_view watch_functions = R"(#line 1 "<annotations>"
#define __CLCOLL_ONE(PARAMETER) static __attribute__((overloadable)) void __clcoll_watch(int i, int m, PARAMETER) {}
#define __CLCOLL_TYPE(T) \
    __CLCOLL_ONE(T v) __CLCOLL_ONE(const volatile __local T* v) __CLCOLL_ONE(const volatile __local T (*v)[])
#define __CLCOLL_ALL(T) \
    __CLCOLL_TYPE(T) __CLCOLL_TYPE(T##2) __CLCOLL_TYPE(T##3) __CLCOLL_TYPE(T##4) __CLCOLL_TYPE(T##8) __CLCOLL_TYPE(T##16)
__CLCOLL_ALL(char) __CLCOLL_ALL(uchar) __CLCOLL_ALL(short) __CLCOLL_ALL(ushort) __CLCOLL_ALL(int) __CLCOLL_ALL(uint)
__CLCOLL_ALL(long) __CLCOLL_ALL(ulong) __CLCOLL_ALL(float) __CLCOLL_ALL(double)
static int __clcoll_mute(int id) { return id; }
#line 1 "input.cl"
)";

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Removes `prefix`, and the blanks before it, if it is there.
bool take(std::string_view& text, std::string_view prefix) {
    const std::string_view rest = text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
    if (rest.starts_with(prefix)) text = rest.substr(prefix.size());
    return rest.starts_with(prefix);
}

std::string with_plain_line_ends(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    std::string text;
    for (std::size_t k = 0; k < bytes.size(); ++k) {
        if (!bytes.substr(k).starts_with("\r\n")) text += bytes[k] == '\r' ? '\n' : bytes[k];
    }
    return text;
}

/// The length of the comment or literal that `text` starts with, or else 1.
std::size_t token_length(std::string_view text) {
    if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
    const bool is_comment = text.starts_with("//");
    if (!is_comment && text[0] != '"' && text[0] != '\'') return 1;
    std::size_t end = 1;
    while (end < text.size() && text[end] != '\n' && (is_comment || text[end] != text[0]))
        end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

/// Reads the annotation that `rest` starts with, up to its semicolon. Throws the mistake without its place.
Annotation take_annotation(std::string_view& rest) {
    Annotation annotation;
    if (!take(rest, "@watch") || (!rest.empty() && (std::isalnum(static_cast<unsigned char>(rest[0])) != 0)))
        throw std::invalid_argument("unknown annotation; there are @watch, @watch[start] and @watch[end]");
    if (take(rest, "[")) {
        annotation.mode = take(rest, "start") ? WatchMode::start : take(rest, "end") ? WatchMode::end : WatchMode::once;
        if (annotation.mode == WatchMode::once || !take(rest, "]"))
            throw std::invalid_argument("expected [start] or [end] after @watch");
    }
    std::string expression;
    while (!rest.starts_with(';')) {
        const std::string_view token = rest.empty() ? "\n" : rest.substr(0, token_length(rest));
        if (token.find('\n') != std::string_view::npos)
            throw std::invalid_argument("expected ';' on the same line as @watch");
        expression += token.starts_with("/*") ? " " : token;
        rest.remove_prefix(token.size());
    }
    annotation.expression = trimmed(expression);
    if (annotation.expression.empty()) throw std::invalid_argument("expected a name or an expression after @watch");
    return annotation;
}

/// The first `@watch[start]` that its array's next start, or the file's end, follows with no `@watch[end]` between.
const Annotation* first_unended(const std::vector<Annotation>& annotations) {
    for (auto start = annotations.begin(); start != annotations.end(); ++start) {
        if (start->mode != WatchMode::start) continue;
        const auto next = std::find_if(start + 1, annotations.end(), [&](const Annotation& later) {
            return later.mode != WatchMode::once && later.expression == start->expression;
        });
        if (next == annotations.end() || next->mode != WatchMode::end) return &*start;
    }
    return nullptr;
}

} // namespace

std::string quoted_line(std::string_view text, std::size_t number) {
    for (std::size_t line = 1; line < number && !text.empty(); ++line)
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    const std::string_view code = trimmed(text.substr(0, text.find_first_of("\r\n")));
    return number == 0 || code.empty() ? "" : "\n    " + std::string(code);
}

AnnotatedSource::AnnotatedSource(std::string name, std::string_view bytes)
    : file(std::move(name)), text(with_plain_line_ends(bytes)), for_simulator(watch_functions) {
    if (text.find('\0') != std::string::npos)
        throw std::runtime_error(file + " holds zero bytes, as UTF-16 does; save it as UTF-8");
    const auto error_at = [&](std::size_t number, const std::string& mistake) {
        return std::runtime_error(file + ":" + std::to_string(number) + ": error: " + mistake +
                                  quoted_line(text, number));
    };
    std::size_t line = 1;
    for (std::string_view rest = text; !rest.empty();) {
        if (rest[0] != '@') {
            const std::string_view token = rest.substr(0, token_length(rest));
            for_simulator += token;
            for_device += token;
            line += static_cast<std::size_t>(std::ranges::count(token, '\n'));
            rest.remove_prefix(token.size());
            continue;
        }
        try {
            Annotation annotation = take_annotation(rest);
            const auto starts_it = [&](const Annotation& a) {
                return a.mode == WatchMode::start && a.expression == annotation.expression;
            };
            if (annotation.mode == WatchMode::end && std::ranges::none_of(annotations, starts_it))
                throw std::invalid_argument("no @watch[start] of '" + annotation.expression + "' comes before this");
            annotation.line = line;
            for_simulator += "__clcoll_watch(__clcoll_mute(" + std::to_string(annotations.size()) + "), " +
                             std::to_string(static_cast<int>(annotation.mode)) + ", " + annotation.expression + ")";
            annotations.push_back(std::move(annotation));
        } catch (const std::invalid_argument& mistake) {
            throw error_at(line, mistake.what());
        }
    }
    if (const Annotation* start = first_unended(annotations))
        throw error_at(start->line, "no @watch[end] of '" + start->expression + "' closes this");
}

std::string AnnotatedSource::explain(const std::string& log) const {
    std::string errors;
    std::istringstream entries(log);
    for (std::string entry; std::getline(entries, entry);) {
        const std::size_t error_at = std::min(entry.find(": error: "), entry.find(": fatal error: "));
        if (error_at == std::string::npos) continue;
        errors += errors.empty() ? "" : "\n";
        std::string_view place = entry;
        if (!take(place, simulated_file) || !take(place, ":")) {
            errors += entry;
            continue;
        }
        // Without the column, which an annotation on the line would shift.
        std::size_t line = 0;
        std::from_chars(place.begin(), place.end(), line);
        // The log, unlike the debug information, ignores `#line`.
        line -= std::min(line, static_cast<std::size_t>(std::ranges::count(watch_functions, '\n')));
        std::string message = entry.substr(error_at);
        if (message.find("__clcoll_watch") != std::string::npos) {
            message = ": error: @watch takes one number, one vector, or an array of them in local memory; of anything "
                      "else, watch an element or a field";
        }
        errors += file + ":" + std::to_string(line) + message + quoted_line(text, line);
    }
    return errors.empty() ? log : errors;
}

} // namespace clcoll::explore
