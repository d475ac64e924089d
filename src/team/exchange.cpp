#include "team/exchange.hpp"

#include "algorithms/status.hpp"
#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "plan/build.hpp"

#include <algorithm>
#include <cstring>

namespace clcoll::detail::team {
namespace {

// A message has, for each move and each fiber, a status record and then the values.

void pack(const NodePtr& source, const Move& move, Bytes& message) {
    runtime::Engine& engine = *source->engine;
    engine.count_host_wait();
    for (const array::FiberPtr& fiber : exec::fibers_of(source)) {
        const array::StatusRecord record = array::first_failure(engine, *fiber);
        const HostLayout layout = array::run_layout(fiber->type);
        const std::size_t start = message.size();
        message.resize(start + sizeof record + array::bytes_of(layout, move.n));
        std::memcpy(&message[start], &record, sizeof record);
        if (move.n == 0) continue;
        array::download_unchecked(engine, {&fiber, 1}, move.first, move.n, layout,
                                  message.data() + start + sizeof record);
    }
}

void unpack(runtime::Engine& engine, const std::byte*& next, const Move& move, const array::FiberList& fibers) {
    for (const array::FiberPtr& fiber : fibers) {
        array::StatusRecord record;
        std::memcpy(&record, next, sizeof record);
        if (record.failure != 0) {
            fiber->statuses.push_back(array::make_status(engine));
            engine.upload(fiber->statuses.back()->buffer, 0, sizeof record, &record);
        }
        const HostLayout layout = array::run_layout(fiber->type);
        if (move.n > 0) array::upload_into(engine, {&fiber, 1}, move.offset, move.n, layout, next + sizeof record);
        next += sizeof record + array::bytes_of(layout, move.n);
    }
}

/// `incoming` has the message from each member.
NodePtr assemble(const plan::EnginePtr& engine, std::span<const Type> types, const NodePtr& own,
                 std::span<const Move> moves, std::int64_t length, const std::vector<Bytes>& incoming) {
    const bool is_unchanged =
        moves.size() == 1 && moves[0].from == moves[0].to && moves[0].n == length && own->length.bound == length;
    if (is_unchanged) return own;
    std::int64_t reached = 0;
    for (const Move& move : moves) reached += move.n;
    array::FiberList fibers;
    for (const Type type : types)
        fibers.push_back(reached < length ? array::make_zeros(*engine, type, length)
                                          : array::make_fiber(*engine, type, length, runtime::FirstUse::upload));
    std::vector<const std::byte*> next(incoming.size());
    std::ranges::transform(incoming, next.begin(), [](const Bytes& message) { return message.data(); });
    for (const Move& move : moves) {
        if (move.from != move.to) unpack(*engine, next[move.from], move, fibers);
    }
    // After the uploads, which would wait for these.
    for (const Move& move : moves) {
        for (std::size_t k = 0; move.from == move.to && k < fibers.size(); ++k)
            array::copy_into(*engine, *fibers[k], move.offset, *exec::fibers_of(own)[k], move.n, move.first);
    }
    for (const array::FiberPtr& fiber : fibers) algorithms::shorten(*engine, fiber->statuses);
    return plan::stored(engine, {std::move(fibers)}, {length, nullptr});
}

} // namespace

Locals exchange(Team& team, std::span<const Type> types, const Locals& sources, std::span<const Move> moves,
                std::span<const std::int64_t> lengths) {
    // By receiver, and then by sender.
    std::vector<std::vector<Bytes>> mail(team.size(), std::vector<Bytes>(team.size()));
    if (std::ranges::any_of(moves, [](const Move& move) { return move.from != move.to; })) {
        on_members(team, [&](std::size_t member) {
            for (const Move& move : moves) {
                if (move.from == member && move.to != member) pack(sources[member], move, mail[move.to][member]);
            }
        });
        if (team.transport) {
            std::vector<Bytes> outgoing(team.size());
            for (std::size_t to = 0; to < team.size(); ++to) outgoing[to] = std::move(mail[to][team.home]);
            mail[team.home] = team.transport->all_to_all(std::move(outgoing));
        }
    }
    Locals results(team.size());
    on_members(team, [&](std::size_t member) {
        if (lengths[member] == unwanted) return;
        std::vector<Move> own;
        std::ranges::copy_if(moves, std::back_inserter(own), [member](const Move& move) { return move.to == member; });
        results[member] = assemble(team.members[member], types, sources[member], own, lengths[member], mail[member]);
    });
    return results;
}

void add_moves(std::vector<Move>& moves, const Bounds& bounds, std::int64_t first, std::int64_t n, std::size_t to,
               std::int64_t offset) {
    for (std::size_t from = 0; from + 1 < bounds.size(); ++from) {
        const std::int64_t begin = std::max(first, bounds[from]);
        const std::int64_t end = std::min(first + n, bounds[from + 1]);
        if (begin < end) moves.push_back({from, to, begin - bounds[from], offset + begin - first, end - begin});
    }
}

} // namespace clcoll::detail::team
