#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace clcoll::detail {

inline std::string concatenated(std::initializer_list<std::string_view> texts) {
    return fmt::to_string(fmt::join(texts, ""));
}

} // namespace clcoll::detail
