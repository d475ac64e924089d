// What the algorithms over host memory ask before they use a device.

#include "exec/host.hpp"
#include "runtime/discovery.hpp"
#include "runtime/engine.hpp"
#include "runtime/impatience.hpp"

#include <clcoll/context.hpp>
#include <clcoll/detail/host_core.hpp>

namespace clcoll::detail {

bool try_on_device(const std::function<void()>& work) {
    refuse_while_tracing();
    if (runtime::all_devices().empty()) return false;
    const Context context = Context::current();
    if (!context.options().start_on_host || clcoll_engine(context)->team() != nullptr) {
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
