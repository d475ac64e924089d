#include "split/replay.hpp"

#include "split/collectives.hpp"

#include <algorithm>
#include <cstring>

namespace clcoll::detail::split {
namespace {

using runtime::Command;

class TeamReplay {
public:
    TeamReplay(Team& team, const runtime::RecordedStep& step)
        : team_(team), step_(step), home_(*team.members[team.home]),
          can_fail_(!holds_everywhere(team, !step.can_fail())) {
        for (const auto& member : team.members) statuses_.push_back(member ? array::make_status(*member) : nullptr);
    }

    Replayed run(std::int64_t max_steps) {
        const bool is_counted = step_.reads_step_number();
        std::int64_t number = step_.number + 1;
        for (; number < max_steps; ++number) {
            if (!enqueue(step_.condition, number) || (step_.verdict && (has_failed() || !goes_on(number)))) break;
            if (is_counted) home_.upload(step_.buffers[step_.counter], 0, sizeof number, &number);
            if (!enqueue(step_.body, number)) break;
        }
        has_failed();
        return {number, failure_};
    }

private:
    /// False if it stopped at a failure.
    bool enqueue(std::span<const Command> commands, std::int64_t number) {
        return std::ranges::all_of(commands, [&](const Command& command) {
            if (std::holds_alternative<Command::Exchange>(command.action) && has_failed()) return false;
            step_.enqueue({&command, 1}, number, status_of(command.engine));
            return true;
        });
    }

    /// The engine that stands for the team works on its home.
    const array::Status& status_of(const runtime::Engine* engine) const {
        for (std::size_t k = 0; k < team_.size(); ++k) {
            if (engine != nullptr && team_.members[k].get() == engine) return *statuses_[k];
        }
        return *statuses_[team_.home];
    }

    bool goes_on(std::int64_t number) {
        bool verdict = false;
        home_.count_host_wait();
        home_.download(step_.buffer(*step_.verdict, number), 0, sizeof verdict, &verdict);
        return verdict;
    }

    bool has_failed() {
        if (!can_fail_ || failure_.failure != 0) return can_fail_;
        const std::vector<Bytes> records = gather_bytes(team_, [this](std::size_t k) {
            Bytes record(sizeof failure_);
            array::StatusRecord own;
            team_.members[k]->count_host_wait();
            team_.members[k]->download(statuses_[k]->buffer, 0, sizeof own, &own);
            if (own.tag == statuses_[k]->tag) std::memcpy(record.data(), &own, sizeof own);
            return record;
        });
        for (const Bytes& record : records) {
            if (failure_.failure == 0) std::memcpy(static_cast<void*>(&failure_), record.data(), sizeof failure_);
        }
        return failure_.failure != 0;
    }

    Team& team_;
    const runtime::RecordedStep& step_;
    runtime::Engine& home_;
    bool can_fail_;
    std::vector<array::StatusPtr> statuses_;
    array::StatusRecord failure_;
};

} // namespace

Replayed replay(Team& team, const runtime::RecordedStep& step, std::int64_t max_steps) {
    Replayed result;
    on_processes(team, [&] { result = TeamReplay(team, step).run(max_steps); });
    return result;
}

} // namespace clcoll::detail::split
