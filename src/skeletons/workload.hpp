#pragma once
// What a stage moves and does for each element, which is what its sizes are chosen by.

#include "ir/kernel.hpp"

#include <cstdint>

namespace clcoll::detail::skeletons {

/// The bytes of one element that a stage reads in order, and that it computes.
struct Workload {
    std::int64_t read = 0;
    std::int64_t computed = 0;
    std::int64_t widest_access = 1;
    bool depends_on_position = false;
    bool has_loops = false;
    bool has_gathers = false;
    bool has_handwritten_code = false;
    bool has_doubles = false;
    /// The most values that it gives, or that one of its loops carries.
    std::size_t kept_values = 0;
    /// Weighed by the code each becomes.
    std::int64_t operations = 0;
    /// Those of a grid stage that are left where no stencil reaches an edge.
    std::int64_t inside_operations = 0;
};

Workload measure(const ir::Kernel& kernel);

/// The size of a struct that holds these nodes of the kernel.
std::int64_t struct_bytes(const ir::Kernel& kernel, const ir::IdList& fields);
inline std::int64_t value_bytes(const ir::Kernel& kernel) { return struct_bytes(kernel, kernel.values()); }

} // namespace clcoll::detail::skeletons
