#include "skeletons/radix_sort/radix_sort.hpp"

#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/launcher.hpp"
#include "skeletons/sizer.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

namespace clcoll::detail::skeletons {
namespace {

using codegen::definition;
using runtime::by_value;
using runtime::reads;
using runtime::writes;

constexpr std::int64_t digits = 256;
constexpr std::int64_t survey_group = 512;
constexpr std::int64_t survey_loads = 8;
constexpr std::int64_t survey_groups_per_unit = 4;
constexpr std::int64_t portable_group = 256;
constexpr std::int64_t portable_runs_per_unit = 12;
/// Fewer keys are not worth another core.
constexpr std::int64_t least_cpu_run = 1 << 15;
/// radix_buckets_cpu.cl does not build unless its `Buckets` fit.
constexpr std::int64_t buckets_bytes = 20 << 10;
/// A look-back state keeps two of its bits for flags.
constexpr std::int64_t max_narrow_count = (std::int64_t{1} << 30) - (1 << 16);

struct MoveTuning {
    std::int64_t group_size;
    std::int64_t items;
};

/// Measured on the H100 and H200.
MoveTuning sweep_tuning(std::int64_t key_bytes, std::int64_t payload_bytes) {
    if (std::max(key_bytes, payload_bytes) == 8) return {256, 18};
    return payload_bytes > 0 ? MoveTuning{512, 15} : MoveTuning{384, 22};
}

/// The same without a look-back. Each row of radix_rank.cl has a table in local memory, and the keys take the rest.
MoveTuning run_tuning(const runtime::Engine& engine, std::int64_t key_bytes, std::int64_t payload_bytes) {
    constexpr std::int64_t usual_row = 16;
    const std::int64_t bytes = std::max({key_bytes, payload_bytes, std::int64_t{4}});
    MoveTuning tuning{floor_power(allowed_group_size(engine, portable_group)),
                      bytes == 8 || payload_bytes > 0 ? 8 : 16};
    const auto local_bytes = [&] {
        const std::int64_t lanes = shuffling_lanes(engine, tuning.group_size);
        const std::int64_t rows = ceil_div(tuning.group_size, lanes > 0 ? std::min(lanes, usual_row) : usual_row);
        return digits * (4 * rows + 8) + tuning.group_size * (tuning.items * bytes + 5);
    };
    while (local_bytes() > local_limit(engine) && tuning.items > 1) {
        if (tuning.items > 12) {
            tuning.items = 12;
        } else if (tuning.group_size > 1) {
            tuning.group_size /= 2;
        } else {
            tuning.items /= 2;
        }
    }
    return tuning;
}

enum class Step : std::uint8_t { count, offsets, move, survey, plan, sample, finish, whole };
constexpr std::array step_names{"count", "offsets", "move", "survey", "plan", "sample", "finish", "whole"};

std::string step_macros() {
    std::string macros;
    for (std::size_t k = 0; k < step_names.size(); ++k)
        macros += definition(boost::algorithm::to_upper_copy(std::string(step_names[k]), std::locale::classic()),
                             static_cast<int>(k));
    return macros;
}

/// One kernel may take several steps, so its name alone would not tell them apart on the timeline.
class RadixStep final : public runtime::Describer {
public:
    RadixStep(Step step, std::int64_t place, std::int64_t keys) : step_(step), place_(place), keys_(keys) {}

    bool is_brief() const override { return keys_ <= 1 << 20; }

    void describe(timeline::Span& launch) const override {
        launch.name = fmt::format("radix sort: {}", step_names.at(static_cast<std::size_t>(step_)));
        if (step_ <= Step::move) launch.name += fmt::format(", byte {}", place_);
    }

private:
    Step step_;
    std::int64_t place_;
    std::int64_t keys_;
};

class RadixSort {
public:
    RadixSort(runtime::Engine& engine, const RadixInput& input)
        : engine_(engine), launcher_(engine), input_(input), places_(ir::byte_size(input.keys->type)),
          payload_type_(input.payload ? input.payload->type : input.positions), output_(make_pair()),
          spare_(places_ > 1 ? make_pair() : output_),
          plan_(array::make_zeros(engine, Type::u64, places_ * (digits + 1))) {}

    RadixOutput run() {
        const std::int64_t payload_bytes = payload_type_ ? ir::byte_size(*payload_type_) : 0;
        const MoveTuning sweep = sweep_tuning(places_, payload_bytes);
        if (runs_as_cpu(engine_)) {
            run_on_cpu();
        } else if (may_use_ptx(engine_) && allowed_group_size(engine_, sweep.group_size) == sweep.group_size &&
                   engine_.info().local_memory_bytes >= 48 << 10) {
            run_sweeps(sweep);
        } else {
            run_in_runs(run_tuning(engine_, places_, payload_bytes));
        }
        for (const array::FiberPtr& fiber : {input_.keys, input_.payload, input_.count}) {
            if (fiber) launcher_.inherit(fiber->statuses());
        }
        launcher_.merge_statuses();
        launcher_.pass_statuses_to(std::array{output_.keys, output_.payload});
        return output_;
    }

private:
    struct Program {
        runtime::Program& built;
        std::int64_t group_size;
    };

    RadixOutput make_pair() const {
        return {array::make_fiber(engine_, input_.keys->type, input_.bound),
                payload_type_ ? array::make_fiber(engine_, *payload_type_, input_.bound) : nullptr};
    }

    static std::string_view bits_name(Type type) {
        return codegen::storage_name(ir::unsigned_of_size(ir::byte_size(type)));
    }

    std::string key_macros() const {
        const Type key = input_.keys->type;
        return concatenated({definition("Key", bits_name(key)), definition("IS_SIGNED", ir::is_signed_integer(key)),
                             definition("IS_FLOAT", ir::is_float(key)),
                             definition("INFINITE_KEY", codegen::literal_text(Type::u64, ir::worst_bits(Op::min, key))),
                             definition("DESCENDS", input_.direction.descends),
                             definition("PUTS_NAN_FIRST", input_.direction.puts_nan_first && ir::is_float(key))});
    }

    /// Only the kernels that move keys differ by their payload.
    std::string payload_macros(bool moves) const {
        return concatenated({definition("Payload", bits_name(moves ? payload_type_.value_or(Type::u8) : Type::u8)),
                             definition("HAS_PAYLOAD", moves && payload_type_),
                             definition("ENUMERATES", moves && input_.positions)});
    }

    Program program(const char* name, std::string_view helpers, std::string_view text, std::int64_t group_size,
                    bool moves, const std::string& more_macros = "") const {
        const std::string key =
            fmt::format("// {}\n{}{}{}{}{}", name, definition("GROUP", group_size), definition("DIGITS", digits),
                        key_macros(), payload_macros(moves), more_macros);
        return {launcher_.program(key, {kernels::common, kernels::radix, helpers, text}, idle_cpu_grid(engine_)),
                group_size};
    }

    void launch(const Program& program, std::int64_t groups, Step step, std::int64_t place,
                std::initializer_list<runtime::Argument> more = {}) const {
        const auto pass = [](const array::FiberPtr& fiber, auto way) {
            return fiber ? way(fiber->buffer()) : runtime::no_buffer();
        };
        SmallVector<runtime::Argument, 16> arguments{reads(input_.keys->buffer()),  writes(output_.keys->buffer()),
                                                     writes(spare_.keys->buffer()), pass(input_.payload, reads),
                                                     pass(output_.payload, writes), pass(spare_.payload, writes),
                                                     writes(plan_->buffer()),       pass(input_.count, reads),
                                                     by_value(input_.bound),        by_value(place)};
        arguments.insert(arguments.end(), more);
        const RadixStep named(step, place, input_.bound);
        launcher_.launch(program.built, as_span(arguments), groups, program.group_size, &named);
    }

    void run_on_cpu() const {
        const Program all = program("radix_cpu", kernels::radix_buckets_cpu, kernels::radix_cpu, 1, true,
                                    concatenated({step_macros(), definition("BUCKETS_BYTES", buckets_bytes),
                                                  definition("PORTABLE", engine_.options().portable_kernels)}));
        const std::int64_t runs = std::clamp<std::int64_t>(input_.bound / least_cpu_run, 1, cpu_grid(engine_));
        const runtime::Buffer counts = engine_.allocate(runs * digits, 8);
        const runtime::Buffer buckets = engine_.allocate(buckets_bytes, 1);
        const auto run_step = [&](std::int64_t place, Step step) {
            launch(all, cpu_grid(engine_), step, place,
                   {writes(counts), writes(buckets), by_value(runs),
                    by_value(std::int64_t{engine_.info().compute_units}), by_value(static_cast<std::int64_t>(step))});
        };
        if (runs == 1) return run_step(0, Step::whole);
        for (const Step step : {Step::sample, Step::survey, Step::plan}) run_step(0, step);
        for (std::int64_t place = 0; place < places_; ++place) {
            for (const Step step : {Step::count, Step::offsets, Step::move}) run_step(place, step);
        }
        run_step(0, Step::finish);
    }

    void make_plan_on_gpu(const runtime::Argument& states, std::int64_t tile, std::int64_t words_per_tile) const {
        const std::int64_t table = std::max(counting_table_size(engine_), places_ * digits);
        const Program survey = program(
            "radix_survey", concatenated({kernels::wide_count, kernels::radix_count_gpu}), kernels::radix_survey_gpu,
            allowed_group_size(engine_, may_use_ptx(engine_) ? survey_group : portable_group), false,
            definition("TABLE_SIZE", table) + definition("LOADS", survey_loads));
        // A group's counts have 32 bits.
        const std::int64_t most =
            std::max(engine_.info().compute_units * survey_groups_per_unit, (input_.bound >> 31) + 1);
        launch(survey, std::clamp<std::int64_t>(ceil_div(input_.bound, survey.group_size * survey_loads), 1, most),
               Step::survey, 0, {states, by_value(tile), by_value(words_per_tile)});
        launch(program("radix_plan", "", kernels::radix_plan_gpu, allowed_group_size(engine_, 128), false), 1,
               Step::plan, 0);
    }

    std::int64_t state_bytes() const { return input_.bound <= max_narrow_count ? 4 : 8; }

    std::string sums_text(std::int64_t group_size) const {
        return concatenated(
            {warp_text(shuffling_lanes(engine_, group_size), may_use_ptx(engine_)), kernels::group_sums});
    }

    Program mover(MoveTuning tuning, bool looks_back) const {
        return program(
            "radix_move",
            concatenated({sums_text(tuning.group_size), looks_back ? kernels::ptx_memory : "", kernels::radix_rank}),
            kernels::radix_move_gpu, tuning.group_size, true,
            concatenated({definition("ITEMS", tuning.items), definition("LOOKS_BACK", looks_back),
                          definition("Count", "uint"), definition("State", state_bytes() == 4 ? "uint" : "ulong")}));
    }

    void run_sweeps(MoveTuning tuning) const {
        if (state_bytes() == 8) --tuning.items; // Wider offsets need its local memory.
        const Program sweep = mover(tuning, true);
        const std::int64_t tile = tuning.group_size * tuning.items;
        const std::int64_t tiles = std::max<std::int64_t>(ceil_div(input_.bound, tile), 1);
        const runtime::Buffer states = engine_.allocate(2 * tiles * digits, state_bytes());
        make_plan_on_gpu(writes(states), tile, digits * state_bytes() / 4);
        for (std::int64_t place = 0; place < places_; ++place)
            launch(sweep, tiles, Step::move, place, {writes(states), by_value(tiles)});
    }

    void run_in_runs(MoveTuning tuning) const {
        make_plan_on_gpu(runtime::no_buffer(), 1, 0);
        const std::int64_t tile = tuning.group_size * tuning.items;
        const std::int64_t most =
            std::max(engine_.info().compute_units * portable_runs_per_unit, (input_.bound >> 31) + 1);
        const std::int64_t runs = std::clamp<std::int64_t>(ceil_div(input_.bound, tile), 1, most);
        const runtime::Buffer counts = engine_.allocate(runs * digits, 8);
        const auto for_step = [&](Step step) {
            return program("radix_runs", concatenated({sums_text(tuning.group_size), kernels::radix_count_gpu}),
                           kernels::radix_runs_gpu, tuning.group_size, false,
                           concatenated({step_macros(), definition("STEP", static_cast<int>(step)),
                                         definition("LOADS", survey_loads), definition("Count", "ulong")}));
        };
        const std::array programs{for_step(Step::count), for_step(Step::offsets), mover(tuning, false)};
        for (std::int64_t place = 0; place < places_; ++place) {
            launch(programs[0], runs, Step::count, place, {writes(counts), by_value(runs), by_value(tile)});
            launch(programs[1], digits, Step::offsets, place, {writes(counts), by_value(runs), by_value(tile)});
            launch(programs[2], runs, Step::move, place, {writes(counts), by_value(runs)});
        }
    }

    runtime::Engine& engine_;
    Launcher launcher_;
    const RadixInput& input_;
    std::int64_t places_;
    std::optional<Type> payload_type_;
    RadixOutput output_;
    RadixOutput spare_;
    array::FiberPtr plan_;
};

} // namespace

RadixOutput radix_sort(runtime::Engine& engine, const RadixInput& input) { return RadixSort(engine, input).run(); }

} // namespace clcoll::detail::skeletons
