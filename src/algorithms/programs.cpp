#include "algorithms/programs.hpp"

#include "codegen/emit.hpp"
#include "codegen/handwritten.hpp"

#include <clcoll/errors.hpp>

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

namespace clcoll::detail::algorithms {
namespace {

using Key = SmallVector<char, 1024>;

/// The whole structure of a kernel as bytes, so that a hit has compared everything.
void write_key(const ir::Kernel& kernel, Key& key) {
    static_assert(std::has_unique_object_representations_v<ir::Node>);
    const ir::Fold& fold = kernel.fold;
    const auto count = [](const auto& list) { return static_cast<ir::Id>(list.size()); };
    const std::array<ir::Id, 23> facts{static_cast<ir::Id>(kernel.sink),
                                       kernel.length,
                                       kernel.presence,
                                       kernel.statements,
                                       kernel.rank,
                                       kernel.read_axis,
                                       kernel.halo,
                                       count(kernel.cached),
                                       kernel.prefers_scalars,
                                       kernel.rounds_each_operation,
                                       kernel.key_count,
                                       kernel.shifts_output,
                                       fold.commutes,
                                       fold.is_sum,
                                       fold.restarts,
                                       fold.is_steady,
                                       kernel.runs_in_order,
                                       count(kernel.values),
                                       count(kernel.targets),
                                       count(kernel.spacings),
                                       count(fold.identity),
                                       count(fold.combine),
                                       count(fold.finish)};
    const std::array<std::span<const std::byte>, 9> pieces{
        std::as_bytes(std::span(facts)),        std::as_bytes(as_span(kernel.values)),
        std::as_bytes(as_span(fold.identity)),  std::as_bytes(as_span(fold.combine)),
        std::as_bytes(as_span(fold.finish)),    std::as_bytes(as_span(kernel.nodes)),
        std::as_bytes(as_span(kernel.targets)), std::as_bytes(as_span(kernel.spacings)),
        std::as_bytes(as_span(kernel.cached))};
    std::size_t size = 0;
    for (const std::span<const std::byte> piece : pieces) size += piece.size();
    key.resize(size, boost::container::default_init);
    char* out = key.data();
    for (const std::span<const std::byte> piece : pieces) {
        std::memcpy(out, piece.data(), piece.size());
        out += piece.size();
    }
}

} // namespace

runtime::Program& program_for(runtime::Engine& engine, const ir::Kernel& kernel) {
    Key bytes;
    write_key(kernel, bytes);
    const std::string_view key(bytes.data(), bytes.size());
    if (runtime::Program* program = engine.find_program(key)) return *program;

    Layout layout = choose_layout(engine, kernel);
    if (layout.signature.uses_doubles && !engine.info().has_fp64) {
        throw BuildError("this computes in double, which " + engine.info().name +
                         " does not have; write 0.5f instead of 0.5, and cast<float>(i) before a math function");
    }
    const std::string source = codegen::kernel_source(kernel, layout.form);
    try {
        const bool can_idle = kernel.sink != ir::Sink::each && kernel.sink != ir::Sink::histogram;
        return engine.build(key, source, std::move(layout), can_idle ? idle_cpu_grid(engine) : std::nullopt);
    } catch (const BuildError&) {
        // NVIDIA ignores `#line`, so only a function that is built alone gets its errors in the user's own lines.
        for (const std::string& function : codegen::handwritten_functions(as_span(kernel.nodes)))
            engine.build_handwritten(function + "kernel void from_source(int unused) {}\n", "from_source");
        throw;
    }
}

const Layout& layout_of(const runtime::Program& program) { return std::any_cast<const Layout&>(notes_of(program)); }

std::string source_for(const runtime::Engine& engine, const ir::Kernel& kernel) {
    return codegen::kernel_source(kernel, choose_layout(engine, kernel).form);
}

} // namespace clcoll::detail::algorithms
