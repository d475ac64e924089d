#include "runtime/replay/recorder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

/// A longer step has nothing to gain from being recorded.
constexpr std::size_t most_commands = 1024;

bool is_among(std::span<const Slot> slots, Slot slot) { return std::ranges::count(slots, slot) > 0; }

/// Each slot of the state takes over the buffer in which the step left that fiber. A slot whose buffer is taken so, and
/// that is not of the state, gets the one that has become free.
std::vector<Slot> successors_of(std::size_t slots, std::span<const Slot> state, std::span<const Slot> next_state) {
    std::vector<Slot> successors(slots);
    std::iota(successors.begin(), successors.end(), Slot{0});
    for (std::size_t k = 0; k < state.size(); ++k) successors[state[k]] = next_state[k];
    for (const Slot freed : state) {
        if (is_among(next_state, freed)) continue;
        Slot last = freed;
        while (is_among(state, last)) last = successors[last];
        successors[last] = freed;
    }
    return successors;
}

} // namespace

Recorder::Recorder(const Engine& engine, std::span<const Buffer* const> state, const Buffer& counter,
                   const Buffer* guard)
    : engine_(engine), guard_(guard) {
    for (const Buffer* fiber : state) step_.state.push_back(slot_of(*fiber));
    step_.counter = slot_of(counter);
}

void Recorder::give_up() {
    const std::lock_guard lock(mutex_);
    forget();
}

void Recorder::forget() {
    is_recording_ = false;
    step_.buffers.clear();
}

Slot Recorder::slot_of(const Buffer& buffer) {
    const auto [entry, is_new] = slots_.try_emplace(&buffer.allocation(), uses_.size());
    if (!is_new) return entry->second;
    uses_.emplace_back();
    step_.buffers.push_back(buffer.another_owner());
    return entry->second;
}

void Recorder::note_fresh(const Buffer& buffer) {
    const std::lock_guard lock(mutex_);
    if (is_recording_) uses_[slot_of(buffer)].is_fresh = true;
}

bool Recorder::is_foreign(const Buffer* buffer) const {
    if (buffer == nullptr) return false;
    const auto holds_it = [buffer](const std::shared_ptr<Engine>& member) { return member.get() == &buffer->engine(); };
    const bool is_of_context = &buffer->engine() == &engine_ ||
                               (engine_.team() != nullptr && std::ranges::any_of(engine_.team()->members, holds_it));
    return !is_of_context || buffer->is_shared() || buffer->host_address() != nullptr;
}

void Recorder::note(Engine* engine, Command::Action action, std::span<const Argument> arguments) {
    const auto names_foreign = [this](const Argument& argument) { return is_foreign(argument.buffer); };
    const std::lock_guard lock(mutex_);
    if (!is_recording_ || commands_.size() == most_commands || std::ranges::any_of(arguments, names_foreign))
        return forget();
    Command& command = commands_.emplace_back(std::move(action), engine);
    for (const Argument& argument : arguments) {
        Command::Operand& operand = command.operands.emplace_back(argument);
        if (argument.buffer != nullptr && argument.role != Role::status) operand.slot = slot_of(*argument.buffer);
        if (operand.slot && argument.is_written) uses_[*operand.slot].last_write = commands_.size();
        if (argument.address != nullptr)
            operand.indirect_bytes.assign(static_cast<const char*>(argument.address), argument.size);
        operand.argument.buffer = nullptr;
        operand.argument.address = nullptr;
    }
}

void Recorder::note_launch(Engine& engine, Program& program, std::span<const Argument> arguments, const NdRange& grid,
                           const Describer* describer) {
    Command::Launch launch{&program, grid, {}, {}};
    if (describer != nullptr) {
        describer->describe(launch.description);
        launch.notes = describer->notes();
        launch.is_brief = describer->is_brief();
    }
    note(&engine, std::move(launch), arguments);
}

void Recorder::end_condition(const Buffer& verdict) {
    const std::lock_guard lock(mutex_);
    if (!is_recording_) return;
    condition_length_ = commands_.size();
    step_.verdict = slot_of(verdict);
}

bool Recorder::is_own(Slot slot) const {
    return uses_[slot].is_fresh || is_among(step_.state, slot) || slot == step_.counter;
}

std::vector<std::uint64_t> Recorder::host_choices() const {
    std::vector<std::uint64_t> words;
    const auto add = [&](auto... numbers) { (words.push_back(static_cast<std::uint64_t>(numbers)), ...); };
    for (const Command& command : commands_) {
        if (const auto* launch = std::get_if<Command::Launch>(&command.action)) {
            add(reinterpret_cast<std::uintptr_t>(launch->program));
            for (const std::size_t size : launch->grid.global) add(size);
        } else if (const auto* copy = std::get_if<Command::Copy>(&command.action)) {
            add(copy->from_offset, copy->to_offset, copy->bytes);
        } else if (const auto* exchange = std::get_if<Command::Exchange>(&command.action)) {
            for (const std::int64_t number : exchange->moves) add(number);
        } else {
            add(std::get<Command::Fill>(command.action).bytes);
        }
        for (const Command::Operand& operand : command.operands) {
            if (operand.argument.role != Role::data) continue;
            add(operand.argument.bits);
            for (const char byte : operand.indirect_bytes) add(byte);
            if (operand.slot && !is_own(*operand.slot))
                add(reinterpret_cast<std::uintptr_t>(&step_.buffers[*operand.slot].allocation()));
        }
    }
    return words;
}

/// The others need not be repeated. Among them is whatever fills a cache, which other threads may be reading by now.
std::vector<char> Recorder::find_varying_commands() {
    std::vector<char> varies(commands_.size());
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (std::size_t k = 0; k < commands_.size(); ++k) {
            const auto brings_change = [this](const Command::Operand& operand) {
                return operand.is_data() && uses_[*operand.slot].varies;
            };
            // Every rank must take part in an exchange, and what it brings may vary in another.
            const bool is_exchange = std::holds_alternative<Command::Exchange>(commands_[k].action);
            if (varies[k] != 0 || (!is_exchange && std::ranges::none_of(commands_[k].operands, brings_change)))
                continue;
            varies[k] = 1;
            has_grown = true;
            for (const Command::Operand& operand : commands_[k].operands) {
                if (operand.is_data() && uses_[*operand.slot].last_write > k) uses_[*operand.slot].varies = true;
            }
        }
    }
    return varies;
}

/// Whether the step has changed nothing but its state, and nothing but the state has kept a result of it.
bool Recorder::leaves_all_else_alone(std::span<const Slot> next_state) const {
    for (Slot slot = 0; slot < uses_.size(); ++slot) {
        const Use& use = uses_[slot];
        const bool is_kept = !step_.buffers[slot].is_only_owner();
        const bool is_changed = use.last_write != 0 || use.varies;
        if (!is_own(slot) && (is_changed || !is_kept)) return false;
        if (use.varies && is_kept && !is_among(next_state, slot)) return false;
    }
    return true;
}

std::optional<RecordedStep> Recorder::finish(std::span<const Buffer* const> next_state) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(is_recording_, false)) return std::nullopt;
    std::vector<Slot> next;
    for (const Buffer* fiber : next_state) next.push_back(slot_of(*fiber));
    for (const Slot slot : next) uses_[slot].varies = true;
    for (const Slot slot : step_.state) uses_[slot].varies = true;
    uses_[step_.counter].varies = true;
    // The body might overwrite a verdict that does not vary itself.
    if (step_.verdict && uses_[*step_.verdict].last_write > condition_length_) uses_[*step_.verdict].varies = true;
    const std::vector<char> varies = find_varying_commands();
    if (!leaves_all_else_alone(next)) {
        forget();
        return std::nullopt;
    }
    step_.host_choices = host_choices();
    for (std::size_t k = 0; k < commands_.size(); ++k) {
        if (varies[k] != 0) (k < condition_length_ ? step_.condition : step_.body).push_back(std::move(commands_[k]));
    }
    step_.successors = successors_of(uses_.size(), step_.state, next);
    return std::move(step_);
}

} // namespace clcoll::detail::runtime
