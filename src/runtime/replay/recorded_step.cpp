#include "runtime/replay/recorded_step.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>

namespace clcoll::detail::runtime {
namespace {

class AsRecorded final : public Describer {
public:
    explicit AsRecorded(const Command::Launch& recorded) : recorded_(recorded) {}

    bool is_brief() const override { return recorded_.is_brief; }

    void describe(timeline::Span& launch) const override {
        const timeline::Span& first = recorded_.description;
        if (!first.name.empty()) launch.name = first.name;
        launch.plan = first.plan;
        launch.bytes = first.bytes;
    }

private:
    const Command::Launch& recorded_;
};

} // namespace

const Buffer& RecordedStep::buffer(Slot slot, std::int64_t step) const {
    std::int64_t cycle = 1;
    for (Slot other = successors[slot]; other != slot; other = successors[other]) ++cycle;
    for (std::int64_t moves = (step - number) % cycle; moves > 0; --moves) slot = successors[slot];
    return buffers[slot];
}

bool RecordedStep::has_operand(const std::function<bool(const Command::Operand&)>& test) const {
    const auto has_one = [&](const Command& command) { return std::ranges::any_of(command.operands, test); };
    return std::ranges::any_of(condition, has_one) || std::ranges::any_of(body, has_one);
}

bool RecordedStep::reads_step_number() const {
    return has_operand([this](const Command::Operand& operand) { return operand.slot == counter; });
}

bool RecordedStep::can_fail() const {
    return has_operand([](const Command::Operand& operand) {
        return operand.argument.role == Role::status && operand.argument.is_written;
    });
}

void RecordedStep::enqueue(std::span<const Command> commands, std::int64_t step, const Engine::Signals& status) const {
    boost::container::small_vector<Argument, 24> arguments;
    for (const Command& command : commands) {
        arguments.clear();
        for (const Command::Operand& operand : command.operands) {
            Argument argument = operand.argument;
            if (operand.slot) argument.buffer = &buffer(*operand.slot, step);
            if (!operand.indirect_bytes.empty()) argument.address = operand.indirect_bytes.data();
            if (argument.role == Role::status) argument.buffer = &status.buffer;
            if (argument.role == Role::status_tag) argument = by_value(status.tag);
            if (argument.role == Role::tag) argument = by_value(command.engine->next_tag(*arguments.back().buffer));
            if (argument.role == Role::turn) argument.bits ^= static_cast<std::uint64_t>((step - number) % 2);
            arguments.push_back(argument);
        }
        if (const auto* launch = std::get_if<Command::Launch>(&command.action)) {
            const AsRecorded describer(*launch);
            command.engine->launch(*launch->program, {arguments.data(), arguments.size()}, launch->grid, &describer);
        } else if (const auto* copy = std::get_if<Command::Copy>(&command.action)) {
            command.engine->copy(*arguments[0].buffer, copy->from_offset, *arguments[1].buffer, copy->to_offset,
                                 copy->bytes);
        } else if (const auto* exchange = std::get_if<Command::Exchange>(&command.action)) {
            exchange->carry({arguments.data(), arguments.size()});
        } else {
            command.engine->fill_with_zeros(*arguments[0].buffer, std::get<Command::Fill>(command.action).bytes);
        }
    }
}

} // namespace clcoll::detail::runtime
