// Between the host and the parts. Every process has all of the host's elements.

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "split/chunks/to_host.hpp"
#include "split/operations.hpp"
#include "split/same_data.hpp"

namespace clcoll::detail::split {

NodePtr upload(const graph::EnginePtr& leader, const HostLayout& layout, const void* elements, std::int64_t n) {
    Team& team = *leader->team();
    const Bounds bounds = share_out(team, n);
    require_same_elements(team, layout, elements, n);
    return graph::sharded(leader, layout.types, bounds, on_each(team, [&](std::size_t k) {
                              return detail::upload(
                                  layout, static_cast<const std::byte*>(elements) + array::bytes_of(layout, bounds[k]),
                                  bounds[k + 1] - bounds[k]);
                          }));
}

std::int64_t download(const NodePtr& input, const HostOutput& output) {
    Team& team = *graph::team_of(*input);
    std::int64_t n = 0;
    // One device alone can tell where the output overlaps borrowed input.
    const NodePtr stored =
        streams_to_host(*input) && input->as<graph::Sharded>() == nullptr ? input : detail::store(input);
    const graph::Sharded* sharded = stored->as<graph::Sharded>();
    if (sharded == nullptr) {
        collected("a download", {stored}, [&](auto in) {
            n = detail::download(in[0], output);
            return nullptr;
        });
        return n;
    }
    n = stored->length.bound;
    std::byte* elements = nullptr;
    on_members(team, [&](std::size_t k) {
        if (k == team.home) elements = room_for(output, n);
        array::throw_if_failed(*team.members[k], as_span(exec::fibers_of(sharded->parts[k])));
    });
    stored->engine->count_host_wait();
    const auto place_of = [&](std::size_t k) { return elements + array::bytes_of(output.layout, sharded->bounds[k]); };
    const std::vector<Bytes> all = gather_bytes(team, [&](std::size_t k) {
        array::download(*team.members[k], as_span(exec::fibers_of(sharded->parts[k])), 0,
                        sharded->parts[k]->length.bound, output.layout, place_of(k));
        return team.transport ? Bytes(place_of(k), place_of(k + 1)) : Bytes();
    });
    for (std::size_t k = 0; k < team.size(); ++k) {
        if (!team.members[k])
            array::copy_elements(output.layout, place_of(k), all[k].data(),
                                 sharded->bounds[k + 1] - sharded->bounds[k]);
    }
    return n;
}

void wait_for(const NodePtr& input) {
    const NodePtr stored = input->as<graph::Stored>() != nullptr ? input : store(input);
    Team& team = *graph::team_of(*input);
    const graph::Sharded* sharded = stored->as<graph::Sharded>();
    on_members(team, [&](std::size_t k) {
        if (sharded != nullptr || k == team.home)
            detail::wait_for(sharded != nullptr ? sharded->parts[k] : relabelled(*stored, team.members[k]));
    });
}

} // namespace clcoll::detail::split
