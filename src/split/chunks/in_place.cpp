#include "split/chunks/in_place.hpp"

#include "array/host_memory.hpp"
#include "exec/bound_stage.hpp"
#include "skeletons/map/map.hpp"

namespace clcoll::detail::split {

// A compaction may write past its survivors, where the user has no room. Packed arguments are copied whole, and one
// field's copy would undo another's.
bool can_map_in_place(const graph::Node& node, const HostLayout& layout) {
    return !node.is_filtered() && array::works_in_place(*node.engine, layout) &&
           (layout.types.size() == 1 ||
            std::cmp_less_equal(graph::plan_overwrite(node).buffer_count + layout.types.size(),
                                skeletons::most_direct_arguments(*node.engine)));
}

void map_in_place(const graph::Node& node, const HostLayout& layout, const array::FiberPtr& output) {
    graph::Stage stage = graph::plan_overwrite(node);
    const exec::BoundStage bound(node, stage, output);
    ir::Kernel kernel = *stage.kernel;
    auto& arrays = kernel.main<ir::output::Arrays>();
    const ir::IdList fields = std::exchange(arrays.values, {});
    for (std::size_t k = 0; k < fields.size(); ++k) {
        const ir::Node& value = kernel.nodes[fields[k]];
        const ir::Spacing spacing = array::spacing_of(layout, k);
        const bool is_unchanged =
            value.op == Op::stream && bound.source(value.slot()) == output && value.spacing() == spacing;
        if (is_unchanged) continue;
        arrays.values.push_back(fields[k]);
        arrays.spacings.push_back(spacing);
    }
    const array::FiberList outputs(arrays.values.size(), output);
    stage.kernel = ir::SharedKernel(std::move(kernel));
    if (!outputs.empty()) skeletons::map(*node.engine, bound.job(), as_span(outputs));
}

} // namespace clcoll::detail::split
