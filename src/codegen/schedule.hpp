#pragma once
// Decides where each node is computed. A load or a check runs only where its value is really used; work that
// several arms share runs once, before them.

#include "ir/node.hpp"

#include <boost/dynamic_bitset.hpp>

#include <span>
#include <vector>

namespace clcoll::detail::codegen {

struct Step;
using Block = std::vector<Step>;

/// One node, or one `if` that gives values to several branch nodes.
struct Step {
    std::vector<ir::Id> nodes;
    Block when_true;
    Block when_false;
};

class Scheduler {
public:
    explicit Scheduler(std::span<const ir::Node> nodes);

    /// Computes `roots`, and leaves what it computed available to later blocks.
    Block schedule(std::span<const ir::Id> roots);

private:
    std::vector<ir::Id> pending_below(std::span<const ir::Id> roots);
    std::vector<ir::Id> choose_for_this_block(std::span<const ir::Id> roots, const std::vector<ir::Id>& pending);
    Block schedule_arm(const std::vector<ir::Id>& branches, std::size_t operand);

    std::span<const ir::Node> nodes_;
    /// For each node above a load or check: the nodes of that kind that computing it is sure to compute.
    std::vector<boost::dynamic_bitset<>> certain_;
    std::vector<ir::Id> guarded_number_;
    std::size_t guarded_count_ = 0;
    std::vector<char> is_done_;
    std::vector<ir::Id> done_in_order_;
};

} // namespace clcoll::detail::codegen
