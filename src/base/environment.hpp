#pragma once

#include <cstdlib>
#include <string_view>

namespace clcoll::detail {

/// Whether an environment variable is set, to anything but nothing or 0.
inline bool is_switched_on(const char* variable) {
    const char* const value = std::getenv(variable);
    return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

} // namespace clcoll::detail
