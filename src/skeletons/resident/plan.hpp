#pragma once
// How the stages of a recorded step follow each other inside one kernel, and where its groups must wait for each other.

#include "runtime/replay/recorded_step.hpp"
#include "skeletons/stage_launcher.hpp"

#include <map>
#include <optional>
#include <vector>

namespace clcoll::detail::skeletons {

struct ResidentStage {
    const RecordedStage* recorded;
    const codegen::Signature* signature;
    /// In the order of the signature.
    std::vector<runtime::Command::Operand> operands;
    std::int64_t bound;
};

struct Phase {
    enum class Kind : std::uint8_t { count_step, store_pieces, fold_pieces, fold_whole, read_verdict };

    Kind kind;
    std::size_t stage = 0;
    /// Each group does all of it and writes the same values, which saves the barrier after it.
    bool is_done_by_each = true;
    /// Where a reduction keeps the totals of its pieces.
    std::optional<runtime::Slot> partials = std::nullopt;
    bool meets_crew_first = false;
};

struct ResidentPlan {
    std::int64_t group_size = 1;
    std::int64_t groups = 1;
    std::int64_t piece = 1;
    /// Of local memory, for each work-item.
    std::int64_t scratch_words = 1;
    /// What one work-item does in a step, without its loops.
    std::int64_t operations = 0;
    bool has_loops = false;
    std::vector<ResidentStage> stages;
    std::vector<Phase> phases;
    /// The bytes of each slot that needs a buffer other than the recorded one, for the totals of pieces.
    std::map<runtime::Slot, std::int64_t> own_buffers;
    /// Those that the kernel takes, and whether it writes each.
    std::map<runtime::Slot, bool> slots;
};

/// Empty unless the step is small, and has only stores and reductions. The plan refers to the step.
std::optional<ResidentPlan> plan_resident(const runtime::Engine& engine, const runtime::RecordedStep& step);

} // namespace clcoll::detail::skeletons
