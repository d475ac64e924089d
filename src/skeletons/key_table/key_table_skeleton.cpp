#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning key_table_tuning{128, 8, 96, 4};
/// A work-item has an accumulator for each key. With fewer slots than the second number, the group shrinks instead.
constexpr std::int64_t most_key_slots = 32;
constexpr std::int64_t enough_key_slots = 8;
/// Each tag takes a word and a byte of local memory.
constexpr std::int64_t key_tags = 512;
constexpr std::int64_t key_tag_bytes = 5 * key_tags;
constexpr std::int64_t cpu_key_slots = 512;

codegen::Config key_table_for_gpu(const Sizer& sizer) {
    codegen::Config config = sizer.tiled(key_table_tuning);
    std::int64_t key_bytes = 0;
    std::int64_t folded_bytes = 0;
    for (std::size_t k = 1; k < sizer.kernel.values().size(); ++k)
        (k <= sizer.kernel.find<ir::output::KeyTable>()->key_count ? key_bytes : folded_bytes) +=
            ir::byte_size(sizer.kernel.nodes[sizer.kernel.values()[k]].type);
    const auto slots = [&] {
        return (local_limit(sizer.engine) - key_tag_bytes) / (key_bytes + config.group_size * folded_bytes);
    };
    while (config.group_size > 1 && slots() < enough_key_slots) config.group_size /= 2;
    config.table_size = narrow(std::min(slots(), most_key_slots));
    return config;
}

codegen::Config key_table_for_cpu(const Sizer& sizer) { return sizer.chunked(Lanes::one, cpu_key_slots); }

std::string key_table_text(const ir::Kernel& /*kernel*/, const codegen::Config& config) {
    using namespace kernels;
    return config.is_cpu() ? concatenated({kernels::fold, keys, key_table_cpu})
                           : concatenated({codegen::definition("TAGS", key_tags), claim, keys, key_table_gpu});
}

} // namespace

extern const Skeleton key_table_skeleton{"fold by key", has_output<ir::output::KeyTable>, key_table_for_gpu,
                                         key_table_for_cpu, key_table_text};

} // namespace clcoll::detail::skeletons
