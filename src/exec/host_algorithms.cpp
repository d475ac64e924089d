// What the algorithms over host memory ask before they use a device.

#include "exec/host.hpp"
#include "runtime/discovery.hpp"
#include "runtime/engine.hpp"
#include "runtime/fork.hpp"
#include "runtime/impatience.hpp"
#include "runtime/quirks.hpp"

#include <clcoll/context.hpp>
#include <clcoll/detail/host_core.hpp>

namespace clcoll::detail {
namespace {

bool builds_in_background(const runtime::Engine& engine) {
    return engine.options().start_on_host && engine.team() == nullptr && !runtime::needs_one_thread(engine.info());
}

} // namespace

bool try_on_device(const std::function<void()>& work) {
    refuse_while_tracing();
    if (runtime::is_forked_child() || runtime::all_devices().empty()) return false;
    if (!builds_in_background(*clcoll_engine(Context::current()))) {
        work();
        return true;
    }
    try {
        const runtime::Impatience impatience;
        work();
        return true;
    } catch (const runtime::BuildPending&) {
        return false;
    }
}

} // namespace clcoll::detail
