#pragma once
// A stage made ready to run: its sizes chosen, its kernel found or built, its arguments in order.

#include "ir/shared_kernel.hpp"
#include "skeletons/launcher.hpp"
#include "skeletons/tuning.hpp"

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

namespace clcoll::detail::skeletons {

using array::Input;

/// A kernel with its values.
struct Job {
    const ir::SharedKernel& kernel;
    std::span<const Input> inputs;
    std::span<const std::uint64_t> constants;
    /// No fewer than the stage's length.
    std::int64_t bound;
    const ir::Grid& grid;
    /// What was fused, for the timeline.
    std::string_view plan = {};
    /// Where the kernel records its failures. If there are none, the launcher makes them.
    std::span<const array::StatusPtr> statuses = {};
};

/// What a recording keeps of the launch of a stage.
struct RecordedStage {
    ir::SharedKernel kernel;
    std::int64_t bound;
    ir::Grid grid;
    /// Whether an earlier launch began the same stage.
    bool is_later_pass;
};

class StageLauncher final : public Launcher, runtime::Describer {
public:
    /// `also_read` are outputs whose contents matter.
    StageLauncher(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> also_read = {});

    const codegen::Config& config() const { return specialization_.config; }
    const codegen::Signature& signature() const { return specialization_.signature; }
    std::int64_t bound() const { return job_.bound; }
    std::int64_t groups() const;

    /// Fresh outputs, one for each of the kernel's.
    array::FiberList make_outputs(std::int64_t capacity) const;
    /// Whether a CPU should write these outputs past its cache.
    bool bypasses_cache(std::span<const array::FiberPtr> outputs) const;
    /// Sets where the following launches write.
    void bind(std::span<const array::FiberPtr> outputs, std::int64_t output_offset = 0);
    /// The tally has this many pieces. Without this call it has one for each group.
    void tally_in(std::int64_t pieces);
    /// Once launched: a fiber for each field of the tally, with an element for each piece.
    const array::FiberList& tally() const { return tally_; }
    void launch(std::int64_t groups, std::initializer_list<runtime::Argument> skeleton_arguments = {});

private:
    struct PackedFiber {
        const array::Fiber* fiber;
        std::int64_t offset;
        bool is_output;
    };

    void add_buffer(const array::Fiber& fiber, bool is_output);
    void add_number(std::uint64_t bits, std::int64_t bytes);
    void add_status(const runtime::Argument& record, std::int64_t tag);
    void upload_pack();
    bool is_brief() const override;
    void describe(timeline::Span& launch) const override;
    std::any notes() const override { return RecordedStage{job_.kernel, job_.bound, job_.grid, passes_ > 1}; }

    Job job_;
    const runtime::Buffer* guard_;
    runtime::Program& program_;
    const Specialization& specialization_;
    array::StatusList own_statuses_;
    array::FiberList tally_;
    const array::Status* input_status_ = nullptr;
    SmallVector<runtime::Argument, 24> arguments_;
    std::span<const array::FiberPtr> outputs_;
    int passes_ = 0;

    // Used only over the device's argument limit.
    std::vector<PackedFiber> packed_;
    std::vector<std::uint64_t> table_;
    std::int64_t pack_bytes_ = 0;
    std::optional<runtime::Buffer> pack_;
    std::optional<runtime::Buffer> table_buffer_;
};

} // namespace clcoll::detail::skeletons
