#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {

// Each is defined in its folder.
extern const Skeleton map_skeleton, compact_skeleton, reduce_skeleton, each_skeleton, scan_skeleton,
    merge_sort_skeleton, key_table_skeleton, histogram_skeleton, grid_skeleton, row_fold_skeleton, column_fold_skeleton;

const Skeleton& skeleton_of(ir::Sink sink) {
    switch (sink) {
    case ir::Sink::store: return map_skeleton;
    case ir::Sink::compaction: return compact_skeleton;
    case ir::Sink::reduction: return reduce_skeleton;
    case ir::Sink::each: return each_skeleton;
    case ir::Sink::scan: return scan_skeleton;
    case ir::Sink::merge_sort: return merge_sort_skeleton;
    case ir::Sink::key_table: return key_table_skeleton;
    case ir::Sink::histogram: return histogram_skeleton;
    case ir::Sink::grid: return grid_skeleton;
    case ir::Sink::row_fold: return row_fold_skeleton;
    case ir::Sink::column_fold: break;
    }
    return column_fold_skeleton;
}

} // namespace clcoll::detail::skeletons
