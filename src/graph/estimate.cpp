#include "graph/estimate.hpp"

#include "graph/fuser.hpp"
#include "graph/ownership.hpp"
#include "ir/cost.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace clcoll::detail::graph {
namespace {

constexpr int max_depth = 96;
constexpr std::int64_t max_operations = 4096;
/// Reading a view at several positions multiplies the work of every level below it. Storing one that can fail
/// checks elements that may never be used, so that is put off for longer.
constexpr std::int64_t max_repeats = 8;
constexpr std::int64_t max_fallible_repeats = 48;
/// A view may keep this share of the memory limit alive on its own.
constexpr std::int64_t pinned_share = 4;

constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max() / 4;

std::int64_t capped_product(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? huge : std::min(product, huge);
}

void add_capped(std::int64_t& total, std::int64_t more) { total = std::min(total + more, huge); }

void add_function(Estimate& estimate, const ir::Function& function) {
    const auto may_be_zero = [](const ir::Node& divisor) { return !divisor.is_known() || divisor.bits() == 0; };
    std::int64_t cost = 0;
    for (const ir::Node& node : function.nodes) {
        cost += ir::cost_of(node.op).time;
        if ((node.op == Op::lookup && node.tag != ir::trusted_bit) ||
            (ir::is_integer_division(node) && may_be_zero(function.nodes[node.words[1]]))) {
            estimate.can_fail = true;
        }
    }
    estimate.operations += std::ssize(function.nodes);
    estimate.cost += function.loop_depth > 0 ? cost * ir::guessed_steps : cost;
    estimate.has_loops = function.loop_depth > 0;
}

void add_input(Estimate& estimate, const Estimate& input, std::int64_t uses) {
    estimate.depth = std::max(estimate.depth, input.depth + 1);
    add_capped(estimate.operations, capped_product(input.operations, uses));
    estimate.moves = estimate.moves || input.moves;
    estimate.borrows = estimate.borrows || input.borrows;
    estimate.has_loops = estimate.has_loops || input.has_loops;
    estimate.has_stencil = estimate.has_stencil || input.has_stencil;
    add_capped(estimate.cost, capped_product(input.cost, uses));
    add_capped(estimate.pinned_bytes, input.pinned_bytes);
    estimate.can_fail = estimate.can_fail || input.can_fail;
}

bool reads_in_order(const Node& node) {
    const Window* window = node.as<Window>();
    return !node.is_scalar && node.as<Concat>() == nullptr && node.as<Strided>() == nullptr &&
           (window == nullptr || (window->step == 1 && node.inputs.size() == 1));
}

} // namespace

std::int64_t lookups_of(const ir::Function& function, std::size_t slot, const Node& table) {
    if (table.is_scalar) return 1;
    SmallVector<ir::Id> positions;
    for (const ir::Node& node : function.nodes) {
        if (node.op == Op::lookup && node.slot() == slot && std::ranges::count(positions, node.words[0]) == 0) {
            positions.push_back(node.words[0]);
        }
    }
    return std::ssize(positions) * (function.loop_depth > 0 ? ir::guessed_steps : 1);
}

Estimate estimate_of(const Node& node) {
    Estimate estimate;
    if (const Stored* stored = node.as<Stored>()) {
        estimate.operations = std::ssize(node.types);
        for (const array::FiberPtr& fiber : stored->fibers) estimate.pinned_bytes += fiber->bytes();
        return estimate;
    }
    if (node.as<Sharded>() != nullptr)
        return {.operations = std::ssize(node.types), .pinned_bytes = bytes_per_part(node)};
    if (const Borrowed* borrowed = node.as<Borrowed>()) {
        return {.operations = std::ssize(node.types),
                .streamed_bytes = static_cast<std::int64_t>(borrowed->layout.stride),
                .uploads = !borrowed->is_in_place,
                .borrows = true};
    }
    if (const Coordinates* coordinates = node.as<Coordinates>()) estimate.has_stencil = coordinates->reach.radius > 0;
    const Map* map = node.as<Map>();
    const Filter* filter = node.as<Filter>();
    const ir::Function* function = map != nullptr      ? map->function.get()
                                   : filter != nullptr ? filter->predicate.get()
                                                       : nullptr;
    const std::size_t first_capture = function == nullptr ? node.inputs.size() : map != nullptr ? map->arity : 1;
    if (function != nullptr) add_function(estimate, *function);
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        const Node& input = *node.inputs[i];
        const std::int64_t uses = i < first_capture ? 1 : lookups_of(*function, i - first_capture, input);
        add_input(estimate, input.estimate, uses);
        const bool moves = i >= first_capture || node.as<Window>() != nullptr || node.as<Strided>() != nullptr ||
                           node.as<Concat>() != nullptr;
        estimate.moves = estimate.moves || (moves && !input.is_scalar);
        if (input.estimate.streamed_bytes > 0 && i < first_capture && reads_in_order(node)) {
            add_capped(estimate.streamed_bytes, input.estimate.streamed_bytes);
            estimate.uploads = estimate.uploads || input.estimate.uploads;
        }
    }
    if (const NodePtr& count = node.length.count) {
        estimate.depth = std::max(estimate.depth, count->estimate.depth + 1);
        estimate.borrows = estimate.borrows || count->estimate.borrows;
    }
    ++estimate.operations;
    if (node.as<Barrier>() != nullptr) {
        estimate = {.depth = estimate.depth,
                    .operations = std::ssize(node.types),
                    .pinned_bytes = estimate.pinned_bytes,
                    .borrows = estimate.borrows};
        add_capped(estimate.pinned_bytes, capped_product(node.length.bound, element_bytes(node)));
    }
    // The estimate counts a shared node at each use; before it leads to a cut, count what would really be there.
    if (estimate.operations > max_operations) estimate.operations = measure_fused(node).operations;
    return estimate;
}

bool is_worth_storing(const Node& table, std::int64_t positions, std::int64_t lookups) {
    // Storing one that can fail checks elements that no one asks for. Only loops are worth that, since they multiply.
    const Estimate& estimate = table.estimate;
    if (table.is_scalar || estimate.cost < ir::storing_time || (estimate.can_fail && !estimate.has_loops)) return false;
    const bool fits = capped_product(table.length.bound, element_bytes(table)) <=
                      std::min(table.engine->free_bytes() / pinned_share, table.engine->info().max_allocation_bytes);
    return fits && capped_product(positions, lookups) / 2 >= table.length.bound;
}

const char* reason_to_cut(const NodePtr& node, Use use) {
    const Estimate& estimate = node->estimate;
    if (estimate.depth == 0) return nullptr;
    if (estimate.depth >= max_depth) return "its chain of operations reached the depth limit of one stage";
    if (estimate.operations > max_operations) return "it reached the size limit of one stage";
    if (use == Use::at_other_positions && estimate.moves &&
        measure_fused(*node).repeats >= (estimate.can_fail ? max_fallible_repeats : max_repeats)) {
        return "it already computes its inputs at several positions, which another level would multiply";
    }
    if (!node->engine) return nullptr;
    const std::int64_t allowance = std::max(node->engine->memory_limit() / pinned_share,
                                            capped_product(node->length.bound, 2 * element_bytes(*node)));
    if (estimate.pinned_bytes > allowance && bytes_held_only_by(node) > allowance) {
        return "it alone kept more than a quarter of the memory limit alive";
    }
    return nullptr;
}

} // namespace clcoll::detail::graph
