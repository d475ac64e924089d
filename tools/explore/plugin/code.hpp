#pragma once
// What each instruction of a program means to the recorder. LLVM is read through its C interface, which is stable and
// quick to compile.

#include "branches.hpp"
#include "journal.hpp"

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace clcoll::explore {

/// LLVM's C handle of one of its C++ values.
inline LLVMValueRef handle_of(const void* value) { return static_cast<LLVMValueRef>(const_cast<void*>(value)); }

std::string file_of(LLVMValueRef instruction);

/// The call that an annotation became.
struct Watch {
    int id = 0;
    WatchMode mode = WatchMode::once;
    bool is_array = false;
    /// Of one number: 'f' for floating point, 's' for signed and 'u' for unsigned.
    char number = 'f';
    std::size_t number_bytes = 4;
    /// The numbers in a vector, and those that it takes up in an array.
    std::size_t components = 1, padded_components = 1;
    /// Of an array of arrays; otherwise 0.
    std::size_t columns = 0;

    double decode(const unsigned char* bytes) const;
};

struct Operation;

/// What it means for a jump to go to one of its targets.
struct Edge {
    /// The branch that this decides, if any.
    const Operation* decision = nullptr;
    std::size_t arm = 0;
    /// If this repeats a loop, the loop's last jump, where the work-items wait for each other.
    const Operation* loop_end = nullptr;
};

enum class Role : std::uint8_t { plain, jump, select, call, leave, mute, watch };

struct Operation {
    LLVMValueRef instruction = nullptr;
    /// Grows along a function's source.
    std::size_t order = 0;
    /// 0 outside the program's own file.
    unsigned line = 0;
    Role role = Role::plain;
    Scope scope;
    /// The branch whose last jump or selection this is.
    const Branch* branch = nullptr;
    /// One for each successor of a jump.
    std::vector<Edge> edges;
    Watch watch;
};

class Code {
public:
    explicit Code(LLVMValueRef kernel);

    /// Null inside the functions that annotations call.
    const Operation* find(const void* instruction) const;
    bool has_watches() const { return has_watches_; }

private:
    void add_function(LLVMValueRef function);
    void add_edges(const std::vector<LLVMBasicBlockRef>& blocks, const Branches& branches);

    std::deque<Branches> branches_;
    std::unordered_map<const void*, Operation> operations_;
    bool has_watches_ = false;
};

} // namespace clcoll::explore
