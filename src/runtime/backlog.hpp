#pragma once
// Commands that wait for their kernels to be built, with the later ones that depend on them. The host goes on
// meanwhile, so that all the kernels of an algorithm can be built as one program, which is far quicker. A helper thread
// does that once the host pauses, or the host itself when it needs a result.
// A command that cannot be enqueued stays. Whoever waits for it gets the error, and the next to wait tries again.
// The engine's lock guards it.

#include "runtime/pool.hpp"
#include "runtime/programs/program_cache.hpp"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <thread>

namespace clcoll::detail::runtime {

class Backlog {
public:
    using Lock = std::unique_lock<std::mutex>;
    using Enqueue = std::function<void(std::span<const Argument>)>;

    Backlog(std::mutex& mutex, ProgramCache& programs, Pool& pool) : mutex_(mutex), programs_(programs), pool_(pool) {}
    Backlog(const Backlog&) = delete;
    Backlog& operator=(const Backlog&) = delete;
    ~Backlog();

    /// Whether a command could not be enqueued now. A copy or a fill has no program.
    bool holds_up(const Program* program, std::span<const Argument> arguments) const {
        return (program != nullptr && !program->is_built) || (!commands_.empty() && depends_on_commands(arguments));
    }

    /// Whether a command may wait here. One that overwrites data must tell its caller if it fails, and only the library
    /// knows how long its own memory lasts.
    bool can_take(std::span<const Argument> arguments) const;
    void add(Program* program, std::span<const Argument> arguments, Enqueue enqueue);

    /// Returns once nothing holds up such a command.
    void clear_way(Lock& lock, Program* program, std::span<const Argument> arguments);
    /// Errors are kept for those who need the results.
    void enqueue_what_can_be(Lock& lock);
    /// An engine that lasts until the exit would otherwise leak the thread.
    void join_idle_helper(Lock& lock);
    void throw_any_error();
    /// Whether the buffer's contents are still to be enqueued. It sees to it that they will be.
    bool will_write(Allocation& allocation);

private:
    struct Command {
        std::uint64_t number;
        Program* program;
        /// They own nothing. The pool parks what is dropped while a command names it.
        std::vector<Buffer> buffers;
        std::vector<Argument> arguments;
        Enqueue enqueue;
        /// Its own, or that of a command which it depends on.
        std::exception_ptr error;
    };

    using Test = std::function<bool(const Command&)>;

    static bool depends_on_commands(std::span<const Argument> arguments);
    std::exception_ptr wait(Lock& lock, const Test& is_needed, Program* also = nullptr);
    std::exception_ptr work(Lock& lock, Program* also);
    void enqueue_ready();
    void drop_unread_failures();
    std::list<Command>::iterator remove(std::list<Command>::iterator command);
    bool has_work() const;
    void start_helper();
    void help();

    std::mutex& mutex_;
    ProgramCache& programs_;
    Pool& pool_;
    std::list<Command> commands_;
    std::uint64_t added_ = 0;
    std::chrono::steady_clock::time_point last_added_;
    bool is_working_ = false;
    bool is_helping_ = false;
    bool is_closing_ = false;
    std::condition_variable changed_;
    std::thread helper_;
};

} // namespace clcoll::detail::runtime
