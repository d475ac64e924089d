#include "skeletons/key_table/key_table.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

/// Bounds the rounding error of a work-item's float sums, and pays for clearing and merging its table.
constexpr std::int64_t elements_per_work_item = 64;

} // namespace

bool fits_key_tables(const runtime::Engine& engine, std::int64_t element_bytes) {
    return element_bytes <= 256 && engine.info().local_memory_bytes >= 16 << 10;
}

KeyTables fold_in_key_tables(runtime::Engine& engine, const Job& job) {
    StageLauncher launcher(engine, job);
    const codegen::Config& config = launcher.config();
    const std::int64_t tiles_each = std::max<std::int64_t>(elements_per_work_item / config.items(), 1);
    const std::int64_t groups = config.is_cpu() ? launcher.groups() : ceil_div(launcher.groups(), tiles_each);
    KeyTables tables{launcher.make_outputs(groups * config.table_size), array::make_zeros(engine, Type::i32, 1)};
    launcher.bind(as_span(tables.slots));
    if (config.is_cpu()) {
        launcher.launch(groups, {runtime::writes(tables.overflowed->buffer())});
    } else {
        launcher.launch(groups, {runtime::writes(tables.overflowed->buffer()), runtime::by_value(tiles_each)});
    }
    launcher.pass_statuses_to(as_span(tables.slots));
    tables.overflowed->statuses() = launcher.statuses();
    return tables;
}

} // namespace clcoll::detail::skeletons
