#include "split/exchange.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "runtime/replay/recorder.hpp"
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
        if (record.failure != 0) array::add_failure(engine, *fiber, record);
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

std::vector<Move> moves_to(std::size_t member, std::span<const Move> moves) {
    std::vector<Move> own;
    std::ranges::copy_if(moves, std::back_inserter(own), [member](const Move& move) { return move.to == member; });
    return own;
}

bool crosses(const Move& move) { return move.from != move.to; }

/// The part of an exchange that passes through the host.
struct Shipment {
    /// Calls `prepare` on each member before it sends, and `finish` after it has received.
    void carry(const std::function<void(std::size_t)>& prepare, const std::function<void()>& when_prepared,
               const std::function<void(std::size_t)>& finish) const {
        // By receiver, and then by sender.
        std::vector<std::vector<Bytes>> mail(team->size(), std::vector<Bytes>(team->size()));
        on_members(*team, [&](std::size_t member) {
            prepare(member);
            const runtime::Recorder::Pause noted_as_one_command;
            if (!sent[member].empty()) team->members[member]->count_host_wait();
            for (const array::FiberPtr& fiber : sent[member])
                pack_all(*team->members[member], fiber, member, moves, mail);
        });
        when_prepared();
        if (team->transport) {
            std::vector<Bytes> outgoing(team->size());
            for (std::size_t to = 0; to < team->size(); ++to) outgoing[to] = std::move(mail[to][team->home]);
            mail[team->home] = team->transport->all_to_all(std::move(outgoing));
        }
        on_members(*team, [&](std::size_t member) {
            receive(member, mail[member]);
            finish(member);
        });
    }

    /// `incoming` has the message from each member.
    void receive(std::size_t member, const std::vector<Bytes>& incoming) const {
        const runtime::Recorder::Pause noted_as_one_command;
        std::vector<const std::byte*> next(incoming.size());
        std::ranges::transform(incoming, next.begin(), [](const Bytes& message) { return message.data(); });
        const std::vector<Move> own = moves_to(member, moves);
        for (const array::FiberPtr& fiber : received[member]) unpack(*team->members[member], next, own, fiber);
    }

    /// Each fiber, and whether it is written.
    void for_each_fiber(const std::function<void(array::FiberPtr&, bool)>& visit) {
        for (std::size_t member = 0; member < team->size(); ++member) {
            for (array::FiberPtr& fiber : sent[member]) visit(fiber, false);
            for (array::FiberPtr& fiber : received[member]) visit(fiber, true);
        }
    }

    Team* team;
    std::vector<Move> moves;
    std::vector<array::FiberList> sent{team->size()};
    std::vector<array::FiberList> received{team->size()};
};

/// A repeated step carries the same moves between other buffers, and sees to failures itself.
void record(runtime::Recorder& recorder, Shipment shipment) {
    std::vector<runtime::Argument> arguments;
    std::vector<std::pair<Type, std::int64_t>> forms;
    shipment.for_each_fiber([&](array::FiberPtr& fiber, bool is_written) {
        arguments.push_back({.buffer = &fiber->buffer(), .is_written = is_written});
        forms.emplace_back(fiber->type, fiber->capacity);
        fiber = nullptr;
    });
    runtime::Command::Exchange command;
    for (const auto& [from, to, first, offset, n] : shipment.moves)
        command.moves.insert(command.moves.end(),
                             {static_cast<std::int64_t>(from), static_cast<std::int64_t>(to), first, offset, n});
    command.carry = [shipment, forms](std::span<const runtime::Argument> buffers) {
        Shipment again = shipment;
        again.for_each_fiber([&, k = std::size_t{0}](array::FiberPtr& fiber, bool /*is_written*/) mutable {
            fiber = std::make_shared<array::Fiber>(buffers[k].buffer->another_owner(), forms[k].first, forms[k].second);
            ++k;
        });
        again.carry([](std::size_t /*member*/) {}, [] {}, [](std::size_t /*member*/) {});
    };
    recorder.note(nullptr, std::move(command), arguments);
}

/// No fibers if the member's own array is the result.
array::FiberList room_for(runtime::Engine& engine, std::span<const Type> types, const NodePtr& own,
                          std::span<const Move> moves, std::int64_t length) {
    if (moves.size() == 1 && !crosses(moves[0]) && moves[0].n == length && own->length.bound == length) return {};
    std::int64_t reached = 0;
    for (const Move& move : moves) reached += move.n;
    array::FiberList fibers;
    for (const Type type : types)
        fibers.push_back(reached < length ? array::make_zeros(engine, type, length)
                                          : array::make_fiber(engine, type, length, runtime::FirstUse::upload));
    return fibers;
}

/// After the uploads, which would wait for these copies, and might overwrite them.
NodePtr with_own_moves(const graph::EnginePtr& engine, array::FiberList fibers, const NodePtr& own,
                       std::span<const Move> moves, std::int64_t length) {
    if (fibers.empty()) return own;
    for (const Move& move : moves) {
        for (std::size_t k = 0; !crosses(move) && k < fibers.size(); ++k)
            array::copy_into(*engine, *fibers[k], move.offset, *exec::fibers_of(own)[k], move.n, move.first);
    }
    for (const array::FiberPtr& fiber : fibers) skeletons::shorten(*engine, fiber->statuses());
    return graph::stored(engine, {std::move(fibers)}, {length, nullptr});
}

} // namespace

Locals exchange(Team& team, std::span<const Type> types, const Locals& sources, std::span<const Move> moves,
                std::span<const std::int64_t> lengths) {
    Shipment shipment{&team, {moves.begin(), moves.end()}};
    const auto prepare = [&](std::size_t k) {
        if (std::ranges::any_of(moves, [k](const Move& move) { return move.from == k && crosses(move); }))
            shipment.sent[k] = exec::fibers_of(sources[k]);
        if (lengths[k] != unwanted)
            shipment.received[k] = room_for(*team.members[k], types, sources[k], moves_to(k, moves), lengths[k]);
    };
    const auto note = [&] {
        if (runtime::Recorder* recorder = runtime::Recorder::current()) record(*recorder, shipment);
    };
    Locals results(team.size());
    const auto finish = [&](std::size_t k) {
        if (lengths[k] != unwanted)
            results[k] =
                with_own_moves(team.members[k], shipment.received[k], sources[k], moves_to(k, moves), lengths[k]);
    };
    if (std::ranges::any_of(moves, crosses)) {
        shipment.carry(prepare, note, finish);
    } else {
        on_members(team, [&](std::size_t k) {
            prepare(k);
            finish(k);
        });
    }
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
