#include "skeletons/warps.hpp"

#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"

namespace clcoll::detail::skeletons {

bool may_use_ptx(const runtime::Engine& engine) {
    constexpr int first_level_with_memory_order = 70;
    return engine.info().ptx_level >= first_level_with_memory_order && !engine.options().portable_kernels;
}

std::int32_t shuffling_lanes(const runtime::Engine& engine, std::int64_t group_size) {
    if (engine.options().portable_kernels) return 0;
    const std::int64_t lanes = may_use_ptx(engine) ? ptx_warp_size : engine.info().sub_groups.size;
    return lanes > 0 && group_size % lanes == 0 ? static_cast<std::int32_t>(lanes) : 0;
}

std::string warp_text(std::int32_t lanes, bool has_ptx) {
    using namespace kernels;
    if (lanes == 0) return concatenated({codegen::definition("WARP", "GROUP"), warp, warp_portable});
    return concatenated({codegen::definition("WARP", lanes), warp, has_ptx ? warp_ptx : warp_sub_group});
}

} // namespace clcoll::detail::skeletons
