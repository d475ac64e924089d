#include "skeletons/programs.hpp"

#include "codegen/emit.hpp"
#include "codegen/handwritten.hpp"
#include "skeletons/skeleton.hpp"

#include <clcoll/errors.hpp>

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

namespace clcoll::detail::skeletons {
namespace {

using Key = SmallVector<char, 1024>;

template <class T>
    requires std::has_unique_object_representations_v<T>
void append(Key& key, std::span<const T> list) {
    const auto count = static_cast<ir::Id>(list.size());
    const std::size_t start = key.size();
    key.resize(start + sizeof count + list.size_bytes(), boost::container::default_init);
    std::memcpy(&key[start], &count, sizeof count);
    std::memcpy(key.data() + start + sizeof count, list.data(), list.size_bytes());
}

/// The whole structure of a kernel as bytes, so that a hit has compared everything. The bindings stop compiling when a
/// member is added, which therefore cannot be forgotten here.
void write_key(const ir::Kernel& kernel, Key& key) {
    const auto& [sink, nodes, length, presence, values, fold, tally, shifts_output, spacings, statements, targets, rank,
                 read_axis, cached, halo, prefers_scalars, rounds_each_operation, runs_in_order, key_count] = kernel;
    const auto& [identity, combine, finish, commutes, is_sum, sums, restarts, is_steady] = fold;
    // The first byte must not be a letter, with which the names of the library's own kernels start.
    const std::array<ir::Id, 16> facts{static_cast<ir::Id>(sink),
                                       length,
                                       presence,
                                       shifts_output,
                                       statements,
                                       rank,
                                       read_axis,
                                       halo,
                                       prefers_scalars,
                                       rounds_each_operation,
                                       runs_in_order,
                                       key_count,
                                       commutes,
                                       is_sum,
                                       restarts,
                                       is_steady};
    append<ir::Id>(key, facts);
    for (const ir::IdList* list : {&values, &cached, &identity, &combine, &finish, &sums}) append(key, as_span(*list));
    append(key, as_span(nodes));
    append(key, as_span(spacings));
    append(key, as_span(targets));
    if (!kernel.has_tally()) return;
    for (const ir::IdList* list : {&tally.values, &tally.fold.identity, &tally.fold.combine, &tally.fold.sums})
        append(key, as_span(*list));
}

std::string source_of(const ir::Kernel& kernel, const codegen::Config& config) {
    return codegen::kernel_source(kernel, config, skeleton_of(kernel.sink).text(kernel, config));
}

} // namespace

runtime::Program& program_for(runtime::Engine& engine, const ir::Kernel& kernel) {
    Key bytes;
    write_key(kernel, bytes);
    const std::string_view key(bytes.data(), bytes.size());
    if (runtime::Program* program = engine.find_program(key)) return *program;

    Specialization specialization = choose_specialization(engine, kernel);
    if (specialization.signature.uses_doubles && !engine.info().has_fp64) {
        throw BuildError("this computes in double, which " + engine.info().name +
                         " does not have; write 0.5f instead of 0.5, and cast<float>(i) before a math function");
    }
    const std::string source = source_of(kernel, specialization.config);
    try {
        const bool can_idle = skeleton_of(kernel.sink).can_idle;
        return engine.build(key, source, std::move(specialization), can_idle ? idle_cpu_grid(engine) : std::nullopt);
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
