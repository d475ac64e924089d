#include "skeletons/stage_launcher.hpp"

#include "runtime/replay/recorder.hpp"
#include "skeletons/programs.hpp"
#include "skeletons/status.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

constexpr std::int64_t pack_alignment = 128;
constexpr std::int64_t most_brief_operations = 1 << 26;

} // namespace

StageLauncher::StageLauncher(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> also_read)
    : Launcher(engine), job_(job), guard_(runtime::Recorder::guard_for(engine)),
      program_(program_for(engine, job.kernel, guard_ != nullptr)), specialization_(specialization_of(program_)) {
    for (const Input& input : job.inputs) inherit(input.fiber->statuses());
    for (const array::FiberPtr& fiber : also_read) inherit(fiber->statuses());
    merge_statuses(specialization_.signature.needs_input_status ? 1 : max_statuses);
    if (!statuses().empty()) input_status_ = statuses()[0].get();
    own_statuses_.assign(job.statuses.begin(), job.statuses.end());
    while (own_statuses_.size() < specialization_.signature.status_count)
        own_statuses_.push_back(array::make_status(engine));
    inherit(own_statuses_);
}

std::int64_t StageLauncher::groups() const { return choose_groups(engine(), specialization_, job_.bound); }

array::FiberList StageLauncher::make_outputs(std::int64_t capacity) const {
    array::FiberList outputs;
    for (std::size_t k = 0; k < job_.kernel->output_count(); ++k)
        outputs.push_back(array::make_fiber(engine(), job_.kernel->output_type(k), capacity));
    return outputs;
}

/// An output that is also read is in the cache already.
bool StageLauncher::bypasses_cache(std::span<const array::FiberPtr> outputs) const {
    std::int64_t bytes = 0;
    for (const array::FiberPtr& output : outputs) {
        if (std::ranges::count(job_.inputs, output.get(), &Input::fiber) > 0 || !output->is_aligned()) return false;
        bytes += job_.bound * ir::byte_size(output->type);
    }
    return bytes > engine().info().cache_bytes;
}

void StageLauncher::add_buffer(const array::Fiber& fiber, bool is_output) {
    if (std::ssize(arguments_) < specialization_.config.direct_buffers) {
        arguments_.push_back(is_output ? runtime::writes(fiber.buffer()) : runtime::reads(fiber.buffer()));
        return;
    }
    packed_.push_back({&fiber, pack_bytes_, is_output});
    table_.push_back(static_cast<std::uint64_t>(pack_bytes_));
    pack_bytes_ += (fiber.bytes() / pack_alignment + 1) * pack_alignment;
}

void StageLauncher::add_number(std::uint64_t bits, std::int64_t bytes) {
    if (specialization_.config.is_packed()) {
        table_.push_back(bits);
    } else {
        arguments_.push_back({.size = static_cast<std::size_t>(bytes), .bits = bits});
    }
}

void StageLauncher::add_status(const runtime::Argument& record, std::int64_t tag) {
    arguments_.push_back(in_role(runtime::Role::status, record));
    arguments_.push_back(in_role(runtime::Role::status_tag, runtime::by_value(tag)));
}

void StageLauncher::bind(std::span<const array::FiberPtr> outputs, std::int64_t output_offset) {
    outputs_ = outputs;
    arguments_.clear();
    packed_.clear();
    table_.clear();
    pack_bytes_ = 0;
    for (const Input& input : job_.inputs) add_buffer(*input.fiber, false);
    for (const array::FiberPtr& output : outputs) add_buffer(*output, true);
    for (const array::StatusPtr& status : own_statuses_) add_status(runtime::writes(status->buffer), status->tag);
    if (specialization_.signature.needs_input_status) {
        input_status_ != nullptr ? add_status(runtime::reads(input_status_->buffer), input_status_->tag)
                                 : add_status(runtime::no_buffer(), 0);
    }
    if (guard_ != nullptr) arguments_.push_back(in_role(runtime::Role::guard, runtime::reads(*guard_)));
    for (std::size_t k = 0; k < job_.inputs.size(); ++k) {
        if (specialization_.signature.inputs[k].tag != 0)
            add_number(static_cast<std::uint64_t>(job_.inputs[k].offset), 8);
    }
    if (job_.kernel->shifts_output()) add_number(static_cast<std::uint64_t>(output_offset), 8);
    for (std::size_t k = 0; k < job_.constants.size(); ++k)
        add_number(job_.constants[k], ir::byte_size(specialization_.signature.constants[k]));
    if (specialization_.config.is_packed()) upload_pack();
}

void StageLauncher::upload_pack() {
    pack_.emplace(engine().allocate(pack_bytes_, 1));
    table_buffer_.emplace(engine().allocate(std::ssize(table_), 8, runtime::FirstUse::upload));
    engine().upload(*table_buffer_, 0, 8 * std::ssize(table_), table_.data());
    for (const PackedFiber& entry : packed_) {
        if (!entry.is_output || job_.kernel->keeps_outputs())
            engine().copy(entry.fiber->buffer(), 0, *pack_, entry.offset, entry.fiber->bytes());
    }
    arguments_.push_back(runtime::writes(*pack_));
    arguments_.push_back(runtime::reads(*table_buffer_));
}

bool StageLauncher::is_brief() const {
    return specialization_.has_known_cost && job_.bound <= most_brief_operations / (specialization_.operations + 1);
}

void StageLauncher::tally_in(std::int64_t pieces) {
    for (const ir::Id value : job_.kernel->tally().terms)
        tally_.push_back(array::make_fiber(engine(), job_.kernel->nodes[value].type, pieces));
}

void StageLauncher::launch(std::int64_t groups, std::initializer_list<runtime::Argument> skeleton_arguments) {
    const std::size_t stage_arguments = arguments_.size();
    if (tally_.empty()) tally_in(groups);
    for (const array::FiberPtr& field : tally_) arguments_.push_back(runtime::writes(field->buffer()));
    if (specialization_.config.is_cpu()) arguments_.push_back(runtime::by_value(groups));
    arguments_.insert(arguments_.end(), skeleton_arguments);
    ++passes_;
    Launcher::launch(program_, as_span(arguments_), specialization_.config.is_cpu() ? cpu_grid(engine()) : groups,
                     specialization_.config.group_size, this);
    arguments_.resize(stage_arguments);
    for (const PackedFiber& entry : packed_) {
        if (entry.is_output) engine().copy(*pack_, entry.offset, entry.fiber->buffer(), 0, entry.fiber->bytes());
    }
}

} // namespace clcoll::detail::skeletons
