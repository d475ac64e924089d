#include "plan/footprint.hpp"

#include "plan/fuser.hpp"
#include "plan/ownership.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace clcoll::detail::plan {
namespace {

constexpr int max_depth = 96;
constexpr std::int64_t max_operations = 4096;
/// Reading a view at several positions multiplies the work of every level below it. Storing one that can fail
/// checks elements that may never be used, so that is put off for longer.
constexpr std::int64_t max_repeats = 8;
constexpr std::int64_t max_fallible_repeats = 48;
/// A view may keep this share of the memory limit alive on its own.
constexpr std::int64_t pinned_share = 4;
/// About what writing an element and reading it back costs.
constexpr std::int64_t costly = 32;
/// What a loop is taken to multiply the work inside it by.
constexpr std::int64_t loop_factor = 64;
constexpr std::int64_t math_function_cost = 20;
constexpr std::int64_t division_cost = 8;

constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max() / 4;

std::int64_t capped_product(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? huge : std::min(product, huge);
}

void add_capped(std::int64_t& total, std::int64_t more) { total = std::min(total + more, huge); }

constexpr auto costs = [] {
    std::array<std::int64_t, static_cast<std::size_t>(Op::branch) + 1> table{};
    for (std::size_t k = 0; k < table.size(); ++k) {
        const auto op = static_cast<Op>(k);
        const bool divides = op == Op::divide || op == Op::modulo;
        table[k] = ir::arity(op) == 0 ? 0 : is_library_call(op) ? math_function_cost : divides ? division_cost : 1;
    }
    return table;
}();

void add_function(Footprint& footprint, const ir::Function& function) {
    const auto may_be_zero = [](const ir::Node& divisor) { return !divisor.is_known() || divisor.bits() == 0; };
    std::int64_t cost = 0;
    for (const ir::Node& node : function.nodes) {
        cost += costs[static_cast<std::size_t>(node.op)];
        if ((node.op == Op::lookup && node.tag != ir::trusted_bit) ||
            (ir::is_integer_division(node) && may_be_zero(function.nodes[node.words[1]]))) {
            footprint.can_fail = true;
        }
    }
    footprint.operations += std::ssize(function.nodes);
    footprint.cost += function.loop_depth > 0 ? cost * loop_factor : cost;
    footprint.has_loops = function.loop_depth > 0;
}

void add_input(Footprint& footprint, const Footprint& input, std::int64_t uses) {
    footprint.depth = std::max(footprint.depth, input.depth + 1);
    add_capped(footprint.operations, capped_product(input.operations, uses));
    footprint.moves = footprint.moves || input.moves;
    footprint.borrows = footprint.borrows || input.borrows;
    footprint.has_loops = footprint.has_loops || input.has_loops;
    footprint.has_stencil = footprint.has_stencil || input.has_stencil;
    add_capped(footprint.cost, capped_product(input.cost, uses));
    add_capped(footprint.pinned_bytes, input.pinned_bytes);
    footprint.can_fail = footprint.can_fail || input.can_fail;
}

bool reads_in_order(const Node& node) {
    const Window* window = node.as<Window>();
    return !node.is_scalar && node.as<Concat>() == nullptr &&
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
    return std::ssize(positions) * (function.loop_depth > 0 ? loop_factor : 1);
}

Footprint estimate_footprint(const Node& node) {
    Footprint footprint;
    if (const Stored* stored = node.as<Stored>()) {
        footprint.operations = std::ssize(node.types);
        for (const array::FiberPtr& fiber : stored->fibers) footprint.pinned_bytes += fiber->bytes();
        return footprint;
    }
    if (node.as<Parted>() != nullptr)
        return {.operations = std::ssize(node.types), .pinned_bytes = bytes_per_part(node)};
    if (const Borrowed* borrowed = node.as<Borrowed>()) {
        return {.operations = std::ssize(node.types),
                .streamed_bytes = static_cast<std::int64_t>(borrowed->layout.stride),
                .uploads = !borrowed->is_in_place,
                .borrows = true};
    }
    if (const Coordinates* coordinates = node.as<Coordinates>()) footprint.has_stencil = coordinates->reach.radius > 0;
    const Map* map = node.as<Map>();
    const Filter* filter = node.as<Filter>();
    const ir::Function* function = map != nullptr      ? map->function.get()
                                   : filter != nullptr ? filter->predicate.get()
                                                       : nullptr;
    const std::size_t first_capture = function == nullptr ? node.inputs.size() : map != nullptr ? map->arity : 1;
    if (function != nullptr) add_function(footprint, *function);
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        const Node& input = *node.inputs[i];
        const std::int64_t uses = i < first_capture ? 1 : lookups_of(*function, i - first_capture, input);
        add_input(footprint, input.footprint, uses);
        const bool moves = i >= first_capture || node.as<Window>() != nullptr || node.as<Concat>() != nullptr;
        footprint.moves = footprint.moves || (moves && !input.is_scalar);
        if (input.footprint.streamed_bytes > 0 && i < first_capture && reads_in_order(node)) {
            add_capped(footprint.streamed_bytes, input.footprint.streamed_bytes);
            footprint.uploads = footprint.uploads || input.footprint.uploads;
        }
    }
    if (const NodePtr& count = node.length.count) {
        footprint.depth = std::max(footprint.depth, count->footprint.depth + 1);
        footprint.borrows = footprint.borrows || count->footprint.borrows;
    }
    ++footprint.operations;
    if (node.as<Barrier>() != nullptr) {
        footprint = {.depth = footprint.depth,
                     .operations = std::ssize(node.types),
                     .pinned_bytes = footprint.pinned_bytes,
                     .borrows = footprint.borrows};
        add_capped(footprint.pinned_bytes, capped_product(node.length.bound, element_bytes(node)));
    }
    // The estimate counts a shared node at each use; before it leads to a cut, count what would really be there.
    if (footprint.operations > max_operations) footprint.operations = measure_fused(node).operations;
    return footprint;
}

bool is_worth_storing(const Node& table, std::int64_t positions, std::int64_t lookups) {
    // Storing one that can fail checks elements that no one asks for. Only loops are worth that, since they multiply.
    const Footprint& footprint = table.footprint;
    if (table.is_scalar || footprint.cost < costly || (footprint.can_fail && !footprint.has_loops)) return false;
    const bool fits = capped_product(table.length.bound, element_bytes(table)) <=
                      std::min(table.engine->free_bytes() / pinned_share, table.engine->info().max_allocation_bytes);
    return fits && capped_product(positions, lookups) / 2 >= table.length.bound;
}

const char* reason_to_cut(const NodePtr& node, Use use) {
    const Footprint& footprint = node->footprint;
    if (footprint.depth == 0) return nullptr;
    if (footprint.depth >= max_depth) return "its chain of operations reached the depth limit of one stage";
    if (footprint.operations > max_operations) return "it reached the size limit of one stage";
    if (use == Use::at_other_positions && footprint.moves &&
        measure_fused(*node).repeats >= (footprint.can_fail ? max_fallible_repeats : max_repeats)) {
        return "it already computes its inputs at several positions, which another level would multiply";
    }
    if (!node->engine) return nullptr;
    const std::int64_t allowance = std::max(node->engine->memory_limit() / pinned_share,
                                            capped_product(node->length.bound, 2 * element_bytes(*node)));
    if (footprint.pinned_bytes > allowance && bytes_held_only_by(node) > allowance) {
        return "it alone kept more than a quarter of the memory limit alive";
    }
    return nullptr;
}

} // namespace clcoll::detail::plan
