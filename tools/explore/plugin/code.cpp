#include "code.hpp"

#include <cstring>
#include <string_view>

namespace clcoll::explore {
namespace {

std::string_view name_of(LLVMValueRef value) {
    std::size_t length = 0;
    const char* name = LLVMGetValueName2(value, &length);
    return {name, length};
}

Role role_of_calling(LLVMValueRef function) {
    if (name_of(function).starts_with("_ZL14__clcoll_watch")) return Role::watch;
    if (name_of(function) == "__clcoll_mute") return Role::mute;
    return LLVMIsDeclaration(function) != 0 ? Role::plain : Role::call;
}

Role role_of(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMBr:
    case LLVMSwitch: return Role::jump;
    case LLVMRet: return Role::leave;
    case LLVMCall: {
        LLVMValueRef function = LLVMGetCalledValue(instruction);
        return role_of_calling(LLVMIsAConstantExpr(function) != nullptr ? LLVMGetOperand(function, 0) : function);
    }
    default: return Role::plain;
    }
}

/// The call is `__clcoll_watch(__clcoll_mute(id), mode, value)`.
Watch describe_watch(LLVMValueRef call) {
    Watch watch;
    watch.id = static_cast<int>(LLVMConstIntGetSExtValue(LLVMGetOperand(LLVMGetOperand(call, 0), 0)));
    watch.mode = static_cast<WatchMode>(LLVMConstIntGetSExtValue(LLVMGetOperand(call, 1)));
    LLVMValueRef value = LLVMGetOperand(call, 2);
    LLVMTypeRef type = LLVMTypeOf(value);
    watch.is_array = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    if (watch.is_array) type = LLVMGetElementType(type);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        // The parameter's rows have no length, so look at what was cast to it.
        for (type = LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(value, 0)));
             LLVMGetTypeKind(type) == LLVMArrayTypeKind; type = LLVMGetElementType(type))
            watch.columns = LLVMGetArrayLength(type);
    }
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        watch.components = LLVMGetVectorSize(type);
        watch.padded_components = watch.components == 3 ? 4 : watch.components;
        type = LLVMGetElementType(type);
    }
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind) {
        // LLVM's integers have no sign, but the overload's mangled name ends in its type's letter.
        const char letter = name_of(LLVMGetCalledValue(call)).back();
        watch.number = std::string_view("htjm").find(letter) != std::string_view::npos ? 'u' : 's';
        watch.number_bytes = LLVMGetIntTypeWidth(type) / 8;
    } else if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind) {
        watch.number_bytes = 8;
    }
    return watch;
}

} // namespace

std::string file_of(LLVMValueRef instruction) {
    unsigned length = 0;
    const char* name = LLVMGetDebugLocFilename(instruction, &length);
    return length > 0 ? std::string(name, length) : std::string();
}

double Watch::decode(const unsigned char* bytes) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, number_bytes);
    if (number == 'u') return static_cast<double>(bits);
    if (number == 'f')
        return number_bytes == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    const std::size_t spare = 64 - 8 * number_bytes;
    return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
}

Code::Code(LLVMValueRef kernel) {
    for (LLVMValueRef function = LLVMGetFirstFunction(LLVMGetGlobalParent(kernel)); function != nullptr;
         function = LLVMGetNextFunction(function)) {
        if (role_of_calling(function) == Role::call) add_function(function);
    }
}

void Code::add_function(LLVMValueRef function) {
    const Branches& branches = branches_.emplace_back(function);
    const std::vector<LLVMBasicBlockRef> blocks = blocks_of(function);
    for (LLVMBasicBlockRef block : blocks) {
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction != nullptr;
             instruction = LLVMGetNextInstruction(instruction)) {
            Operation& operation = operations_[instruction];
            operation.instruction = instruction;
            operation.order = operations_.size();
            operation.line = file_of(instruction) == simulated_file ? LLVMGetDebugLocLine(instruction) : 0;
            operation.role = role_of(instruction);
            operation.scope = branches.scope_of(block);
            operation.branch = branches.selected_by(instruction);
            if (operation.branch != nullptr) operation.role = Role::select;
            if (operation.role != Role::watch) continue;
            operation.watch = describe_watch(instruction);
            has_watches_ = true;
        }
    }
    add_edges(blocks, branches);
}

void Code::add_edges(const std::vector<LLVMBasicBlockRef>& blocks, const Branches& branches) {
    // Backwards, so that the first jump back to a block that is met is the loop's last.
    std::unordered_map<LLVMBasicBlockRef, const Operation*> loop_ends;
    for (LLVMBasicBlockRef block : std::vector<LLVMBasicBlockRef>(blocks.rbegin(), blocks.rend())) {
        Operation& jump = operations_.at(LLVMGetBasicBlockTerminator(block));
        for (LLVMBasicBlockRef target : successors_of(jump.instruction)) {
            Edge& edge = jump.edges.emplace_back();
            if (const Scope decided = branches.decided_by(jump.instruction, target); decided.branch != nullptr) {
                Operation& decision = operations_.at(decided.branch->jump);
                decision.branch = decided.branch;
                decision.scope = decided.branch->scope;
                edge = {&decision, decided.arm};
            }
            if (operations_.at(LLVMGetFirstInstruction(target)).order <= jump.order)
                edge.loop_end = loop_ends.try_emplace(target, &jump).first->second;
        }
    }
}

const Operation* Code::find(const void* instruction) const {
    const auto found = operations_.find(instruction);
    return found != operations_.end() ? &found->second : nullptr;
}

} // namespace clcoll::explore
