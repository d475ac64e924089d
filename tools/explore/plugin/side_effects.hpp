#pragma once
// Notices when an annotation changes what the kernel sees. The real device runs without annotations, so the page would
// then show another computation than the one that gave the results.

#include "code.hpp"
#include "oclgrind.hpp"

#include <unordered_map>
#include <vector>

namespace clcoll::explore {

/// Follows one work-group.
class SideEffects {
public:
    void executed(const Operation& operation) {
        if (operation.role == Role::mute) is_in_annotation_ = true;
        if (operation.role == Role::watch) is_in_annotation_ = false;
    }

    /// The variables of a call take the places of those of earlier calls.
    void allocated(const oclgrind::Memory& memory, std::size_t address) { is_kernels(memory, address) = false; }

    /// Notes a write, and says whether it is a side effect. An expression may write its own temporaries and the
    /// variables of its calls, which are the private ones that the kernel has not written.
    bool written(const oclgrind::Memory& memory, std::size_t address) {
        if (memory.getAddressSpace() != oclgrind::AddrSpacePrivate) return is_in_annotation_;
        if (!is_in_annotation_) is_kernels(memory, address) = true;
        return is_in_annotation_ && is_kernels(memory, address);
    }

private:
    std::vector<bool>::reference is_kernels(const oclgrind::Memory& memory, std::size_t address) {
        std::vector<bool>& variables = variables_[&memory];
        const std::size_t number = memory.extractBuffer(address);
        if (number >= variables.size()) variables.resize(number + 1);
        return variables[number];
    }

    bool is_in_annotation_ = false;
    /// By each work-item's private memory.
    std::unordered_map<const oclgrind::Memory*, std::vector<bool>> variables_;
};

} // namespace clcoll::explore
