#pragma once
// The drop-ins for the algorithms of std. Each takes what its namesake does, with an execution policy or without, or a
// range for each pair of iterators and for the output. It returns when it is done.
// They are variadic so that std's are more specialised, and win in a call that is not qualified.

#include <clcoll/detail/drop_in/neighbours.hpp>
#include <clcoll/detail/drop_in/scans.hpp>
#include <clcoll/detail/drop_in/selections.hpp>
#include <clcoll/detail/drop_in/sorts.hpp>

#include <utility>

#define CLCOLL_DETAIL_DROP_IN(name, Algorithm) CLCOLL_DETAIL_DROP_IN_BY(run, Arguments, name, Algorithm)
#define CLCOLL_DETAIL_DROP_IN_BY(run, Arguments, name, Algorithm)                                                      \
    template <class... A>                                                                                              \
        requires detail::drop_in::Arguments<A...>                                                                      \
    auto name(A&&... arguments) {                                                                                      \
        return detail::drop_in::run(detail::drop_in::Algorithm{}, std::forward<A>(arguments)...);                      \
    }

namespace clcoll {

CLCOLL_DETAIL_DROP_IN(transform, Transform)
CLCOLL_DETAIL_DROP_IN(for_each, ForEach)
CLCOLL_DETAIL_DROP_IN(replace_if, ReplaceIf)

CLCOLL_DETAIL_DROP_IN(reduce, Reduce)
CLCOLL_DETAIL_DROP_IN(transform_reduce, TransformReduce)
CLCOLL_DETAIL_DROP_IN(accumulate, Accumulate)
CLCOLL_DETAIL_DROP_IN(inner_product, InnerProduct)

CLCOLL_DETAIL_DROP_IN(inclusive_scan, InclusiveScan)
CLCOLL_DETAIL_DROP_IN(exclusive_scan, ExclusiveScan)
CLCOLL_DETAIL_DROP_IN(partial_sum, PartialSum)
CLCOLL_DETAIL_DROP_IN(transform_inclusive_scan, TransformInclusiveScan)
CLCOLL_DETAIL_DROP_IN(transform_exclusive_scan, TransformExclusiveScan)

CLCOLL_DETAIL_DROP_IN(count, Count)
CLCOLL_DETAIL_DROP_IN(count_if, CountIf)
CLCOLL_DETAIL_DROP_IN(find_if, FindIf)
CLCOLL_DETAIL_DROP_IN(any_of, AnyOf)
CLCOLL_DETAIL_DROP_IN(all_of, AllOf)
CLCOLL_DETAIL_DROP_IN(none_of, NoneOf)
CLCOLL_DETAIL_DROP_IN(min_element, MinElement)
CLCOLL_DETAIL_DROP_IN(max_element, MaxElement)
CLCOLL_DETAIL_DROP_IN(minmax_element, MinmaxElement)

CLCOLL_DETAIL_DROP_IN(copy_if, CopyIf)
CLCOLL_DETAIL_DROP_IN(remove_if, RemoveIf)
CLCOLL_DETAIL_DROP_IN(stable_partition, StablePartition)
CLCOLL_DETAIL_DROP_IN(unique, Unique)

CLCOLL_DETAIL_DROP_IN(sort, Sort)
CLCOLL_DETAIL_DROP_IN(stable_sort, Sort)
CLCOLL_DETAIL_DROP_IN(is_sorted, IsSorted)
CLCOLL_DETAIL_DROP_IN_BY(run_with_middle, Arguments, nth_element, NthElement)
CLCOLL_DETAIL_DROP_IN_BY(run_with_middle, Arguments, rotate, Rotate)

CLCOLL_DETAIL_DROP_IN_BY(run, HostArguments, merge, Merge<detail::Merging::merge>)
CLCOLL_DETAIL_DROP_IN_BY(run, HostArguments, set_union, Merge<detail::Merging::set_union>)
CLCOLL_DETAIL_DROP_IN_BY(run, HostArguments, set_intersection, Merge<detail::Merging::set_intersection>)
CLCOLL_DETAIL_DROP_IN_BY(run, HostArguments, set_difference, Merge<detail::Merging::set_difference>)
CLCOLL_DETAIL_DROP_IN_BY(run, HostArguments, set_symmetric_difference, Merge<detail::Merging::set_symmetric_difference>)
CLCOLL_DETAIL_DROP_IN_BY(run, HostArguments, includes, Includes)
CLCOLL_DETAIL_DROP_IN(mismatch, Mismatch)
CLCOLL_DETAIL_DROP_IN(adjacent_difference, AdjacentDifference)

} // namespace clcoll

#undef CLCOLL_DETAIL_DROP_IN
#undef CLCOLL_DETAIL_DROP_IN_BY
