#include "algorithms/tables.hpp"

#include <algorithm>

namespace clcoll::detail::algorithms {
namespace {

/// Bounds the rounding error of a work-item's float sums, and pays for clearing and merging its table.
constexpr std::int64_t elements_per_work_item = 64;

} // namespace

array::FiberPtr histogram(runtime::Engine& engine, const Job& job, std::int64_t bins) {
    Launcher launcher(engine, job);
    array::FiberPtr counts = array::make_zeros(engine, Type::i64, bins);
    launcher.bind({&counts, 1});
    launcher.launch(launcher.groups(), {runtime::by_value(bins)});
    counts->statuses() = launcher.statuses();
    return counts;
}

bool fits_key_tables(const runtime::Engine& engine, std::int64_t element_bytes) {
    return element_bytes <= 256 && engine.info().local_memory_bytes >= 16 << 10;
}

KeyTables fold_in_key_tables(runtime::Engine& engine, const Job& job) {
    Launcher launcher(engine, job);
    const codegen::Form& form = launcher.form();
    const std::int64_t tiles_each = std::max<std::int64_t>(elements_per_work_item / form.items(), 1);
    const std::int64_t groups = form.is_cpu() ? launcher.groups() : ceil_div(launcher.groups(), tiles_each);
    KeyTables tables{launcher.make_outputs(groups * form.table_size), array::make_zeros(engine, Type::i32, 1)};
    launcher.bind(as_span(tables.slots));
    if (form.is_cpu()) {
        launcher.launch(groups, {runtime::writes(tables.overflowed->buffer())});
    } else {
        launcher.launch(groups, {runtime::writes(tables.overflowed->buffer()), runtime::by_value(tiles_each)});
    }
    launcher.pass_statuses_to(as_span(tables.slots));
    tables.overflowed->statuses() = launcher.statuses();
    return tables;
}

} // namespace clcoll::detail::algorithms
