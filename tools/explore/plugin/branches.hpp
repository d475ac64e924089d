#pragma once
// Recovers the source's branches from a function's blocks. Unoptimised, clang lays blocks out in source order and names
// them after their statements. A condition with `&&`, `||` or `!` becomes several jumps, some of them inverted, so a
// branch is known by the blocks that it leads to.

#include <llvm-c/Core.h>

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace clcoll::explore {

struct Branch;

/// The innermost arm that holds a block, if any.
struct Scope {
    const Branch* branch = nullptr;
    std::size_t arm = 0;
};

struct Arm {
    LLVMBasicBlockRef block = nullptr;
    std::string label;
};

struct Branch {
    /// "if", "?:", "loop" or "switch".
    std::string form;
    /// The last jump of its condition, or the selection that stands for it.
    LLVMValueRef jump = nullptr;
    /// But for a switch, the true arm and then the false one.
    std::vector<Arm> arms;
    Scope scope;
};

class Branches {
public:
    explicit Branches(LLVMValueRef function);

    /// The arm that a conditional jump enters by going to `target`; none while its condition is still undecided.
    Scope decided_by(LLVMValueRef jump, LLVMBasicBlockRef target) const;
    /// The `?:` that an instruction is, or null. With constant arms, clang makes it a selection and no jump.
    const Branch* selected_by(LLVMValueRef instruction) const;
    Scope scope_of(LLVMBasicBlockRef block) const { return scopes_.at(block); }

private:
    void add_condition(LLVMValueRef jump);
    void add_switch(LLVMValueRef jump);
    void add_selections(LLVMBasicBlockRef block);
    void nest(const std::vector<LLVMBasicBlockRef>& blocks);

    struct Entry {
        Branch* branch;
        std::size_t arm;
    };
    std::deque<Branch> branches_;
    std::unordered_map<LLVMBasicBlockRef, Entry> entries_;
    std::unordered_map<LLVMBasicBlockRef, Scope> scopes_;
    std::unordered_map<LLVMValueRef, const Branch*> selections_;
};

std::vector<LLVMBasicBlockRef> blocks_of(LLVMValueRef function);
std::vector<LLVMBasicBlockRef> successors_of(LLVMValueRef jump);

} // namespace clcoll::explore
