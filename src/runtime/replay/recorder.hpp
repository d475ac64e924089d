#pragma once
// Notes what one thread enqueues during a step of an iteration. That step really runs, so the recorder can give
// up at any point, and does so as soon as repeating the commands might differ from calling the step again.

#include "base/restore.hpp"
#include "runtime/replay/recorded_step.hpp"

#include <mutex>
#include <unordered_map>

namespace clcoll::detail::runtime {

class Recorder final : public HeldBack {
public:
    /// Until the end of its scope, this thread's commands go to `recorder` too.
    class Scope {
    public:
        explicit Scope(Recorder* recorder) : outer_(current_, recorder) {}

    private:
        Restore<Recorder*> outer_;
    };

    struct Pause : Scope {
        Pause() : Scope(nullptr) {}
    };

    /// With a `guard`, stages do nothing once its first word is set.
    Recorder(const Engine& engine, std::span<const Buffer* const> state, const Buffer& counter, const Buffer* guard);

    static Recorder* current() { return current_; }
    static const Buffer* guard_for(const Engine& engine) {
        return current_ != nullptr && &current_->engine_ == &engine ? current_->guard_ : nullptr;
    }
    /// The host takes part in the step, by waiting, reading or uploading.
    static void note_host_work() {
        if (current_ != nullptr) current_->give_up();
    }

    void note_fresh(const Buffer& buffer);
    void note(Engine* engine, Command::Action action, std::span<const Argument> arguments);
    void note_launch(Engine& engine, Program& program, std::span<const Argument> arguments, const NdRange& grid,
                     const Describer* describer);
    /// What has been recorded so far computes `verdict`.
    void end_condition(const Buffer& verdict);
    /// Gives nothing if the step cannot be repeated. No two buffers of `next_state` may be the same.
    std::optional<RecordedStep> finish(std::span<const Buffer* const> next_state);

    /// It keeps every temporary of the step, which would have been freed by now.
    void enqueue_for_memory() override { give_up(); }

private:
    struct Use {
        bool is_fresh = false;
        /// The number of the last command that writes it, counted from 1.
        std::size_t last_write = 0;
        /// Whether it holds something else at each step, or at some time within one.
        bool varies = false;
    };

    void give_up();
    void forget();
    Slot slot_of(const Buffer& buffer);
    std::vector<std::uint64_t> host_choices() const;
    std::vector<char> find_varying_commands();
    bool is_own(Slot slot) const;
    bool is_foreign(const Buffer* buffer) const;
    bool leaves_all_else_alone(std::span<const Slot> next_state) const;

    static inline constinit thread_local Recorder* current_ = nullptr;

    const Engine& engine_;
    const Buffer* guard_;
    /// Another thread makes it give up when memory runs out.
    std::mutex mutex_;
    bool is_recording_ = true;
    RecordedStep step_;
    std::vector<Command> commands_;
    std::size_t condition_length_ = 0;
    std::vector<Use> uses_;
    std::unordered_map<const Allocation*, Slot> slots_;
};

} // namespace clcoll::detail::runtime
