#pragma once
// OpenCL C with `@watch` annotations, and the plain OpenCL C that each device gets. Every line keeps its number.

#include "journal.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clcoll::explore {

struct Annotation {
    std::string expression;
    WatchMode mode = WatchMode::once;
    std::size_t line = 0;
};

struct AnnotatedSource {
    /// Throws if an annotation is malformed, naming `file` and the line.
    AnnotatedSource(std::string file, std::string_view bytes);

    /// The simulator's build log in the user's terms: their file, and their lines as they wrote them.
    std::string explain(const std::string& log) const;

    std::string file;
    /// As written, but for its line ends.
    std::string text;
    /// Each annotation is a call of an empty function, whose arguments the plugin reads.
    std::string for_simulator;
    /// Each annotation is an empty statement.
    std::string for_device;
    /// A call names its annotation by its position here.
    std::vector<Annotation> annotations;
};

/// Line `number`, counted from 1, indented as a quotation under a message; empty if there is none.
std::string quoted_line(std::string_view text, std::size_t number);

} // namespace clcoll::explore
