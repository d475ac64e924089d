#include "algorithms/forms.hpp"
#include "algorithms/halos.hpp"

#include <functional>
#include <optional>

namespace clcoll::detail::algorithms {
namespace {

using codegen::Form;
using codegen::Style;
using ir::Sink;

struct GpuTuning {
    std::int64_t group_size;
    /// The most elements, and the most bytes of them, that a work-item holds at once.
    std::int64_t items;
    std::int64_t bytes;
    std::int64_t max_width;
};

// Measured on the H100 and H200.
constexpr GpuTuning one_input_map_tuning{128, 16, 16, 16};
constexpr GpuTuning map_tuning{256, 16, 16, 16};
/// Each group ends by folding its tally, so it takes more elements.
constexpr GpuTuning tallied_map_tuning{256, 8, 32, 16};
constexpr GpuTuning reduce_tuning{256, 16, 128, 16};
constexpr GpuTuning look_back_tuning{128, 64, 256, 4};
constexpr GpuTuning compact_tuning{256, 16, 64, 16};
constexpr GpuTuning each_tuning{256, 4, 4, 1};
constexpr GpuTuning scan_look_back_tuning{256, 64, 256, 4};
constexpr GpuTuning tallied_look_back_tuning{256, 32, 128, 4};
constexpr GpuTuning scan_tuning{256, 8, 32, 4};
constexpr GpuTuning histogram_tuning{256, 16, 64, 16};
constexpr GpuTuning key_table_tuning{128, 8, 96, 4};
constexpr GpuTuning grid_tuning{128, 16, 64, 16};
constexpr GpuTuning axis_tuning{256, 16, 64, 4};
constexpr std::int64_t turned_side = 64;
constexpr GpuTuning merge_tuning{256, 23, 128, 1};
/// A work-item sorts its own elements with half their number squared in comparisons, all unrolled.
constexpr std::int64_t max_network_operations = 16384;
/// A work-item has an accumulator for each key. With fewer slots than the second number, the group shrinks instead.
constexpr std::int64_t most_key_slots = 32;
constexpr std::int64_t enough_key_slots = 8;
/// As declared in kernels/key_table_gpu.cl.
constexpr std::int64_t key_tag_bytes = 2560;

constexpr std::int64_t access_bytes = 16;
/// Unrolling stops at this many operations, which keeps builds short and the code in its cache.
constexpr std::int64_t max_unrolled_operations = 2048;
/// Most of a stencil's loads and their addresses merge with those of its neighbours.
constexpr std::int64_t stencil_unrolling_factor = 2;

std::int64_t most_items(const GpuTuning& tuning, const Traffic& traffic) {
    return traffic.has_loops ? 1
                             : std::clamp<std::int64_t>(max_unrolled_operations / traffic.operations, 1, tuning.items);
}

class GpuChooser {
public:
    GpuChooser(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic)
        : engine_(engine), kernel_(kernel), traffic_(traffic) {}

    Form choose() const {
        const std::int64_t computed = traffic_.computed;
        switch (kernel_.sink) {
        case Sink::store:
            if (kernel_.has_tally()) return tiled(tallied_map_tuning);
            return tiled(traffic_.read <= traffic_.widest_access ? one_input_map_tuning : map_tuning);
        case Sink::each: return tiled(each_tuning);
        case Sink::reduction: return tiled(reduce_tuning, [&](std::int64_t) { return value_bytes(kernel_); });
        case Sink::compaction:
            return looking_back(tiled(look_back_tuning,
                                      [&](std::int64_t items) {
                                          return std::min(items, 4 * look_back_tuning.max_width) * computed;
                                      }))
                .value_or(tiled(compact_tuning, [&](std::int64_t items) { return items * computed + 8; }));
        case Sink::scan:
            return looking_back(tiled(kernel_.has_tally() ? tallied_look_back_tuning : scan_look_back_tuning)).value_or(tiled(scan_tuning, [&](std::int64_t) {
                return value_bytes(kernel_);
            }));
        case Sink::merge_sort: return for_merging();
        case Sink::key_table: return with_key_table();
        case Sink::grid:
            if (!kernel_.cached.empty()) return with_halo();
            return kernel_.read_axis != ir::last_axis ? turning().value_or(over_grid()) : over_grid();
        case Sink::row_fold:
        case Sink::column_fold:
            return in_power_of_two(tiled(axis_tuning, [&](std::int64_t) { return value_bytes(kernel_); }));
        case Sink::histogram: break;
        }
        Form form = tiled(histogram_tuning);
        form.table_size = narrow(counting_table_size(engine_));
        return form;
    }

private:
    /// `local_bytes(items)` is the local memory that each work-item needs.
    Form tiled(const GpuTuning& tuning, const std::function<std::int64_t(std::int64_t)>& local_bytes = nullptr) const {
        const std::int64_t held = std::max({traffic_.read, kernel_.is_fold() ? 0 : traffic_.computed, std::int64_t{1}});
        const std::int64_t most = floor_power(most_items(tuning, traffic_));
        // A whole access is worth more registers than the budget gives, up to a point.
        const std::int64_t width =
            std::min({access_bytes / traffic_.widest_access, tuning.max_width, most, floor_power(256 / held)});
        std::int64_t items = std::clamp(floor_power(tuning.bytes / held), width, most);
        std::int64_t group = allowed_group_size(engine_, tuning.group_size);
        const auto is_too_large = [&] {
            return group * ((local_bytes ? local_bytes(items) : 0) + struct_bytes(kernel_, kernel_.tally.values)) >
                   local_limit(engine_);
        };
        while (items > 1 && is_too_large()) items /= 2;
        while (group > 1 && is_too_large()) group /= 2;
        Form form{Style::gpu, narrow(group), narrow(std::min(width, items))};
        form.packets = narrow(items) / form.width;
        return form;
    }

    std::optional<Form> looking_back(Form form) const {
        form.style = Style::look_back;
        form.group_size -= form.group_size % narrow(warp_size);
        return may_use_ptx(engine_) && form.group_size > 0 ? std::optional(form) : std::nullopt;
    }

    static Form in_power_of_two(Form form) {
        form.group_size = narrow(floor_power(form.group_size));
        return form;
    }

    /// Its packets are rows.
    Form over_grid() const {
        Form form = in_power_of_two(tiled(grid_tuning));
        const bool has_edges = std::ranges::count(kernel_.nodes, Op::inside, &ir::Node::op) > 0;
        if (has_edges && most_items(grid_tuning, traffic_) < grid_tuning.items) {
            // A wide stencil gains the most from sharing its loads, so it is still unrolled away from the edges.
            Traffic inside = traffic_;
            inside.operations = ceil_div(traffic_.inside_operations, stencil_unrolling_factor);
            const Form wide = in_power_of_two(GpuChooser(engine_, kernel_, inside).tiled(grid_tuning));
            // Short of several rows it gains little, and takes long to build.
            if (wide.packets > form.packets) {
                form = wide;
                form.unrolls = false;
            }
        }
        if (kernel_.rank == 1) form.packets = 1;
        return form;
    }

    Form with_halo() const {
        const ir::Halo halo{kernel_.rank, kernel_.halo};
        std::int64_t cell_bytes = 0;
        for (const ir::Id id : kernel_.cached) cell_bytes += ir::byte_size(kernel_.nodes[id].type);
        Form form = in_power_of_two({Style::gpu, narrow(allowed_group_size(engine_, ir::Halo::group_size))});
        std::int64_t items = items_that_fit(engine_, halo, cell_bytes);
        form.unrolls = !traffic_.has_loops;
        while (form.unrolls && items > 1 &&
               items * traffic_.operations > stencil_unrolling_factor * max_unrolled_operations)
            items /= 2;
        form.packets = narrow(items);
        return form;
    }

    std::optional<Form> turning() const {
        constexpr std::int64_t least_side = 8;
        const std::int64_t group = floor_power(allowed_group_size(engine_, 256));
        std::int64_t side = std::min(turned_side, group);
        while (side * (side + 1) * value_bytes(kernel_) > local_limit(engine_) / 2) side /= 2;
        if (side < least_side) return std::nullopt;
        Form form{Style::gpu, narrow(std::min(group, side * side))};
        const std::int64_t items = side * side / form.group_size;
        form.packets = narrow(items <= most_items(map_tuning, traffic_) ? items : 1);
        form.table_size = narrow(side);
        return form;
    }

    /// An odd number of elements for each work-item spreads their runs over the banks of local memory.
    Form for_merging() const {
        const std::int64_t bytes = value_bytes(kernel_);
        std::int64_t items =
            std::clamp<std::int64_t>(merge_tuning.bytes / bytes, 1, most_items(merge_tuning, traffic_));
        std::int64_t group = allowed_group_size(engine_, merge_tuning.group_size);
        while (items * items / 2 * traffic_.operations > max_network_operations) --items;
        // The tile shares its room with a split for each work-item, which also notes where its piece starts.
        const auto is_too_large = [&] {
            return group * (std::max<std::int64_t>(items * bytes, 8) + 2) + 16 > local_limit(engine_);
        };
        while (items > 1 && (items % 2 == 0 || is_too_large())) --items;
        while (group > 1 && is_too_large()) group /= 2;
        return {Style::gpu, narrow(group), 1, narrow(items)};
    }

    Form with_key_table() const {
        Form form = tiled(key_table_tuning);
        std::int64_t key_bytes = 0;
        std::int64_t folded_bytes = 0;
        for (std::size_t k = 1; k < kernel_.values.size(); ++k)
            (k <= kernel_.key_count ? key_bytes : folded_bytes) += ir::byte_size(kernel_.nodes[kernel_.values[k]].type);
        const auto slots = [&] {
            return (local_limit(engine_) - key_tag_bytes) / (key_bytes + form.group_size * folded_bytes);
        };
        while (form.group_size > 1 && slots() < enough_key_slots) form.group_size /= 2;
        form.table_size = narrow(std::min(slots(), most_key_slots));
        return form;
    }

    const runtime::Engine& engine_;
    const ir::Kernel& kernel_;
    const Traffic& traffic_;
};

} // namespace

Form choose_gpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic) {
    return GpuChooser(engine, kernel, traffic).choose();
}

} // namespace clcoll::detail::algorithms
