#include "runtime/backlog.hpp"

#include "runtime/process/shutdown.hpp"
#include "runtime/programs/build_notice.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

/// A build takes about 100 ms however little it holds, so it is worth waiting this long for another kernel.
constexpr std::chrono::milliseconds host_pause(5);
constexpr std::chrono::milliseconds longest_gathering(50);
constexpr std::size_t most_kernels_at_once = 24;
constexpr std::size_t most_waiting_commands = 4096;

bool have_conflict(std::span<const Argument> earlier, std::span<const Argument> later) {
    return std::ranges::any_of(earlier, [later](const Argument& a) {
        return a.buffer != nullptr && std::ranges::any_of(later, [&a](const Argument& b) {
                   return b.buffer != nullptr && &a.buffer->allocation() == &b.buffer->allocation() &&
                          (a.is_written || b.is_written);
               });
    });
}

void count_uses(std::span<const Argument> arguments, int change) {
    for (const Argument& argument : arguments) {
        if (argument.buffer == nullptr) continue;
        Allocation& allocation = argument.buffer->allocation();
        (argument.is_written ? allocation.waiting_writes : allocation.waiting_reads) += change;
    }
}

} // namespace

Backlog::~Backlog() {
    Lock lock(mutex_);
    is_closing_ = true;
    lock.unlock();
    changed_.notify_all();
    if (helper_.joinable()) helper_.join();
}

bool Backlog::depends_on_commands(std::span<const Argument> arguments) {
    return std::ranges::any_of(arguments, [](const Argument& argument) {
        if (argument.buffer == nullptr) return false;
        const Allocation& allocation = argument.buffer->allocation();
        return argument.is_written ? allocation.is_awaited() : allocation.waiting_writes > 0;
    });
}

bool Backlog::can_take(std::span<const Argument> arguments) const {
    return commands_.size() < most_waiting_commands &&
           std::ranges::none_of(
               arguments,
               [](const Argument& argument) {
                   if (argument.buffer == nullptr) return argument.address != nullptr;
                   const Allocation& allocation = argument.buffer->allocation();
                   return allocation.is_shared || allocation.host != nullptr ||
                          (argument.is_written && allocation.holds_data);
               });
}

void Backlog::add(Program* program, std::span<const Argument> arguments, Enqueue enqueue) {
    Command command{added_, program, {}, {arguments.begin(), arguments.end()}, std::move(enqueue), nullptr};
    command.buffers.reserve(arguments.size());
    for (Argument& argument : command.arguments) {
        if (argument.buffer != nullptr)
            argument.buffer = &command.buffers.emplace_back(nullptr, &argument.buffer->allocation());
    }
    start_helper();
    commands_.push_back(std::move(command));
    count_uses(arguments, 1);
    ++added_;
    last_added_ = std::chrono::steady_clock::now();
}

std::list<Backlog::Command>::iterator Backlog::remove(std::list<Command>::iterator command) {
    count_uses(command->arguments, -1);
    return commands_.erase(command);
}

void Backlog::clear_way(Lock& lock, Program* program, std::span<const Argument> arguments) {
    const Test is_needed = [arguments](const Command& command) { return have_conflict(command.arguments, arguments); };
    while (holds_up(program, arguments)) {
        const std::exception_ptr error = wait(lock, is_needed, program);
        if (!error) continue;
        for (Command& command : commands_) command.error = nullptr;
        std::rethrow_exception(error);
    }
}

void Backlog::throw_any_error() {
    std::exception_ptr first;
    for (Command& command : commands_) {
        const std::exception_ptr error = std::exchange(command.error, nullptr);
        if (!first) first = error;
    }
    if (first) std::rethrow_exception(first);
}

void Backlog::enqueue_what_can_be(Lock& lock) {
    if (!commands_.empty()) wait(lock, [](const Command& command) { return !command.error; });
}

bool Backlog::will_write(Allocation& allocation) {
    if (allocation.waiting_writes == 0) return false;
    const Buffer buffer(nullptr, &allocation);
    start_helper();
    return std::ranges::none_of(commands_, [&](const Command& command) {
        return command.error && have_conflict(command.arguments, std::array{reads(buffer)});
    });
}

/// Commands that other threads add meanwhile are not waited for.
std::exception_ptr Backlog::wait(Lock& lock, const Test& is_needed, Program* also) {
    std::exception_ptr error;
    BuildNotice::of_process().during([&, end = added_] {
        while (!error) {
            drop_unread_failures();
            const auto needed = std::ranges::find_if(
                commands_, [&](const Command& command) { return command.number < end && is_needed(command); });
            if (needed == commands_.end() && (also == nullptr || also->is_built)) return;
            if (needed != commands_.end() && needed->error) {
                error = needed->error;
            } else if (is_working_) {
                changed_.wait(lock);
            } else {
                error = work(lock, also);
            }
        }
    });
    return error;
}

/// Gives the error of building `also`.
std::exception_ptr Backlog::work(Lock& lock, Program* also) {
    std::vector<Program*> wanted;
    const auto want = [&](Program* program) {
        if (program != nullptr && !program->is_built && wanted.size() < most_kernels_at_once &&
            std::ranges::count(wanted, program) == 0)
            wanted.push_back(program);
    };
    want(also);
    for (const Command& command : commands_) {
        if (!command.error) want(command.program);
    }
    is_working_ = true;
    lock.unlock();
    ProgramCache::Errors errors = programs_.build(wanted);
    lock.lock();
    is_working_ = false;
    changed_.notify_all();
    for (Command& command : commands_) {
        if (!command.error) command.error = errors[command.program];
    }
    enqueue_ready();
    return errors[also];
}

void Backlog::enqueue_ready() {
    const timeline::OnBehalfOf asked_before_it_was_on({.is_muted = true});
    // For each buffer, what the commands that stay do with it.
    struct Uses {
        const Command* writer = nullptr;
        const Command* user = nullptr;
    };
    std::map<const Allocation*, Uses> staying;
    for (auto command = commands_.begin(); command != commands_.end();) {
        bool stays = command->error || (command->program != nullptr && !command->program->is_built);
        for (const Argument& argument : command->arguments) {
            if (argument.buffer == nullptr) continue;
            const Uses& uses = staying[&argument.buffer->allocation()];
            const Command* earlier = argument.is_written ? uses.user : uses.writer;
            if (earlier == nullptr) continue;
            stays = true;
            if (!command->error) command->error = earlier->error;
        }
        try {
            if (!stays) command->enqueue(command->arguments);
        } catch (...) {
            command->error = std::current_exception();
        }
        if (!stays && !command->error) {
            command = remove(command);
            continue;
        }
        for (const Argument& argument : command->arguments) {
            if (argument.buffer == nullptr) continue;
            Uses& uses = staying[&argument.buffer->allocation()];
            uses = {argument.is_written ? &*command : uses.writer, &*command};
        }
        ++command;
    }
    pool_.take_back_parked();
}

/// Otherwise a kernel that can never be built would hold up its inputs for ever.
void Backlog::drop_unread_failures() {
    std::set<const Allocation*> named_later;
    const auto is_seen = [&](const Argument& argument) {
        return argument.is_written &&
               (!argument.buffer->allocation().is_parked || named_later.contains(&argument.buffer->allocation()));
    };
    std::exception_ptr dropped;
    for (auto command = commands_.end(); command != commands_.begin();) {
        --command;
        if (command->error && std::ranges::none_of(command->arguments, is_seen)) {
            dropped = command->error;
            command = remove(command);
            continue;
        }
        for (const Buffer& buffer : command->buffers) named_later.insert(&buffer.allocation());
    }
    if (!dropped) return;
    // Some may have waited only for a command that is gone.
    for (Command& command : commands_) {
        if (command.error == dropped) command.error = nullptr;
    }
    pool_.take_back_parked();
}

bool Backlog::has_work() const {
    return std::ranges::any_of(commands_, [](const Command& command) { return !command.error; });
}

void Backlog::join_idle_helper(Lock& lock) {
    if (has_work() || !helper_.joinable()) return;
    std::thread idle = std::move(helper_);
    changed_.notify_all();
    lock.unlock();
    idle.join();
    lock.lock();
}

void Backlog::start_helper() {
    await_builds_when_thread_ends();
    if (is_helping_) return;
    if (helper_.joinable()) helper_.join();
    helper_ = std::thread([this] { help(); });
    is_helping_ = true;
}

void Backlog::help() {
    using Clock = std::chrono::steady_clock;
    const timeline::OnBehalfOf asked_before_it_was_on({.is_muted = true});
    Lock lock(mutex_);
    Clock::time_point latest = Clock::now() + longest_gathering;
    while (!is_closing_ && has_work()) {
        const Clock::time_point start = std::min(last_added_ + host_pause, latest);
        if (is_working_) {
            changed_.wait(lock);
            latest = Clock::now() + longest_gathering;
        } else if (Clock::now() < start) {
            changed_.wait_until(lock, start);
        } else {
            work(lock, nullptr);
        }
    }
    is_helping_ = false;
}

} // namespace clcoll::detail::runtime
