#include "skeletons/resident/plan.hpp"

#include "skeletons/programs.hpp"
#include "skeletons/sizer.hpp"

#include <algorithm>
#include <set>

namespace clcoll::detail::skeletons {
namespace {

using runtime::Command;
using runtime::Slot;

/// Beyond these, the build takes too long, or the stages' own kernels gain more than their launches cost.
constexpr std::size_t most_stages = 24;
constexpr std::int64_t most_pieces_for_member = 4;
constexpr std::int64_t most_operations_alone_on_gpu = 512;
constexpr std::int64_t most_operations_alone_on_cpu = 16384;
/// A barrier takes about as long.
constexpr std::int64_t operations_of_phase = 256;

const RecordedStage* stage_of(const Command& command) {
    const auto* launch = std::get_if<Command::Launch>(&command.action);
    return launch != nullptr ? std::any_cast<RecordedStage>(&launch->notes) : nullptr;
}

const Specialization& specialization_for(const Command& command) {
    return specialization_of(*std::get<Command::Launch>(command.action).program);
}

bool can_be_resident(const Command& command) {
    const RecordedStage* stage = stage_of(command);
    if (stage == nullptr) return false;
    const ir::Kernel& kernel = *stage->kernel;
    const codegen::Config& config = specialization_for(command).config;
    return (kernel.has<ir::output::Arrays>() || kernel.is_reduction()) && kernel.traversal.cached.empty() &&
           !config.is_packed() && !config.outlines_math && !measure(kernel).has_handwritten_code;
}

class Planner {
public:
    Planner(const runtime::Engine& engine, const runtime::RecordedStep& step, std::int64_t longest)
        : engine_(engine), has_crew_(may_use_ptx(engine) && !runs_as_cpu(engine)), next_slot_(step.buffers.size()) {
        const std::int64_t units = engine.info().compute_units;
        const std::int64_t wanted = runs_as_cpu(engine) ? 1 : has_crew_ && longest > 256 * units ? 512 : 256;
        plan_.group_size = floor_power(allowed_group_size(engine, wanted));
        plan_.groups = has_crew_ ? std::clamp<std::int64_t>(ceil_div(longest, plan_.group_size), 1, units) : 1;
        plan_.piece = has_crew_ ? plan_.group_size : most_operations_alone_on_cpu;
        for (Slot slot = 0; slot < step.buffers.size(); ++slot) {
            if (step.moves(slot)) plan_.slots[slot] = true;
        }
        if (step.reads_step_number()) add({Phase::Kind::count_step}, {}, {step.counter});
    }

    void add_verdict(Slot verdict) { add({Phase::Kind::read_verdict}, {verdict}, {}); }

    /// False if it is too long.
    bool add_stage(const Command& command) {
        if (stage_of(command)->is_later_pass) return true;
        const Specialization& specialization = specialization_for(command);
        ResidentStage& stage = plan_.stages.emplace_back(bound_stage(command));
        const ir::Kernel& kernel = *stage.recorded->kernel;
        const std::int64_t turns = ceil_div(stage.bound, plan_.group_size * plan_.groups);
        const std::int64_t most = runs_as_cpu(engine_) ? most_operations_alone_on_cpu : most_operations_alone_on_gpu;
        if (turns > (has_crew_ ? most_pieces_for_member : most / std::max<std::int64_t>(specialization.operations, 1)))
            return false;
        plan_.operations += turns * measure(kernel).operations + operations_of_phase;
        plan_.has_loops = plan_.has_loops || stage.signature->has_loops;
        const std::int64_t folded_bytes =
            kernel.is_reduction() ? value_bytes(kernel) : struct_bytes(kernel, kernel.tally().terms);
        plan_.scratch_words = std::max(plan_.scratch_words, ceil_div(folded_bytes, 8));
        add_phases(stage);
        return true;
    }

    std::optional<ResidentPlan> finish() {
        auto arguments = std::ssize(plan_.slots);
        for (const ResidentStage& stage : plan_.stages)
            arguments += static_cast<std::int64_t>(stage.signature->argument_count() + ir::grid_axes);
        const bool fits = plan_.stages.size() <= most_stages && arguments <= most_direct_arguments(engine_) &&
                          plan_.scratch_words * 8 * plan_.group_size <= local_limit(engine_);
        return fits ? std::optional(std::move(plan_)) : std::nullopt;
    }

private:
    using Slots = std::set<Slot>;

    ResidentStage bound_stage(const Command& command) {
        const RecordedStage& recorded = *stage_of(command);
        const codegen::Signature& signature = specialization_for(command).signature;
        ResidentStage stage{&recorded, &signature, command.operands, recorded.bound};
        std::erase_if(stage.operands,
                      [](const Command::Operand& operand) { return operand.argument.role == runtime::Role::guard; });
        stage.operands.resize(signature.argument_count());
        const auto first_tally = stage.operands.size() - signature.tally_count;
        for (std::size_t k = first_tally; k < stage.operands.size(); ++k)
            plan_.own_buffers[*stage.operands[k].slot] = 8 * ceil_div(stage.bound, plan_.piece);
        // The reduction that closes a tally reads the pieces of this kernel, and not those that were recorded.
        for (const Command::Operand& operand : std::span(stage.operands).first(signature.inputs.size())) {
            const auto tally = plan_.own_buffers.find(*operand.slot);
            if (tally == plan_.own_buffers.end()) continue;
            stage.bound = tally->second / 8;
            const std::size_t length = recorded.kernel->nodes[recorded.kernel->length].slot();
            stage.operands[first_tally - signature.constants.size() + length].argument.bits =
                static_cast<std::uint64_t>(stage.bound);
        }
        return stage;
    }

    void add_phases(const ResidentStage& stage) {
        const std::size_t number = plan_.stages.size() - 1;
        const ir::Kernel& kernel = *stage.recorded->kernel;
        Slots reads;
        Slots writes;
        for (const Command::Operand& operand : stage.operands) {
            if (operand.slot) (operand.argument.is_written ? writes : reads).insert(*operand.slot);
        }
        const bool is_one_piece = stage.bound <= plan_.piece;
        if (!kernel.is_reduction())
            return add({Phase::Kind::store_pieces, number, is_one_piece && !overlap(reads, writes)}, reads, writes);
        std::optional<Slot> partials;
        if (!is_one_piece) {
            partials = next_slot_++;
            plan_.own_buffers[*partials] = value_bytes(kernel) * ceil_div(stage.bound, plan_.piece);
            add({Phase::Kind::fold_pieces, number, false, partials}, reads, {*partials});
            reads.insert(*partials);
        }
        add({Phase::Kind::fold_whole, number, true, partials}, reads, writes);
    }

    static bool overlap(const Slots& a, const Slots& b) {
        return std::ranges::any_of(a, [&](Slot slot) { return b.contains(slot); });
    }

    void add(Phase phase, const Slots& reads, const Slots& writes) {
        phase.meets_crew_first = overlap(reads, written_in_pieces_) || overlap(writes, touched_);
        if (phase.meets_crew_first) {
            written_in_pieces_.clear();
            touched_.clear();
        }
        if (!phase.is_done_by_each) written_in_pieces_.insert(writes.begin(), writes.end());
        touched_.insert(reads.begin(), reads.end());
        touched_.insert(writes.begin(), writes.end());
        for (const Slot slot : reads) plan_.slots.try_emplace(slot, false);
        for (const Slot slot : writes) plan_.slots[slot] = true;
        plan_.phases.push_back(phase);
    }

    const runtime::Engine& engine_;
    bool has_crew_;
    Slot next_slot_;
    ResidentPlan plan_;
    // Since the crew last met.
    Slots written_in_pieces_;
    Slots touched_;
};

} // namespace

std::optional<ResidentPlan> plan_resident(const runtime::Engine& engine, const runtime::RecordedStep& step) {
    std::int64_t longest = 1;
    for (const std::vector<Command>* commands : {&step.condition, &step.body}) {
        if (!std::ranges::all_of(*commands, can_be_resident)) return std::nullopt;
        for (const Command& command : *commands) longest = std::max(longest, stage_of(command)->bound);
    }
    Planner planner(engine, step, longest);
    const auto add_stage = [&](const Command& command) { return planner.add_stage(command); };
    if (!std::ranges::all_of(step.condition, add_stage)) return std::nullopt;
    if (step.verdict) planner.add_verdict(*step.verdict);
    return std::ranges::all_of(step.body, add_stage) ? planner.finish() : std::nullopt;
}

} // namespace clcoll::detail::skeletons
