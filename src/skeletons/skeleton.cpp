#include "skeletons/skeleton.hpp"

#include <algorithm>
#include <array>

namespace clcoll::detail::skeletons {

// Each is defined in its folder.
extern const Skeleton map_skeleton, compact_skeleton, reduce_skeleton, each_skeleton, scan_skeleton,
    merge_sort_skeleton, key_table_skeleton, histogram_skeleton, grid_skeleton, row_fold_skeleton, column_fold_skeleton,
    lines_skeleton, line_sort_skeleton, table_skeleton;

const Skeleton& skeleton_of(const ir::Kernel& kernel) {
    // The first that takes the kernel runs it.
    static constexpr std::array table{
        &grid_skeleton,     &map_skeleton,         &reduce_skeleton,     &compact_skeleton,   &scan_skeleton,
        &each_skeleton,     &line_sort_skeleton,   &merge_sort_skeleton, &key_table_skeleton, &histogram_skeleton,
        &row_fold_skeleton, &column_fold_skeleton, &lines_skeleton,      &table_skeleton};
    return **std::ranges::find_if(table, [&](const Skeleton* skeleton) { return skeleton->takes(kernel); });
}

} // namespace clcoll::detail::skeletons
