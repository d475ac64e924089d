#pragma once
// One context over the ranks of an MPI job. Link `clcoll::mpi`.

#include <clcoll/array.hpp>
#include <clcoll/context.hpp>

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <ranges>
#include <vector>

namespace clcoll {

namespace detail {

// If the function that either is given throws on any rank, all throw.
NodePtr join_own_parts(const std::function<NodePtr()>& upload_own);
/// Gives `use` this rank's part, as an array of one device, and its first position.
void with_own_part(const NodePtr& input, const std::function<void(const NodePtr&, std::int64_t)>& use);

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
    const auto upload_own = [&range] {
        const detail::HostElements<T> elements(range);
        return detail::upload(detail::host_layout<T>(), elements.data(), elements.size());
    };
    return {detail::FromNode{}, detail::join_own_parts(upload_own)};
}

/// The elements that this rank holds. Throws on every rank if any part has failed.
template <detail::Collection C>
std::vector<detail::Plain<C>> local(const C& collection) {
    std::vector<detail::Plain<C>> own;
    detail::with_own_part(clcoll_node(collection), [&own](const detail::NodePtr& part, std::int64_t /*first*/) {
        own = CLArray<detail::Plain<C>>(detail::FromNode{}, part).to_vector();
    });
    return own;
}

/// The position of the first of them.
template <Element T, int Rank>
std::int64_t local_offset(const CLArray<T, Rank>& array) {
    std::int64_t offset = 0;
    detail::with_own_part(clcoll_node(array),
                          [&offset](const detail::NodePtr& /*part*/, std::int64_t first) { offset = first; });
    return offset;
}

} // namespace mpi
} // namespace clcoll
