#pragma once
// A function's instructions as a graph, and the loops in it. A jump into another function makes that a part of this
// one.

#include "lift/instructions/instruction.hpp"

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

namespace clcoll::detail::lifting {

/// An instruction's number in its function. The entry is 0.
using Point = std::size_t;
inline constexpr Point no_point = ~Point{0};

struct Statement {
    Instruction instruction;
    /// If this stands for a whole function of the C library: its meaning, or else why it cannot be called.
    const Semantics* library_function = nullptr;
    std::string refusal = {};
    /// Of a conditional jump, the target comes first.
    SmallVector<Point, 2> successors = {};
    std::size_t predecessor_count = 0;
    bool has_fixed_target = false;
};

class Code;

/// A function, or the body of a loop without the jumps back to its header. Code that is entered at several points
/// becomes one loop for each, so any graph will do.
class Region {
public:
    Region(const Code& code, const std::vector<char>& members, Point header);

    Point header() const { return header_; }
    bool holds(Point point) const { return point != no_point && ranks_[point] >= 0; }
    /// Control passes only to lower ranks, or around a loop whose points all have one rank.
    int rank(Point point) const { return ranks_[point]; }
    /// Null if `point` is in no loop within this region.
    Region* loop_from(Point point);

    // What an earlier visit found, so that a loop around it does not try each way again.
    bool is_long = false;
    bool stays_rolled = false;

private:
    const Code& code_;
    Point header_;
    std::vector<int> ranks_;
    std::vector<std::size_t> sizes_;
    std::map<Point, std::unique_ptr<Region>> loops_;
};

class Code {
public:
    Code(const Modules& modules, Address entry);

    std::size_t size() const { return statements_.size(); }
    const Statement& operator[](Point point) const { return statements_[point]; }
    Region& whole();

    /// The successor of an indirect jump that lies at `target`, or `no_point`.
    Point find_target(Point jump, Address target) const;
    /// Regions are then out of date.
    void add_target(Point jump, Address target);

private:
    Statement read_statement(Address address) const;
    Address fixed_target(const Instruction& instruction) const;
    bool is_refused_call(const Instruction& call) const;
    void link(Point from, Address to);
    void explore();

    const Modules& modules_;
    std::deque<Statement> statements_;
    std::unordered_map<Address, Point> points_;
    std::size_t explored_ = 0;
    std::unique_ptr<Region> whole_;
};

} // namespace clcoll::detail::lifting
