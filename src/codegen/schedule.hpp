#pragma once
// Decides where each node is computed. A load or a check runs only where its value is really used; work that
// several arms share runs once, before them. Statements keep their order, each after the values it needs.

#include "ir/structure.hpp"

#include <boost/dynamic_bitset.hpp>

#include <functional>
#include <span>
#include <vector>

namespace clcoll::detail::codegen {

struct Step;
using Block = std::vector<Step>;

/// One node or statement, or one `if` that gives values to several branch nodes.
struct Step {
    std::vector<ir::Id> nodes;
    /// The two arms of an `if`, or the test and the step of a loop.
    Block first;
    Block second;
};

/// It could touch bad memory, record a failure or never end.
constexpr bool must_not_run_early(const ir::Node& node) {
    return node.op == Op::load || node.op == Op::cell || node.op == Op::fail || node.op == Op::loop ||
           node.op == Op::external;
}

class Scheduler {
public:
    explicit Scheduler(std::span<const ir::Node> nodes);

    /// Computes `roots`, and leaves what it computed available to later blocks.
    Block schedule(std::span<const ir::Id> roots);
    Block schedule_statements(const ir::IdList& statements);

private:
    std::vector<ir::Id> pending_below(std::span<const ir::Id> roots);
    std::vector<ir::Id> choose_for_this_block(std::span<const ir::Id> roots, const std::vector<ir::Id>& pending);
    Block schedule_arm(const std::vector<ir::Id>& branches, std::size_t operand);
    void schedule_loop(ir::Id id, Step& step);
    ir::IdList inputs_of_statement(const ir::Node& statement) const;
    /// What `schedule_inside` computes is not available afterwards.
    Block scoped(const std::function<Block()>& schedule_inside);

    std::span<const ir::Node> nodes_;
    /// For each node, what is computed before it. A loop's body is not, and is scheduled apart.
    std::vector<ir::IdList> inputs_;
    /// For each node above a load or check: the nodes of that kind that computing it is sure to compute.
    std::vector<boost::dynamic_bitset<>> certain_;
    std::vector<ir::Id> guarded_number_;
    std::size_t guarded_count_ = 0;
    std::vector<char> is_done_;
    std::vector<ir::Id> done_in_order_;
};

} // namespace clcoll::detail::codegen
