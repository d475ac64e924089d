#include "lift/loop_state.hpp"

#include "lift/terms/sums.hpp"
#include "lift/trip_count.hpp"

#include <algorithm>

namespace clcoll::detail::lifting {
namespace {

/// The area or the host's memory that `start` points into, if it seems to be a pointer. Any answer is right, but an
/// address can only be followed if its base stays apart.
Term pointer_base(Term start) {
    if (start->type != Type::u64) return {};
    Sum sum(start);
    const auto varies = [](const Sum::Part& part) { return !part.term.is_steady() && !part.term.is(leaf::area); };
    sum.parts.erase(std::remove_if(sum.parts.begin(), sum.parts.end(), varies), sum.parts.end());
    const Term base = sum.total();
    return sum.area() || (base.is_steady() && is_readable(base->value)) ? base : Term{};
}

} // namespace

LoopState::LoopState(Terms& terms, const State& first, const State& second)
    : terms_(terms), first_(first), second_(second), changes_(first.bytes.size()) {
    note_changes(first, second);
    pieces_ = cut(second);
}

Term LoopState::value_in(const State& state, const Piece& piece) const {
    return joined(terms_, ByteView(state.bytes).subspan(piece.position), piece.type);
}

/// Says whether a byte has changed that no piece holds.
bool LoopState::note_changes(const State& before, const State& after) {
    for (const Piece& piece : pieces_) std::fill_n(&changes_[piece.position], size_of(piece.type), 1);
    bool has_new = false;
    for (std::size_t at = 0; at < changes_.size(); ++at) {
        const Byte now = after.bytes[at];
        if (now == before.bytes[at] || !now.is_set() || changes_[at] != 0 ||
            have_one_value(terms_, now, before.bytes[at]))
            continue;
        // So has the rest of its term, unless that is gone.
        const bool is_whole = now.index() <= at && after.bytes[at - now.index()] == Byte(now.term(), 0);
        std::fill(&changes_[is_whole ? at - now.index() : at], &changes_[at] + 1, 1);
        has_new = true;
    }
    return has_new;
}

LoopState::Piece LoopState::guess(std::size_t position, Type type) const {
    Piece piece{position, type};
    if (ir::is_float(type) || !first_.bytes[position].is_set()) return piece;
    const Term start = value_in(first_, piece);
    const Term step = value_in(second_, piece) - start;
    if (step.is_steady() && !irregular_.contains(position)) return {position, type, start, step};
    piece.base = pointer_base(start);
    return piece;
}

std::vector<LoopState::Piece> LoopState::cut(const State& after) const {
    std::vector<Piece> pieces;
    for (auto next = std::ranges::find(changes_, 1); next != changes_.end();) {
        const auto position = static_cast<std::size_t>(next - changes_.begin());
        const ByteView now = ByteView(after.bytes).subspan(position);
        // What was there before the loop says little, unless the body only puts in a literal.
        const Type type =
            leading_type(terms_, now, is_literal(terms_, now[0]) ? ByteView(first_.bytes).subspan(position) : now);
        pieces.push_back(guess(position, type));
        next = std::find(next + static_cast<std::ptrdiff_t>(size_of(type)), changes_.end(), 1);
    }
    return pieces;
}

template <class Carried>
State LoopState::with_pieces(const Carried& carried) const {
    State state = first_;
    state.flags = {};
    for (std::size_t slot = 0; slot < pieces_.size(); ++slot) {
        const Piece& piece = pieces_[slot];
        const Term own = piece.step ? carried(piece, slot) * piece.step : carried(piece, slot);
        std::ranges::copy(Pack(piece.base ? piece.base + own : own), &state.bytes[piece.position]);
    }
    return state;
}

Term LoopState::counter_of(std::uint32_t number) {
    return terms_.leaf(Op::counter, Type::u64, LoopTerms::leaf_of(number, 0), number);
}

State LoopState::in_any_step(std::uint32_t number) {
    // Unlike a state, the counter is one number for all the lanes of a CPU's vector.
    const Term counter = counter_of(number);
    return with_pieces([&](const Piece& piece, std::size_t slot) {
        return piece.step ? convert(piece.type, counter)
                          : terms_.leaf(Op::state, piece.type, LoopTerms::leaf_of(number, slot), number);
    });
}

State LoopState::in_last_step(std::uint32_t number, std::uint32_t outer) {
    return with_pieces([&](const Piece& piece, std::size_t slot) {
        return terms_.leaf(Op::result, piece.type, LoopTerms::leaf_of(number, slot), outer);
    });
}

bool LoopState::confirms(const State& before, const State& after) {
    bool holds = !note_changes(before, after);
    for (const Piece& piece : pieces_) {
        if (!piece.step || value_in(after, piece) - value_in(before, piece) == piece.step) continue;
        irregular_.insert(piece.position);
        holds = false;
    }
    // Any way of cutting is right. In the first step many values are literals, which do not show their types.
    if (holds && trials_++ > 0) return true;
    std::vector<Piece> better = cut(after);
    holds = holds && better == pieces_;
    pieces_ = std::move(better);
    return holds;
}

void LoopState::describe(std::uint32_t number, const State& after, LoopTerms& loop) {
    for (std::size_t slot = 0; slot < pieces_.size(); ++slot) {
        const Piece& piece = pieces_[slot];
        const auto carried_in = [&](const State& state) {
            return piece.base ? value_in(state, piece) - piece.base : value_in(state, piece);
        };
        loop.start.push_back(carried_in(first_));
        loop.next.push_back(piece.step
                                ? terms_.leaf(Op::state, piece.type, LoopTerms::leaf_of(number, slot), number) + 1
                                : carried_in(after));
    }
    loop.goes_on = all_of(terms_, after.path);
    find_trip_count(loop, counter_of(number));
}

} // namespace clcoll::detail::lifting
