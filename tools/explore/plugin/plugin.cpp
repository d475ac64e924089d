// The Oclgrind plugin: hands each callback to the launch or the recorder that it concerns.

#include "fault.hpp"
#include "launch.hpp"
#include "oclgrind.hpp"
#include "recorder.hpp"
#include "side_effects.hpp"

#include <memory>
#include <utility>

namespace clcoll::explore {
namespace {

using oclgrind::Memory;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;

// A group stays on one of Oclgrind's threads from start to end.
thread_local Recorder* recorder = nullptr;
thread_local SideEffects* side_effects = nullptr;
thread_local std::uint64_t instructions = 0;

/// The one way that Oclgrind's interface has to pass over a group.
void skip(const WorkGroup& group) {
    while (WorkItem* item = group.getNextWorkItem()) const_cast<WorkGroup&>(group).notifyFinished(item);
}

class Explorer : public oclgrind::Plugin {
public:
    explicit Explorer(Settings settings) : Plugin(nullptr), settings_(std::move(settings)) {
        write_record(settings_, "plugin");
    }

    void kernelBegin(const oclgrind::KernelInvocation* invocation) override {
        launch_ = std::make_unique<Launch>(*invocation, settings_);
    }

    void kernelEnd(const oclgrind::KernelInvocation* /*invocation*/) override { std::exchange(launch_, {})->write(); }

    void workGroupBegin(const WorkGroup* group) override {
        const std::uint64_t index = launch_->index_of(*group);
        instructions = 0;
        if (launch_->records(index)) recorder = new Recorder(launch_->code(), *group, index);
        if (launch_->overview() != nullptr) side_effects = new SideEffects;
        if (!launch_->simulates(index)) skip(*group);
    }

    void workGroupComplete(const WorkGroup* group) override {
        delete std::exchange(side_effects, nullptr);
        const std::unique_ptr<Recorder> finished(std::exchange(recorder, nullptr));
        if (finished) launch_->add(finished->finish(), *group);
    }

    void workGroupBarrier(const WorkGroup* /*group*/, std::uint32_t fences) override {
        if (recorder != nullptr) recorder->passed_barrier(fences);
    }

    void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                             const oclgrind::TypedValue& /*result*/) override {
        // Oclgrind keeps every result until the group ends, so an endless loop would use up all memory.
        if (++instructions > settings_.max_instructions && LLVMGetDebugLocLine(handle_of(instruction)) != 0) {
            stop("a work-group is still running after " + std::to_string(settings_.max_instructions) +
                 " instructions; if this loop does end, raise --max-instructions");
        }
        Overview* overview = launch_->overview();
        if (recorder == nullptr && overview == nullptr) return;
        const Operation* operation = launch_->code().find(instruction);
        if (operation == nullptr) return;
        if (recorder != nullptr) recorder->executed(*item, *operation);
        if (side_effects != nullptr) side_effects->executed(*operation);
        if (overview != nullptr && operation->role == Role::watch) overview->note(*item, *operation);
    }

    void memoryAllocated(const Memory* memory, std::size_t address, std::size_t /*size*/, cl_mem_flags /*flags*/,
                         const std::uint8_t* /*data*/) override {
        if (side_effects != nullptr) side_effects->allocated(*memory, address);
    }

    using Plugin::memoryLoad;
    void memoryLoad(const Memory* memory, const WorkItem* item, std::size_t address, std::size_t size) override {
        if (recorder != nullptr) recorder->accessed(item, Kind::read, *memory, address, size, nullptr);
    }

    void memoryStore(const Memory* memory, const WorkItem* item, std::size_t address, std::size_t size,
                     const std::uint8_t* data) override {
        check_write(*memory, address);
        if (recorder != nullptr) recorder->accessed(item, Kind::write, *memory, address, size, data);
    }

    void memoryStore(const Memory* memory, const WorkGroup* /*group*/, std::size_t address, std::size_t size,
                     const std::uint8_t* data) override {
        if (recorder != nullptr && memory->getAddressSpace() == oclgrind::AddrSpaceLocal)
            recorder->accessed(nullptr, Kind::copy, *memory, address, size, data);
    }

    // Every atomic announces a load, but a failed exchange no store.
    void memoryAtomicLoad(const Memory* memory, const WorkItem* item, oclgrind::AtomicOp /*op*/, std::size_t address,
                          std::size_t size) override {
        check_write(*memory, address);
        if (recorder != nullptr) recorder->accessed(item, Kind::atomic, *memory, address, size, nullptr);
    }

    void log(oclgrind::MessageType type, const char* message) override {
        if (type == oclgrind::ERROR) stop(message);
    }

private:
    void check_write(const Memory& memory, std::size_t address) {
        if (side_effects == nullptr || !side_effects->written(memory, address)) return;
        stop("the expression of a @watch changes a variable or memory, but the real device runs without it; make the "
             "change in a statement of its own, and watch its result");
    }

    /// All that follows a fault would be computed from wrong values.
    [[noreturn]] void stop(const std::string& message) {
        stopping_.lock();
        write_record(settings_, "fault", launch_ ? describe_fault(*launch_, message) : Json{{"message", message}});
        std::fflush(nullptr);
        std::_Exit(EXIT_FAILURE);
    }

    Settings settings_;
    std::unique_ptr<Launch> launch_;
    std::mutex stopping_;
};

/// Shared by all contexts, as Oclgrind runs one kernel at a time. Never destroyed, since kernels may run during exit.
Explorer* explorer() {
    const char* settings = std::getenv(settings_variable);
    static Explorer* const instance =
        settings != nullptr ? new Explorer(Json::parse(settings).get<Settings>()) : nullptr;
    return instance;
}

} // namespace
} // namespace clcoll::explore

extern "C" [[gnu::visibility("default")]] bool initializePlugins(oclgrind::Context* context) {
    oclgrind::Plugin* plugin = clcoll::explore::explorer();
    if (plugin != nullptr) context->registerPlugin(plugin);
    return plugin != nullptr;
}

extern "C" [[gnu::visibility("default")]] void releasePlugins(oclgrind::Context* context) {
    context->unregisterPlugin(clcoll::explore::explorer());
}
