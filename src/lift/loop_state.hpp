#pragma once
// Which bytes change from one step of a loop to the next, cut into values. It starts as a guess from the first step,
// and is corrected until a run of the body on that guess confirms it.

#include "lift/ledger.hpp"
#include "lift/state.hpp"

#include <set>

namespace clcoll::detail::lifting {

class LoopState {
public:
    /// `second` is the state at the start of the second step.
    LoopState(Terms& terms, const State& first, const State& second);

    /// The state at the start of any step of loop `number`.
    State in_any_step(std::uint32_t number);
    /// The same for the step that leaves it, seen from the loop `outer`.
    State in_last_step(std::uint32_t number, std::uint32_t outer);

    /// Whether `after`, which the body made of `in_any_step()`, fits the guess. If not, the guess is changed.
    bool confirms(const State& before, const State& after);
    /// Of a confirmed guess.
    void describe(std::uint32_t number, const State& after, LoopTerms& loop);

private:
    /// Its value is `base + carried * step`, where the loop carries `carried`. With a step, that only counts.
    struct Piece {
        std::size_t position;
        Type type;
        Term base = {};
        Term step = {};

        friend bool operator==(const Piece&, const Piece&) = default;
    };

    Term value_in(const State& state, const Piece& piece) const;
    bool note_changes(const State& before, const State& after);
    std::vector<Piece> cut(const State& after) const;
    Term counter_of(std::uint32_t number);
    Piece guess(std::size_t position, Type type) const;
    template <class Carried>
    State with_pieces(const Carried& carried) const;

    Terms& terms_;
    const State& first_;
    const State& second_;
    std::vector<char> changes_;
    /// The positions of pieces that turned out to have no fixed step.
    std::set<std::size_t> irregular_;
    std::vector<Piece> pieces_;
    int trials_ = 0;
};

} // namespace clcoll::detail::lifting
