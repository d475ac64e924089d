#include "launch.hpp"

#include "analysis.hpp"

#include <algorithm>

namespace clcoll::explore {
namespace {

constexpr std::size_t max_recorded_launches = 64;

std::uint64_t volume(oclgrind::Size3 size) { return size.x * size.y * size.z; }

/// Evenly spread, from the first to the last, where accesses out of bounds are most likely.
std::set<std::uint64_t> spread(std::uint64_t wanted, std::uint64_t count) {
    wanted = std::min(wanted, count);
    std::set<std::uint64_t> groups{0};
    for (std::uint64_t k = 1; k < wanted; ++k) groups.insert(k * (count - 1) / (wanted - 1));
    return groups;
}

/// Counts the launch, and says whether it is among the first of its kernel and size.
bool admit(const std::string& key, const Settings& settings) {
    // Never destroyed, since kernels may still run during exit.
    static auto& counts = *new std::map<std::string, std::uint64_t>;
    static std::size_t recorded = 0;
    if (recorded == max_recorded_launches || counts[key]++ >= settings.launches) return false;
    ++recorded;
    return true;
}

bool is_first_launch_of(std::size_t program) {
    static auto& seen = *new std::set<std::size_t>;
    return seen.insert(program).second;
}

} // namespace

std::size_t identity_of(const oclgrind::Program& program) {
    return std::hash<std::string>{}(program.getBuildOptions() + '\n' + program.getSource());
}

Launch::Launch(const oclgrind::KernelInvocation& invocation, const Settings& settings)
    : invocation_(invocation), settings_(settings), code_(handle_of(invocation.getKernel()->getFunction())),
      overview_(invocation.getGlobalSize(), invocation.getGlobalOffset()) {
    const oclgrind::Kernel& kernel = *invocation.getKernel();
    const oclgrind::Program& program = *kernel.getProgram();
    record_["kernel"] = kernel.getName();
    record_["program"] = identity_of(program);
    for (unsigned axis = 0; axis < invocation.getWorkDim(); ++axis) {
        record_["global"].push_back(invocation.getGlobalSize()[axis]);
        record_["local"].push_back(invocation.getLocalSize()[axis]);
    }

    const std::uint64_t groups = volume(invocation.getNumGroups());
    const bool is_admitted = admit(record_.dump(), settings);
    // The host names even a launch that is not recorded by its source.
    if (is_first_launch_of(record_["program"]) || is_admitted) record_["source"] = program.getSource();
    if (is_admitted) {
        recorded_ = spread(settings.groups, groups);
        for (const std::uint64_t group : settings.chosen_groups) {
            if (group < groups) recorded_.insert(group);
        }
    }
    const std::uint64_t affordable = settings.simulated_items / volume(invocation.getLocalSize());
    if (settings.simulated_items > 0 && affordable < groups) {
        simulated_ = spread(std::max<std::uint64_t>(affordable, 2), groups);
        simulated_.insert(recorded_.begin(), recorded_.end());
    }
    record_["groupCount"] = groups;
    record_["simulatedGroups"] = simulated_.empty() ? groups : simulated_.size();
}

std::uint64_t Launch::index_of(const oclgrind::WorkGroup& group) const {
    const oclgrind::Size3 id = group.getGroupID(), count = invocation_.getNumGroups();
    return id.x + count.x * (id.y + count.y * id.z);
}

Buffers Launch::buffers(const oclgrind::WorkGroup& group) const {
    const oclgrind::Kernel& kernel = *invocation_.getKernel();
    Buffers buffers;
    for (auto entry = kernel.values_begin(); entry != kernel.values_end(); ++entry) {
        LLVMValueRef value = handle_of(entry->first);
        LLVMTypeRef type = LLVMTypeOf(value);
        if (LLVMGetTypeKind(type) != LLVMPointerTypeKind) continue;
        const unsigned space = LLVMGetPointerAddressSpace(type);
        if (space == oclgrind::AddrSpacePrivate) continue;

        const bool is_local = space == oclgrind::AddrSpaceLocal;
        const oclgrind::Memory& memory =
            is_local ? *group.getLocalMemory() : *invocation_.getContext()->getGlobalMemory();
        std::size_t address = is_local ? group.getLocalMemoryAddress(entry->first) : entry->second.getPointer();
        if (LLVMIsAArgument(value) != nullptr) {
            for (unsigned k = 0; k < kernel.getNumArguments(); ++k) {
                if (LLVMGetParam(handle_of(kernel.getFunction()), k) == value &&
                    kernel.getArgumentTypeName(k).startswith("image"))
                    address = std::bit_cast<const oclgrind::Image*>(address)->address;
            }
        }
        if (!memory.isAddressValid(address)) continue;

        // A kernel's variable is named "kernel.variable".
        std::size_t length = 0;
        std::string name = LLVMGetValueName2(value, &length);
        name.erase(0, name.find('.') + 1);
        BufferInfo& info = buffers[{is_local, static_cast<std::uint32_t>(memory.extractBuffer(address))}];
        info = {info.name.empty() ? name : info.name + " = " + name, memory.getBuffer(address)->size};
    }
    return buffers;
}

void Launch::add(GroupTrace trace, const oclgrind::WorkGroup& group) {
    const std::lock_guard lock(mutex_);
    // Every group numbers its local buffers alike.
    if (traces_.empty()) buffers_ = buffers(group);
    traces_.push_back(std::move(trace));
}

void Launch::write() {
    if (!traces_.empty()) {
        std::ranges::sort(traces_, {}, &GroupTrace::index);
        record_.update(analyse(traces_, code_, buffers_, settings_));
        record_["overviews"] = overview_.to_json();
    }
    write_record(settings_, "launch", std::move(record_));
}

} // namespace clcoll::explore
