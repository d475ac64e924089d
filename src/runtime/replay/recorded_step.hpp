#pragma once
// The commands of one step of an iteration, ready to be enqueued again. They name their buffers by slot. A step leaves
// the next state in other slots than it found the last in, so the buffers move on between slots at each step.

#include "runtime/engine.hpp"

#include <any>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace clcoll::detail::runtime {

using Slot = std::size_t;

struct Command {
    struct Launch {
        Program* program;
        NdRange grid;
        timeline::Span description;
        std::any notes;
        bool is_brief = false;
    };

    struct Copy {
        std::int64_t from_offset;
        std::int64_t to_offset;
        std::int64_t bytes;
    };

    struct Fill {
        std::int64_t bytes;
    };

    /// Data that the host carries between the members of a team.
    struct Exchange {
        /// What goes where, for telling two steps apart.
        std::vector<std::int64_t> moves;
        std::function<void(std::span<const Argument>)> carry;
    };

    using Action = std::variant<Launch, Copy, Fill, Exchange>;

    struct Operand {
        /// Without its buffer or address.
        Argument argument;
        /// Only data and guards have one.
        std::optional<Slot> slot = std::nullopt;
        std::string indirect_bytes = {};

        bool is_data() const { return slot && argument.role == Role::data; }
    };

    Action action;
    /// Null for an exchange.
    Engine* engine;
    std::vector<Operand> operands;
};

struct RecordedStep {
    /// What lies in the slot during that step.
    const Buffer& buffer(Slot slot, std::int64_t step) const;
    bool moves(Slot slot) const { return successors[slot] != slot; }
    /// Whether any command has an operand that passes the test.
    bool has_operand(const std::function<bool(const Command::Operand&)>& test) const;
    bool reads_step_number() const;
    bool can_fail() const;
    /// Every kernel records its failures in `status`.
    void enqueue(std::span<const Command> commands, std::int64_t step, const Engine::Signals& status) const;

    /// That of the step which was recorded.
    std::int64_t number = 0;
    /// Its kernels, plain numbers and outside buffers: whatever a variable of the host could make differ between steps.
    std::vector<std::uint64_t> host_choices;
    std::vector<Buffer> buffers;
    /// A slot takes over the buffer of this other one at the next step.
    std::vector<Slot> successors;
    /// Those that leave in `verdict` whether to go on, and those of the step itself.
    std::vector<Command> condition;
    std::vector<Command> body;
    std::optional<Slot> verdict;
    /// It holds the number of the step.
    Slot counter = 0;
    /// Where each fiber of the state lies before a step.
    std::vector<Slot> state;
};

} // namespace clcoll::detail::runtime
