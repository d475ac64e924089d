#pragma once
// What following a function's code has found, apart from the state at its end.

#include "lift/process.hpp"
#include "lift/terms/terms.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace clcoll::detail::lifting {

/// A path on which an element cannot stay on the device.
struct Exit {
    Term is_taken;
    std::string reason;
    /// If the element only misses a table's window: that table, and the row that it needs.
    std::size_t table = 0;
    Term row = {};
};

/// Host memory that is read at places which depend on the element. Row `r` starts at `base + offset + r * stride`.
struct Table {
    /// A `lookup`'s bits are the table's number times this, plus half of this, plus its place in the row.
    static constexpr std::uint64_t reach = 1 << 13;

    Term base;
    std::uint64_t offset = 0;
    std::int64_t stride = 1;
    /// The highest row that its indices can name.
    std::uint64_t last_row = 0;
    /// Whether a loop goes through it row by row.
    bool is_walked = false;
};

/// While `goes_on` holds, `next` replaces the state. The leaves of a loop are told apart by `leaf_of`.
struct LoopTerms {
    static constexpr std::uint64_t leaf_of(std::uint32_t loop, std::size_t slot) {
        return std::uint64_t{loop} << 32U | slot;
    }

    /// The loop around it, or 0.
    std::uint32_t outer = 0;
    std::vector<Term> start = {};
    std::vector<Term> next = {};
    Term goes_on = {};
    /// If not null, the loop ends after this many steps at the latest.
    Term trips = {};
    /// The parts of `goes_on` that `trips` stands for, and which therefore hold in every step.
    std::vector<Term> counted_conditions = {};
};

/// A trial run of a loop's body is taken back by restoring these.
struct Findings {
    /// Steady terms on whose values the way through the code depended. A call with other values is read anew.
    std::vector<Term> assumptions;
    std::vector<Exit> exits;
    /// How often something was met that unrolling a loop might do away with.
    std::size_t obstacles = 0;
};

struct Ledger {
    explicit Ledger(const Modules& modules) : modules(modules) {}

    /// The value of a steady term, which the result then relies on.
    std::uint64_t assume(Term steady) {
        if (!steady.is_literal()) findings.assumptions.push_back(steady);
        return steady->value;
    }

    const Modules& modules;
    Terms terms;
    Findings findings;
    std::vector<Table> tables;
    /// Loops are numbered from 1.
    std::vector<LoopTerms> loops = std::vector<LoopTerms>(1);
};

} // namespace clcoll::detail::lifting
