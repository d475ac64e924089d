#include "recorder.hpp"

#include <utility>

namespace clcoll::explore {
namespace {

constexpr std::size_t max_group_events = std::size_t{1} << 20;

oclgrind::TypedValue operand_of(const oclgrind::WorkItem& item, LLVMValueRef value) {
    return item.getOperand(reinterpret_cast<const llvm::Value*>(value));
}

unsigned successor_taken(const oclgrind::WorkItem& item, const Operation& jump) {
    if (jump.edges.size() == 1) return 0;
    const std::uint64_t condition = operand_of(item, LLVMGetOperand(jump.instruction, 0)).getUInt();
    if (LLVMIsASwitchInst(jump.instruction) == nullptr) return condition != 0 ? 0 : 1;
    for (unsigned k = 1; k < jump.edges.size(); ++k) {
        if (LLVMConstIntGetZExtValue(LLVMGetOperand(jump.instruction, 2 * k)) == condition) return k;
    }
    return 0;
}

Event event_at(const Operation* operation, Kind kind, const oclgrind::Memory& memory, std::size_t address) {
    const Buffer buffer{memory.getAddressSpace() == oclgrind::AddrSpaceLocal,
                        static_cast<std::uint32_t>(memory.extractBuffer(address))};
    return {operation, kind, buffer, memory.extractOffset(address)};
}

} // namespace

oclgrind::TypedValue watched_operand(const oclgrind::WorkItem& item, const Operation& call) {
    return operand_of(item, LLVMGetOperand(call.instruction, 2));
}

Recorder::Recorder(const Code& code, const oclgrind::WorkGroup& group, std::uint64_t index)
    : code_(code), group_(group) {
    const oclgrind::Size3 size = group.getGroupSize();
    trace_.index = index;
    trace_.items.resize(size.x * size.y * size.z);
}

ItemTrace& Recorder::trace_of(const oclgrind::WorkItem& item) {
    const oclgrind::Size3 id = item.getLocalID(), size = group_.getGroupSize();
    return trace_.items[id.x + size.x * (id.y + size.y * id.z)];
}

void Recorder::add(ItemTrace& item, Event event, const unsigned char* data) {
    if (is_muted_ || event.operation == nullptr || item.size() >= max_group_events / trace_.items.size()) return;
    event.data = trace_.bytes.size();
    if (data != nullptr) trace_.bytes.insert(trace_.bytes.end(), data, data + event.size);
    item.push_back(event);
}

void Recorder::executed(const oclgrind::WorkItem& item, const Operation& operation) {
    switch (operation.role) {
    case Role::plain:
        if (atomic_) add(trace_of(item), *std::exchange(atomic_, std::nullopt), atomic_target_);
        break;
    case Role::jump: jumped(item, operation); break;
    case Role::select: {
        const bool is_true = operand_of(item, LLVMGetOperand(operation.instruction, 0)).getUInt() != 0;
        add(trace_of(item), {&operation, Kind::decide, {}, is_true ? 0U : 1U});
        break;
    }
    case Role::call: add(trace_of(item), {&operation, Kind::call}); break;
    case Role::leave: add(trace_of(item), {&operation, Kind::leave}); break;
    case Role::mute: is_muted_ = true; break;
    case Role::watch: watched(item, operation); break;
    }
}

void Recorder::jumped(const oclgrind::WorkItem& item, const Operation& jump) {
    const Edge& edge = jump.edges[successor_taken(item, jump)];
    add(trace_of(item), {edge.decision, Kind::decide, {}, edge.arm});
    add(trace_of(item), {edge.loop_end, Kind::repeat});
}

void Recorder::watched(const oclgrind::WorkItem& item, const Operation& call) {
    is_muted_ = false;
    const oclgrind::TypedValue value = watched_operand(item, call);
    if (!call.watch.is_array) {
        add(trace_of(item), {&call, Kind::watch, {}, 0, value.size * value.num}, value.data);
    } else if (const oclgrind::Memory& memory = *group_.getLocalMemory(); memory.isAddressValid(value.getPointer())) {
        add(trace_of(item), event_at(&call, Kind::watch, memory, value.getPointer()));
    }
}

void Recorder::accessed(const oclgrind::WorkItem* item, Kind kind, const oclgrind::Memory& memory, std::size_t address,
                        std::size_t size, const unsigned char* written) {
    if (memory.getAddressSpace() == oclgrind::AddrSpacePrivate || !memory.isAddressValid(address, size)) return;
    const Operation* operation =
        code_.find(item != nullptr ? item->getCurrentInstruction() : group_.getCurrentBarrier());
    Event event = event_at(operation, kind, memory, address);
    event.size = static_cast<std::uint32_t>(size);
    if (kind == Kind::atomic) {
        atomic_ = event;
        atomic_target_ = static_cast<const unsigned char*>(memory.getPointer(address));
    } else {
        add(item != nullptr ? trace_of(*item) : trace_.items.front(), event, written);
    }
}

void Recorder::passed_barrier(std::uint32_t fences) {
    const Operation* barrier = code_.find(group_.getCurrentBarrier());
    for (ItemTrace& item : trace_.items) add(item, {barrier, Kind::barrier, {}, fences});
}

} // namespace clcoll::explore
