#include "skeletons/programs.hpp"

#include "codegen/emit.hpp"
#include "codegen/handwritten.hpp"
#include "skeletons/skeleton.hpp"

#include <clcoll/errors.hpp>

#include <utility>

namespace clcoll::detail::skeletons {
namespace {

std::string source_of(const ir::Kernel& kernel, const codegen::Config& config) {
    return codegen::kernel_source(kernel, config, skeleton_of(kernel).text(kernel, config));
}

runtime::Building building_of(const ir::Kernel& kernel, const codegen::Config& config) {
    if (measure(kernel).has_handwritten_code) return runtime::Building::at_once;
    // A GPU's compiler may take the pragma that forbids multiply-adds for the whole program.
    return kernel.rounds_each_operation && !config.is_cpu() ? runtime::Building::alone : runtime::Building::with_others;
}

} // namespace

runtime::Program& program_for(runtime::Engine& engine, const ir::SharedKernel& shared, bool is_guarded) {
    const std::string guarded_key = is_guarded ? '\1' + std::string(shared.key()) : std::string();
    const runtime::ProgramKey key =
        is_guarded ? runtime::ProgramKey(guarded_key) : runtime::ProgramKey(shared.key(), shared.hash());
    if (runtime::Program* program = engine.find_program(key)) return *program;

    const ir::Kernel& kernel = *shared;
    Specialization specialization = choose_specialization(engine, kernel);
    specialization.config.is_guarded = is_guarded;
    if (specialization.signature.uses_doubles && !engine.info().has_fp64) {
        throw BuildError("this computes in double, which " + engine.info().name +
                         " does not have; write 0.5f instead of 0.5, and cast<float>(i) before a math function");
    }
    runtime::KernelText text{source_of(kernel, specialization.config), building_of(kernel, specialization.config),
                             skeleton_of(kernel).can_idle ? idle_cpu_grid(engine) : std::nullopt};
    try {
        return engine.request_program(key.bytes, std::move(text), std::move(specialization));
    } catch (const BuildError&) {
        // NVIDIA ignores `#line`, so only a function that is built alone gets its errors in the user's own lines.
        for (const std::string& function : codegen::handwritten_functions(as_span(kernel.nodes)))
            engine.build_handwritten(function + "kernel void from_source(int unused) {}\n", "from_source");
        throw;
    }
}

const Specialization& specialization_of(const runtime::Program& program) {
    return std::any_cast<const Specialization&>(notes_of(program));
}

std::string source_for(const runtime::Engine& engine, const ir::Kernel& kernel) {
    return source_of(kernel, choose_specialization(engine, kernel).config);
}

} // namespace clcoll::detail::skeletons
