#pragma once
// Functions in handwritten OpenCL C.

#include "ir/node.hpp"

#include <string>
#include <vector>

namespace clcoll::detail::ir {

/// Equal ones are one object that is never freed, so its address can stand for its text in a kernel's key.
struct External {
    std::string body;
    Type result;
    std::vector<Type> params;

    friend auto operator<=>(const External&, const External&) = default;
};

const External& external_of(const Node& node);

} // namespace clcoll::detail::ir
