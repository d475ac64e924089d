#include "split/same_data.hpp"

#include "array/host_memory.hpp"

#include <fmt/core.h>

#include <boost/container_hash/hash.hpp>

#include <algorithm>

namespace clcoll::detail::split {
namespace {

constexpr std::int64_t most_compared_elements = 64;

/// Of the fields alone, since padding may differ.
std::int64_t hash_of_sample(const HostLayout& layout, const std::byte* elements, std::int64_t n) {
    const std::int64_t count = std::min(n, most_compared_elements);
    auto hash = static_cast<std::size_t>(n);
    for (std::int64_t k = 0; k < count; ++k) {
        const std::byte* const element =
            elements + array::bytes_of(layout, k * (n - 1) / std::max<std::int64_t>(count - 1, 1));
        for (std::size_t fiber = 0; fiber < layout.types.size(); ++fiber) {
            const std::byte* const field = element + layout.offsets[fiber];
            boost::hash_range(hash, field, field + ir::byte_size(layout.types[fiber]));
        }
    }
    return static_cast<std::int64_t>(hash);
}

} // namespace

void require_same_elements(Team& team, const HostLayout& layout, const void* elements, std::int64_t n) {
    if (!team.transport) return;
    const auto all = gather_lists(team, [&](std::size_t /*member*/) {
        return std::vector{hash_of_sample(layout, static_cast<const std::byte*>(elements), n)};
    });
    const auto other = std::ranges::find_if(all, [&](const auto& one) { return one != all[0]; });
    if (other == all.end()) return;
    throw RanksDiffer(fmt::format("every rank must pass the same elements, but those of rank {} differ from those of "
                                  "rank 0; to join the elements that each rank has, use mpi::from_local",
                                  other - all.begin()));
}

} // namespace clcoll::detail::split
