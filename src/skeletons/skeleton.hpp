#pragma once
// A skeleton is a handwritten kernel for one kind of pass, into which a stage's functions are put. Each has a folder
// with its text, its tuning and its launches, and one row in the table of skeleton.cpp.

#include "skeletons/sizer.hpp"

#include <string>

namespace clcoll::detail::skeletons {

struct Skeleton {
    /// For the timeline and `explain`.
    const char* name;
    bool (*takes)(const ir::Kernel&);
    codegen::Config (*for_gpu)(const Sizer&);
    codegen::Config (*for_cpu)(const Sizer&);
    /// What follows the stage's functions.
    std::string (*text)(const ir::Kernel&, const codegen::Config&);
    Groups groups = Groups::one_for_each_tile;
    /// About how often it goes over each element.
    std::int64_t passes = 1;
    /// Whether a CPU's kernel does nothing if all its arguments are zero, so that it can be compiled by launching it.
    bool can_idle = true;
};

template <class Output>
bool has_output(const ir::Kernel& kernel) {
    return kernel.has<Output>();
}

const Skeleton& skeleton_of(const ir::Kernel& kernel);

} // namespace clcoll::detail::skeletons
