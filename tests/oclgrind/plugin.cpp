// Oclgrind only prints what it finds. This plugin makes a finding fail the process.

#include "finding.hpp"

#include <oclgrind/Context.h>
#include <oclgrind/Plugin.h>

#include <cstdio>
#include <cstdlib>

namespace {

class FailOnFinding : public oclgrind::Plugin {
public:
    FailOnFinding() : Plugin(nullptr) {}

    void log(oclgrind::MessageType type, const char* /*message*/) override {
        if (type != oclgrind::WARNING && type != oclgrind::ERROR) return;
        std::fputs("Stopping at Oclgrind's first finding, printed above.\n", stderr);
        std::fflush(nullptr);
        std::_Exit(test::oclgrind_finding_status);
    }
};

// It has no state, so all contexts share one. Never destroyed, since kernels may still run during exit.
FailOnFinding* const plugin = new FailOnFinding;

} // namespace

extern "C" bool initializePlugins(oclgrind::Context* context) {
    context->registerPlugin(plugin);
    return true;
}

extern "C" void releasePlugins(oclgrind::Context* context) { context->unregisterPlugin(plugin); }
