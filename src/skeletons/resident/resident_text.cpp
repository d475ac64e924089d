#include "skeletons/resident/resident_text.hpp"

#include "base/text.hpp"
#include "codegen/emit.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/programs/scoped_text.hpp"
#include "skeletons/sizer.hpp"

#include <fmt/format.h>

namespace clcoll::detail::skeletons {
namespace {

using codegen::definition;

class StepWriter {
public:
    StepWriter(const runtime::RecordedStep& step, const ResidentPlan& plan) : step_(step), plan_(plan) {
        for (const auto& [slot, is_written] : plan.slots) params_ += fmt::format("global void* slot{}, ", slot);
        for (const ResidentStage& stage : plan.stages) add_arguments(stage);
    }

    StepText finish() {
        std::string condition;
        std::string calls;
        for (const Phase& phase : plan_.phases) {
            if (phase.meets_crew_first) {
                calls += " \\\n    meet_crew(&crew);";
            } else if (&phase != plan_.phases.data()) {
                calls += " \\\n    meet_group();";
            }
            if (phase.kind == Phase::Kind::read_verdict) {
                condition = std::exchange(calls, "");
            } else {
                calls += " \\\n    " + call(phase);
            }
        }
        const std::string verdict = step_.verdict ? fmt::format("*(global uchar*)slot{}", *step_.verdict) : "true";
        return {
            concatenated({definition("GROUP", plan_.group_size), definition("SCRATCH_WORDS", plan_.scratch_words),
                          definition("STEP_PARAMS", params_), definition("CONDITION", condition),
                          definition("GOES_ON", verdict), definition("BODY", calls), definition("MOVE_ON", moves())}),
            std::move(numbers_)};
    }

private:
    std::string number(Type type, std::uint64_t bits) {
        numbers_.push_back({.size = static_cast<std::size_t>(ir::byte_size(type)), .bits = bits});
        params_ += fmt::format("{} number{}, ", codegen::storage_name(type), numbers_.size());
        return fmt::format("number{}", numbers_.size());
    }

    void add_arguments(const ResidentStage& stage) {
        const codegen::Signature& signature = *stage.signature;
        std::vector<std::string> arguments;
        for (std::size_t count = 0; const runtime::Command::Operand& operand : stage.operands) {
            if (operand.argument.role == runtime::Role::status) {
                arguments.emplace_back("status");
            } else if (operand.argument.role == runtime::Role::status_tag) {
                arguments.emplace_back("tag");
            } else if (operand.slot) {
                arguments.push_back(fmt::format("slot{}", *operand.slot));
            } else {
                const bool is_offset = count++ < signature.offset_count;
                const Type type = is_offset ? Type::i64 : signature.constants[count - 1 - signature.offset_count];
                arguments.push_back(number(type, operand.argument.bits));
            }
        }
        arguments_.push_back(fmt::to_string(fmt::join(arguments, ", ")));

        const ir::Traversal& traversal = stage.recorded->kernel->traversal;
        const ir::Grid grid = traversal.is_grid ? stage.recorded->grid : ir::Grid{{1, 1, 1, stage.bound}};
        std::vector<std::string> extents;
        for (ir::Id axis = 0; axis < ir::grid_axes; ++axis) {
            const bool is_used = axis + (traversal.is_grid ? traversal.rank : 1) >= ir::grid_axes;
            extents.push_back(is_used ? number(Type::u32, static_cast<std::uint64_t>(grid.extents[axis])) : "1");
        }
        extents_.push_back(fmt::format("(uint4)({})", fmt::join(extents, ", ")));
    }

    std::string call(const Phase& phase) const {
        if (phase.kind == Phase::Kind::count_step)
            return fmt::format("if (get_local_id(0) == 0) *(global long*)slot{} = step;", step_.counter);
        const bool stores = phase.kind == Phase::Kind::store_pieces;
        const char* name = stores                                   ? "store_pieces"
                           : phase.kind == Phase::Kind::fold_pieces ? "fold_pieces"
                                                                    : "fold_whole";
        const std::string partials = phase.partials ? fmt::format(", slot{}", *phase.partials) : stores ? "" : ", 0";
        return fmt::format("{}_{}({}, {}, scratch, {}{});", name, phase.stage, arguments_[phase.stage],
                           phase.is_done_by_each ? "0, 1" : "crew.member, crew.members", extents_[phase.stage],
                           partials);
    }

    std::string moves() const {
        std::string taken;
        std::string given;
        for (runtime::Slot slot = 0; slot < step_.buffers.size(); ++slot) {
            if (!step_.moves(slot)) continue;
            taken += fmt::format("global void* const next{} = slot{}; ", slot, step_.successors[slot]);
            given += fmt::format("slot{0} = next{0}; ", slot);
        }
        return taken + given;
    }

    const runtime::RecordedStep& step_;
    const ResidentPlan& plan_;
    std::string params_;
    std::vector<runtime::Argument> numbers_;
    // Of each stage.
    std::vector<std::string> arguments_;
    std::vector<std::string> extents_;
};

} // namespace

StepText step_text(const runtime::RecordedStep& step, const ResidentPlan& plan) {
    return StepWriter(step, plan).finish();
}

std::string resident_source(const runtime::Engine& engine, const ResidentPlan& plan, const std::string& macros) {
    const codegen::Config config{.group_size = narrow(plan.group_size),
                                 .is_portable = engine.options().portable_kernels,
                                 .has_ptx = may_use_ptx(engine),
                                 .has_own_math = runtime::has_poor_vector_math(engine.info())};
    // What a stage only reads, another writes in the same launch.
    std::string source = definition("restrict", "");
    if (plan.group_size == 1) source += "#undef barrier\n" + definition("barrier(flags)", "");
    for (std::size_t number = 0; const ResidentStage& stage : plan.stages) {
        const ir::Kernel& kernel = *stage.recorded->kernel;
        const std::string skeleton = concatenated(
            {definition("PIECE", fmt::format("{}U", plan.piece)), definition("IS_REDUCTION", kernel.is_reduction()),
             definition("IS_GRID", kernel.traversal.is_grid), kernel.is_reduction() ? kernels::fold : "",
             kernels::resident_stage});
        source += "#pragma OPENCL FP_CONTRACT ON\n" +
                  runtime::scoped_text(codegen::kernel_source(kernel, config, skeleton), std::to_string(number++));
    }
    return concatenated(
        {source, macros, definition("HAS_PTX", config.has_ptx), kernels::common, kernels::crew, kernels::resident});
}

} // namespace clcoll::detail::skeletons
