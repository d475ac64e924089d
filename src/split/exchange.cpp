#include "split/exchange.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "skeletons/status.hpp"

#include <algorithm>
#include <cstring>

namespace clcoll::detail::split {
namespace {

// A message has, for each fiber and each move, a status record and then the values.

/// Up to this many elements, one transfer with gaps is quicker than several.
constexpr std::int64_t longest_joined_upload = 512;

void pack(runtime::Engine& engine, const array::FiberPtr& fiber, const Move& move, Bytes& message) {
    const array::StatusRecord record = array::first_failure(engine, *fiber);
    const HostLayout layout = array::run_layout(fiber->type);
    const std::size_t start = message.size();
    message.resize(start + sizeof record + array::bytes_of(layout, move.n));
    std::memcpy(&message[start], &record, sizeof record);
    if (move.n > 0)
        array::download_unchecked(engine, {&fiber, 1}, move.first, move.n, layout,
                                  message.data() + start + sizeof record);
}

/// Adds a fiber to one member's message to each other. What several in a row need is read once.
void pack_all(runtime::Engine& engine, const array::FiberPtr& fiber, std::size_t member, std::span<const Move> moves,
              std::vector<std::vector<Bytes>>& mail) {
    const Move* last = nullptr;
    std::size_t last_start = 0;
    for (const Move& move : moves) {
        if (move.from != member || move.to == member) continue;
        Bytes& message = mail[move.to][member];
        const std::size_t start = message.size();
        if (last != nullptr && last->to != move.to && last->first == move.first && last->n == move.n) {
            const std::span<const std::byte> packed = std::span(mail[last->to][member]).subspan(last_start);
            message.insert(message.end(), packed.begin(), packed.end());
        } else {
            pack(engine, fiber, move, message);
        }
        last = &move;
        last_start = start;
    }
}

/// Takes the next fiber's part of each move from another member. It may write zeros between them.
void unpack(runtime::Engine& engine, std::span<const std::byte*> next, std::span<const Move> moves,
            const array::FiberPtr& fiber) {
    const HostLayout layout = array::run_layout(fiber->type);
    std::int64_t begin = fiber->capacity;
    std::int64_t end = 0;
    for (const Move& move : moves) {
        if (move.from == move.to || move.n == 0) continue;
        begin = std::min(begin, move.offset);
        end = std::max(end, move.offset + move.n);
    }
    Bytes joined(begin < end && end - begin <= longest_joined_upload ? array::bytes_of(layout, end - begin) : 0);
    for (const Move& move : moves) {
        if (move.from == move.to) continue;
        array::StatusRecord record;
        std::memcpy(&record, next[move.from], sizeof record);
        if (record.failure != 0) {
            fiber->statuses().push_back(array::make_status(engine));
            record.tag = static_cast<std::int32_t>(fiber->statuses().back()->tag);
            engine.upload(fiber->statuses().back()->buffer, 0, sizeof record, &record);
        }
        const std::byte* const values = next[move.from] + sizeof record;
        next[move.from] = values + array::bytes_of(layout, move.n);
        if (move.n == 0) continue;
        if (joined.empty()) {
            array::upload_into(engine, {&fiber, 1}, move.offset, move.n, layout, values);
        } else {
            std::copy(values, next[move.from], &joined[array::bytes_of(layout, move.offset - begin)]);
        }
    }
    if (!joined.empty()) array::upload_into(engine, {&fiber, 1}, begin, end - begin, layout, joined.data());
}

/// `incoming` has the message from each member.
NodePtr assemble(const graph::EnginePtr& engine, std::span<const Type> types, const NodePtr& own,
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
    for (const array::FiberPtr& fiber : fibers) unpack(*engine, next, moves, fiber);
    // After the uploads, which would wait for these, and might overwrite them.
    for (const Move& move : moves) {
        for (std::size_t k = 0; move.from == move.to && k < fibers.size(); ++k)
            array::copy_into(*engine, *fibers[k], move.offset, *exec::fibers_of(own)[k], move.n, move.first);
    }
    for (const array::FiberPtr& fiber : fibers) skeletons::shorten(*engine, fiber->statuses());
    return graph::stored(engine, {std::move(fibers)}, {length, nullptr});
}

} // namespace

Locals exchange(Team& team, std::span<const Type> types, const Locals& sources, std::span<const Move> moves,
                std::span<const std::int64_t> lengths) {
    // By receiver, and then by sender.
    std::vector<std::vector<Bytes>> mail(team.size(), std::vector<Bytes>(team.size()));
    if (std::ranges::any_of(moves, [](const Move& move) { return move.from != move.to; })) {
        on_members(team, [&](std::size_t member) {
            const auto is_sent = [member](const Move& move) { return move.from == member && move.to != member; };
            if (std::ranges::none_of(moves, is_sent)) return;
            runtime::Engine& engine = *team.members[member];
            engine.count_host_wait();
            for (const array::FiberPtr& fiber : exec::fibers_of(sources[member]))
                pack_all(engine, fiber, member, moves, mail);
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

} // namespace clcoll::detail::split
