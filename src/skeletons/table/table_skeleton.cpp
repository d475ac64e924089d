#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"
#include "skeletons/table/table.hpp"

#include <fmt/core.h>

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning table_tuning{256, 4, 256, 4};
/// Those that a group keeps of the slots which it meets first.
constexpr std::int64_t cached_words = 2048;
/// Each also takes a word that names its slot.
constexpr std::int64_t cached_word_bytes = 12;

bool uses_cache(const ir::Kernel& kernel) {
    return std::ranges::count(kernel.find<ir::output::Table>()->updates, Op::add) > 0;
}

codegen::Config table_for_gpu(const Sizer& sizer) {
    codegen::Config config = sizer.tiled(table_tuning);
    if (uses_cache(sizer.kernel))
        config.table_size = narrow(std::min(cached_words, floor_power(local_limit(sizer.engine) / cached_word_bytes)));
    return config;
}

codegen::Config table_for_cpu(const Sizer& sizer) {
    return sizer.chunked(Lanes::vector, uses_cache(sizer.kernel) ? cached_words : 0);
}

std::string table_text(const ir::Kernel& kernel, const codegen::Config& config) {
    using codegen::definition;
    const ir::output::Table& table = *kernel.find<ir::output::Table>();
    std::string key_words;
    std::string updates;
    std::size_t next = 1;
    for (const std::uint64_t mask : table.key_masks) key_words += fmt::format(" X(out{}, {}UL)", next++, mask);
    for (const Op op : table.updates) {
        const char* const name = op == Op::add ? "add" : op == Op::max ? "raise" : op == Op::bit_or ? "set" : "flip";
        updates += fmt::format(" X({}, out{}, out{})", name, next, next + 1);
        next += 2;
    }
    return concatenated({definition("KEY_WORDS(X)", key_words), definition("UPDATES(X)", updates),
                         definition("HAS_KEYS", !table.key_masks.empty()),
                         definition("ABSENT", fmt::format("{}U", ir::output::Table::absent)),
                         definition("MISFIT", fmt::format("{}U", ir::output::Table::misfit)),
                         definition("MOST_PROBES", most_probes), definition("MISFIT_FLAG", misfit_flag),
                         definition("FULL_FLAG", full_flag), definition("REPEAT_FLAG", repeat_flag),
                         definition("IS_ALONE", config.wide_atomics == codegen::WideAtomics::alone), kernels::claim,
                         kernels::table_words, kernels::table_slots,
                         config.is_cpu() ? kernels::table_cpu : kernels::table_gpu});
}

} // namespace

extern const Skeleton table_skeleton{.name = "table",
                                     .takes = has_output<ir::output::Table>,
                                     .for_gpu = table_for_gpu,
                                     .for_cpu = table_for_cpu,
                                     .text = table_text,
                                     .groups = Groups::few,
                                     .passes = 4,
                                     .can_idle = false};

} // namespace clcoll::detail::skeletons
