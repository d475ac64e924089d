// What sorting the user's own memory needs beyond a sort.

#include "exec/arrays.hpp"
#include "exec/rows.hpp"
#include "exec/statements.hpp"
#include "ir/types.hpp"
#include "ops/sorts/sorts.hpp"
#include "runtime/engine.hpp"
#include "split/parts.hpp"

#include <clcoll/detail/core/drop_in.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>

namespace clcoll::detail {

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
