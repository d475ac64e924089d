#include "algorithms/launcher.hpp"

#include "algorithms/status.hpp"
#include "algorithms/tuning.hpp"
#include "codegen/emit.hpp"

#include <clcoll/errors.hpp>

#include <array>

namespace clcoll::detail::algorithms {
namespace {

constexpr std::int64_t pack_alignment = 128;

/// The whole structure of a kernel as bytes, so that a hit compares everything and emits no text.
class Key {
public:
    Key(const ir::Kernel& kernel, const codegen::Form& form) {
        const ir::Fold& fold = kernel.fold;
        const std::array<std::size_t, 7> facts{kernel.length, kernel.presence, kernel.values.size(), fold.finish.size(),
                                               fold.commutes, fold.is_sum,     kernel.shifts_output};
        append(&form, 1);
        append(facts.data(), facts.size());
        for (const ir::IdList* roots : {&kernel.values, &fold.identity, &fold.combine, &fold.finish})
            append(roots->data(), roots->size());
        append(kernel.nodes.data(), kernel.nodes.size());
    }

    std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

private:
    template <class T>
        requires std::has_unique_object_representations_v<T>
    void append(const T* first, std::size_t count) {
        const auto* bytes = reinterpret_cast<const char*>(first);
        bytes_.insert(bytes_.end(), bytes, bytes + count * sizeof(T));
    }

    SmallVector<char, 1024> bytes_;
};

runtime::Program& program_for(runtime::Engine& engine, const ir::Kernel& kernel, const codegen::Signature& signature,
                              const codegen::Form& form) {
    const Key key(kernel, form);
    if (runtime::Program* program = engine.find_program(key.text())) return *program;
    if (signature.uses_doubles && !engine.info().has_fp64) {
        throw BuildError(
            "this computes in double, which " + engine.info().name +
            " does not have; write 0.5f instead of 0.5, and cast<float>(i) before a math function or mean");
    }
    return engine.build(key.text(), codegen::kernel_source(kernel, form));
}

} // namespace

std::string source_for(const runtime::Engine& engine, const ir::Kernel& kernel) {
    return codegen::kernel_source(kernel, choose_form(engine, kernel, codegen::Signature(kernel)));
}

Launcher::Launcher(runtime::Engine& engine, const Job& job)
    : engine_(engine), job_(job), signature_(job.kernel), form_(choose_form(engine, job.kernel, signature_)),
      program_(program_for(engine, job.kernel, signature_, form_)) {
    for (const Input& input : job.inputs) array::inherit(statuses_, input.fiber->statuses);
    shorten(engine, statuses_);
    if (signature_.can_fail) statuses_.push_back(own_status_ = array::make_status(engine));
}

std::int64_t Launcher::groups() const { return choose_groups(engine_, form_, job_.kernel, job_.bound); }

array::FiberList Launcher::make_outputs(std::int64_t capacity) const {
    array::FiberList outputs;
    for (const ir::Id id : job_.kernel.outputs())
        outputs.push_back(array::make_fiber(engine_, job_.kernel.nodes[id].type, capacity));
    return outputs;
}

void Launcher::add_buffer(const array::Fiber& fiber, bool is_output) {
    if (std::ssize(arguments_) < form_.direct_buffers) {
        arguments_.push_back(is_output ? runtime::writes(fiber.buffer) : runtime::reads(fiber.buffer));
        return;
    }
    packed_.push_back({&fiber, pack_bytes_, is_output});
    table_.push_back(static_cast<std::uint64_t>(pack_bytes_));
    pack_bytes_ += (fiber.bytes() / pack_alignment + 1) * pack_alignment;
}

void Launcher::add_number(std::uint64_t bits, std::int64_t bytes) {
    if (form_.is_packed()) {
        table_.push_back(bits);
    } else {
        arguments_.push_back({nullptr, false, static_cast<std::uint8_t>(bytes), bits});
    }
}

void Launcher::bind(std::span<const array::FiberPtr> outputs, std::int64_t output_offset) {
    arguments_.clear();
    packed_.clear();
    table_.clear();
    pack_bytes_ = 0;
    for (const Input& input : job_.inputs) add_buffer(*input.fiber, false);
    for (const array::FiberPtr& output : outputs) add_buffer(*output, true);
    if (own_status_) arguments_.push_back(runtime::writes(own_status_->buffer));
    for (std::size_t k = 0; k < job_.inputs.size(); ++k) {
        if (signature_.inputs[k]->tag != 0) add_number(static_cast<std::uint64_t>(job_.inputs[k].offset), 8);
    }
    if (job_.kernel.shifts_output) add_number(static_cast<std::uint64_t>(output_offset), 8);
    for (std::size_t k = 0; k < job_.constants.size(); ++k)
        add_number(job_.constants[k], ir::byte_size(signature_.constants[k]));
    if (form_.is_packed()) upload_pack();
}

void Launcher::upload_pack() {
    pack_.emplace(engine_.allocate(pack_bytes_, 1));
    table_buffer_.emplace(engine_.allocate(std::ssize(table_), 8, runtime::FirstUse::upload));
    engine_.upload(*table_buffer_, 0, 8 * std::ssize(table_), table_.data());
    for (const PackedFiber& entry : packed_) {
        if (!entry.is_output || job_.kernel.shifts_output)
            engine_.copy(entry.fiber->buffer, 0, *pack_, entry.offset, entry.fiber->bytes());
    }
    arguments_.push_back(runtime::writes(*pack_));
    arguments_.push_back(runtime::reads(*table_buffer_));
}

void Launcher::launch(std::int64_t groups, std::initializer_list<runtime::Argument> skeleton_arguments) {
    const std::size_t stage_arguments = arguments_.size();
    if (form_.is_cpu()) arguments_.push_back(runtime::by_value(groups));
    arguments_.insert(arguments_.end(), skeleton_arguments);
    engine_.launch(program_, as_span(arguments_), form_.is_cpu() ? cpu_grid(engine_) : groups, form_.group_size);
    arguments_.resize(stage_arguments);
    for (const PackedFiber& entry : packed_) {
        if (entry.is_output) engine_.copy(*pack_, entry.offset, entry.fiber->buffer, 0, entry.fiber->bytes());
    }
}

} // namespace clcoll::detail::algorithms
