#include "branches.hpp"

#include <algorithm>
#include <string_view>

namespace clcoll::explore {
namespace {

bool is_named(LLVMBasicBlockRef block, std::string_view prefix) {
    return std::string_view(LLVMGetBasicBlockName(block)).starts_with(prefix);
}

/// The form of the branch whose true arm this is, or null.
const char* form_opened_by(LLVMBasicBlockRef block) {
    if (is_named(block, "if.then")) return "if";
    if (is_named(block, "cond.true")) return "?:";
    if (is_named(block, "for.body") || is_named(block, "while.body") || is_named(block, "do.body")) return "loop";
    return nullptr;
}

/// Otherwise the arm is empty, and this is the code after the branch.
bool holds_arm(LLVMBasicBlockRef block) {
    return form_opened_by(block) != nullptr || is_named(block, "if.else") || is_named(block, "cond.false") ||
           is_named(block, "sw.bb") || is_named(block, "sw.default");
}

} // namespace

std::vector<LLVMBasicBlockRef> blocks_of(LLVMValueRef function) {
    std::vector<LLVMBasicBlockRef> blocks(LLVMCountBasicBlocks(function));
    LLVMGetBasicBlocks(function, blocks.data());
    return blocks;
}

std::vector<LLVMBasicBlockRef> successors_of(LLVMValueRef jump) {
    std::vector<LLVMBasicBlockRef> successors(LLVMGetNumSuccessors(jump));
    for (unsigned k = 0; k < successors.size(); ++k) successors[k] = LLVMGetSuccessor(jump, k);
    return successors;
}

Branches::Branches(LLVMValueRef function) {
    const std::vector<LLVMBasicBlockRef> blocks = blocks_of(function);
    // Backwards, since only a condition's last jump is sure to lead to both arms.
    for (LLVMBasicBlockRef block : std::vector<LLVMBasicBlockRef>(blocks.rbegin(), blocks.rend())) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsASwitchInst(jump) != nullptr) add_switch(jump);
        if (LLVMIsABranchInst(jump) != nullptr && LLVMIsConditional(jump) != 0) add_condition(jump);
    }
    nest(blocks);
    for (LLVMBasicBlockRef block : blocks) add_selections(block);
}

void Branches::add_condition(LLVMValueRef jump) {
    LLVMBasicBlockRef yes = LLVMGetSuccessor(jump, 0), no = LLVMGetSuccessor(jump, 1);
    if (form_opened_by(yes) == nullptr) std::swap(yes, no);
    const char* form = form_opened_by(yes);
    if (form == nullptr || entries_.contains(yes)) return;
    Branch& branch = branches_.emplace_back(Branch{form, jump, {{yes, "true"}, {no, "false"}}, {}});
    entries_[yes] = {&branch, 0};
    entries_[no] = {&branch, 1};
}

void Branches::add_switch(LLVMValueRef jump) {
    Branch& branch = branches_.emplace_back(Branch{"switch", jump, {}, {}});
    const std::vector<LLVMBasicBlockRef> targets = successors_of(jump);
    // The default is the first successor, and is listed last.
    for (std::size_t k = 1; k <= targets.size(); ++k) {
        LLVMBasicBlockRef target = targets[k % targets.size()];
        std::string label = "default";
        if (k < targets.size())
            label =
                "case " + std::to_string(LLVMConstIntGetSExtValue(LLVMGetOperand(jump, static_cast<unsigned>(2 * k))));
        const auto [entry, is_new] = entries_.try_emplace(target, Entry{&branch, branch.arms.size()});
        if (is_new)
            branch.arms.push_back({target, label});
        else if (entry->second.branch == &branch)
            branch.arms[entry->second.arm].label += ", " + label;
    }
}

void Branches::add_selections(LLVMBasicBlockRef block) {
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at != nullptr; at = LLVMGetNextInstruction(at)) {
        // A vector's lanes choose within one work-item.
        if (LLVMIsASelectInst(at) == nullptr ||
            LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(at, 0))) == LLVMVectorTypeKind)
            continue;
        selections_[at] =
            &branches_.emplace_back(Branch{"?:", at, {{nullptr, "true"}, {nullptr, "false"}}, scope_of(block)});
    }
}

void Branches::nest(const std::vector<LLVMBasicBlockRef>& blocks) {
    std::unordered_map<LLVMBasicBlockRef, std::size_t> first_predecessor;
    for (std::size_t k = 0; k < blocks.size(); ++k) {
        for (LLVMBasicBlockRef next : successors_of(LLVMGetBasicBlockTerminator(blocks[k])))
            first_predecessor.try_emplace(next, k);
    }

    struct OpenArm {
        Scope scope;
        std::size_t start;
    };
    std::vector<OpenArm> open;
    const auto innermost = [&] { return open.empty() ? Scope{} : open.back().scope; };
    for (std::size_t k = 0; k < blocks.size(); ++k) {
        // An arm ends at the first block that can be reached from before it.
        const std::size_t depth = open.size();
        const std::size_t reached_from = first_predecessor.try_emplace(blocks[k], k).first->second;
        while (!open.empty() && open.back().start > reached_from) open.pop_back();

        if (const auto entry = entries_.find(blocks[k]); entry != entries_.end()) {
            const auto [branch, arm] = entry->second;
            // The end of a `do` loop is reached only from within.
            open.erase(std::ranges::find(open, branch, [](const OpenArm& o) { return o.scope.branch; }), open.end());
            branch->scope = innermost();
            if (holds_arm(blocks[k])) open.push_back({{branch, arm}, k});
        } else if (is_named(blocks[k], "if.end") && open.size() == depth && innermost().arm == 1) {
            open.pop_back(); // So is the end of an `else` whose `if` returns.
        }
        scopes_[blocks[k]] = innermost();
    }
}

const Branch* Branches::selected_by(LLVMValueRef instruction) const {
    const auto found = selections_.find(instruction);
    return found != selections_.end() ? found->second : nullptr;
}

Scope Branches::decided_by(LLVMValueRef jump, LLVMBasicBlockRef target) const {
    const auto entry = entries_.find(target);
    if (entry == entries_.end() || (LLVMIsABranchInst(jump) != nullptr && LLVMIsConditional(jump) == 0)) return {};
    return {entry->second.branch, entry->second.arm};
}

} // namespace clcoll::explore
