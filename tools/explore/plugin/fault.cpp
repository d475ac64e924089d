#include "fault.hpp"

#include <array>
#include <cstdio>
#include <sstream>

namespace clcoll::explore {
namespace {

/// Oclgrind's message without its lines on where, and its dump of the instruction.
std::string gist_of(const std::string& message) {
    std::istringstream lines(message);
    std::string gist, line;
    std::getline(lines, gist);
    if (gist.starts_with("OCLGRIND FATAL ERROR") && std::getline(lines, line)) return "Oclgrind cannot go on: " + line;
    if (gist.starts_with("Work-group divergence")) gist = "the work-items of a group do not all reach this together";
    while (std::getline(lines, line)) {
        if (const std::size_t start = line.find("Only "); start == 1) gist += " (only " + line.substr(start + 5) + ")";
    }
    return gist;
}

/// Names the buffer in "Invalid read of size 4 at global memory address 0x...".
std::string with_buffer(const std::string& gist, const Launch& launch, const oclgrind::WorkGroup& group) {
    std::array<char, 16> action{}, space{};
    std::size_t size = 0, address = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): Oclgrind printed these from the same types.
    if (std::sscanf(gist.c_str(), "Invalid %15s of size %zu at %15s memory address %zx", action.data(), &size,
                    space.data(), &address) != 4)
        return gist;
    const std::string access = "out-of-bounds " + std::string(action.data()) + " of " + std::to_string(size) + " bytes";
    std::string unnamed = access + " in " + space.data() + " memory";
    if (std::string_view(space.data()) == "private") return unnamed;

    const bool is_local = std::string_view(space.data()) == "local";
    oclgrind::Memory& memory =
        is_local ? *group.getLocalMemory() : *launch.invocation().getContext()->getGlobalMemory();
    // A negative index borrows from the bits that number the buffer.
    const std::size_t span = memory.extractOffset(~std::size_t{0}) + 1;
    const std::size_t number = memory.extractBuffer(address + span / 2);
    const Buffers buffers = launch.buffers(group);
    const auto buffer = buffers.find({is_local, static_cast<std::uint32_t>(number)});
    if (buffer == buffers.end()) return unnamed;
    return access + " at byte " + std::to_string(static_cast<std::int64_t>(address - number * span)) + " of '" +
           buffer->second.name + "', which has " + std::to_string(buffer->second.bytes) + " bytes";
}

std::string id_text(oclgrind::Size3 id, std::size_t rank) {
    std::string text = std::to_string(id.x);
    for (unsigned axis = 1; axis < rank; ++axis) text += ", " + std::to_string(id[axis]);
    return rank > 1 ? "(" + text + ")" : text;
}

} // namespace

Json describe_fault(const Launch& launch, const std::string& message) {
    const oclgrind::KernelInvocation& invocation = launch.invocation();
    const oclgrind::WorkItem* item = invocation.getCurrentWorkItem();
    const oclgrind::WorkGroup* group = invocation.getCurrentWorkGroup();
    Json fault{{"message", gist_of(message)},
               {"kernel", invocation.getKernel()->getName()},
               {"program", identity_of(*invocation.getKernel()->getProgram())},
               {"source", invocation.getKernel()->getProgram()->getSource()}};
    if (group == nullptr) return fault;

    fault["message"] = with_buffer(gist_of(message), launch, *group);
    fault["who"] = item != nullptr ? "work-item " + id_text(item->getGlobalID(), invocation.getWorkDim())
                                   : "work-group " + id_text(group->getGroupID(), invocation.getWorkDim());
    if (LLVMValueRef at = handle_of(item != nullptr ? item->getCurrentInstruction() : group->getCurrentBarrier())) {
        fault["file"] = file_of(at);
        fault["line"] = LLVMGetDebugLocLine(at);
    }
    return fault;
}

} // namespace clcoll::explore
