#pragma once
// One context over the ranks of an MPI job. Link `clcoll::mpi`.

#include <clcoll/array.hpp>
#include <clcoll/context.hpp>

#include <mpi.h>

#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

namespace clcoll {

namespace detail {

NodePtr upload_own_part(const HostLayout& layout, const void* elements, std::int64_t n);
/// This rank's part, as an array of one device, and its first position.
std::pair<NodePtr, std::int64_t> own_part(const NodePtr& input);

} // namespace detail

// Every rank must make each of these calls, and every call on a collection of the context, in the same order.
namespace mpi {

/// Each rank takes one of its machine's best devices, in turn. `weights` has one number for each rank.
Context context(MPI_Comm ranks, const ContextOptions& options = {});
Context context(MPI_Comm ranks, const Device& device, const ContextOptions& options = {});

/// An array of all ranks' elements, in the order of the ranks and in the current context. Each keeps its own.
template <std::ranges::input_range R>
    requires Element<std::ranges::range_value_t<R>>
CLArray<std::ranges::range_value_t<R>> from_local(R&& range) {
    using T = std::ranges::range_value_t<R>;
    const detail::HostElements<T> elements(range);
    return {detail::FromNode{}, detail::upload_own_part(detail::host_layout<T>(), elements.data(), elements.size())};
}

/// The elements that this rank holds. Throws on every rank if any part has failed.
template <detail::Collection C>
std::vector<detail::Plain<C>> local(const C& collection) {
    return CLArray<detail::Plain<C>>(detail::FromNode{}, detail::own_part(clcoll_node(collection)).first).to_vector();
}

/// The position of the first of them.
template <Element T, int Rank>
std::int64_t local_offset(const CLArray<T, Rank>& array) {
    return detail::own_part(clcoll_node(array)).second;
}

} // namespace mpi
} // namespace clcoll
