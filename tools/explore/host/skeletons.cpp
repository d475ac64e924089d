#include "skeletons.hpp"

#include "kernels/kernels.hpp"

#include <initializer_list>
#include <utility>

namespace clcoll::explore {

std::string skeleton_in(std::string_view source) {
    const std::initializer_list<std::pair<const char*, std::string_view>> files{
#include "explore/kernel_files.inc"
    };
    for (const auto& [name, text] : files) {
        if (text.find(" void run(") != std::string_view::npos && source.find(text) != std::string_view::npos)
            return name;
    }
    return "";
}

} // namespace clcoll::explore
