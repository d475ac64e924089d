// What sorting the user's own memory needs beyond a sort.

#include "exec/arrays.hpp"
#include "exec/rows.hpp"
#include "exec/sorts.hpp"
#include "exec/statements.hpp"
#include "ir/types.hpp"
#include "runtime/engine.hpp"
#include "team/parts.hpp"

#include <clcoll/detail/host_core.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>

namespace clcoll::detail {

NodePtr sort_losing_nothing(const NodePtr& stored, const Order& order) {
    if (plan::team_of(*stored) != nullptr)
        return team::collected("sort", {stored}, [&](auto in) { return sort_losing_nothing(in[0], order); });
    using namespace exec;
    const NodePtr positions = sorted_positions(stored, order);
    NodePtr is_taken = zeros(*stored, Type::u32, stored->length.bound);
    each_position(nullptr, positions, [&](Value i) {
        store_row(is_taken, read_row(positions, i)[0], std::array{calc.literal(1U)}, Op::atomic_max);
    });
    NodePtr result = store(gather_rows(stored, positions));
    if (read_number(reduce(is_taken, Reduction::sum, std::array{Type::i64})) == stored->length.bound) return result;
    throw UsageError("sort: the comparator is not a strict order on these elements, as a < b is not once there is a "
                     "NaN; no element has been lost");
}

std::int64_t longest_sort(std::span<const Type> types) {
    // A sort holds its input, its output, a spare of each, and two sets of positions.
    constexpr std::int64_t copies = 4;
    constexpr std::int64_t position_bytes = 8;
    constexpr std::int64_t shortest = 256;
    const Context context = Context::current();
    const runtime::Engine& engine = *clcoll_engine(context);
    std::int64_t bytes = 0;
    for (const Type type : types) bytes += ir::byte_size(type);
    const std::int64_t fitting = engine.free_bytes() / (copies * (bytes + position_bytes));
    return std::max(std::min(fitting, engine.info().max_allocation_bytes / (bytes + position_bytes)), shortest);
}

} // namespace clcoll::detail
