#pragma once
// Folds the values of each key in a table near the work-items.

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

struct KeyTables {
    /// Each group's table in turn, which is undefined if they overflowed. The first fiber says which slots are used.
    array::FiberList slots;
    /// One `int`.
    array::FiberPtr overflowed;
};

/// Whether the device has room for tables of such elements.
bool fits_key_tables(const runtime::Engine& engine, std::int64_t element_bytes);
KeyTables fold_in_key_tables(runtime::Engine& engine, const Job& job);

} // namespace clcoll::detail::skeletons
