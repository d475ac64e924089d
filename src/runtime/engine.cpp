#include "runtime/devices/discovery.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/devices/worker_threads.hpp"
#include "runtime/engine_parts.hpp"
#include "runtime/process/shutdown.hpp"
#include "runtime/replay/recorder.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

boost::compute::context make_context(const DeviceInfo& device, cl_command_queue shared) {
    if (shared != nullptr) return boost::compute::command_queue(shared).get_context();
    const KeepDivisionTrap keep;
    cl_int code = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &code);
    check(code, "clCreateContext");
    return boost::compute::context(context, false);
}

Stats total_stats(const Team& team) {
    Stats total;
    for (const std::shared_ptr<Engine>& member : team.members) {
        const Stats own = member ? member->stats() : Stats{};
        for (const auto counter : {&Stats::builds, &Stats::cache_loads, &Stats::launches, &Stats::host_waits,
                                   &Stats::bytes_in_use, &Stats::peak_bytes, &Stats::bytes_uploaded,
                                   &Stats::bytes_downloaded, &Stats::live_events, &Stats::host_functions})
            total.*counter += own.*counter;
    }
    return total;
}

} // namespace

Engine::Parts::Parts(const DeviceInfo& facts, const ContextOptions& options, cl_command_queue shared)
    : device(facts), context(make_context(device, shared)), scheduler(context, device, counters, shared),
      pool(context, device, options.memory_limit, scheduler, counters), programs(context, device, counters),
      timer(context, device) {
    pin_worker_threads(context, device);
    if (addresses_pinned_memory(device) && !options.portable_kernels)
        mailbox.emplace(context, scheduler.upload_queue());
}

void Engine::Parts::throw_driver_is_gone() {
    refuse_in_forked_child();
    throw UsageError("the Oclgrind simulator cannot be called once main has returned; do this work before that");
}

Buffer::~Buffer() {
    if (!engine_ || !engine_->parts_->may_call_driver()) return;
    if (allocation_->host != nullptr) {
        // A failed command is over too, and whoever reads its result is told.
        for (const EventPtr& event : engine_->parts_->uses_of(*allocation_)) event->try_wait();
    }
    const std::lock_guard lock(engine_->parts_->mutex);
    if (is_only_owner()) {
        engine_->parts_->pool.release(std::unique_ptr<Allocation>(allocation_));
    } else {
        --allocation_->other_owners;
    }
}

Buffer Buffer::another_owner() const {
    ++allocation_->other_owners;
    return {engine_, allocation_};
}

bool Buffer::is_only_owner() const { return allocation_->other_owners == 0; }

const void* Buffer::host_address() const { return allocation_->host; }
bool Buffer::is_shared() const { return allocation_->is_shared; }

std::shared_ptr<Engine> Engine::create(const Device& device, const ContextOptions& options, cl_command_queue shared) {
    refuse_in_forked_child();
    refuse_too_late(clcoll_info(device));
    if (const std::string flaw = flaw_of(clcoll_info(device)); !flaw.empty()) throw UsageError("Context: " + flaw);
    std::shared_ptr<Engine> engine(new Engine(device, options, shared));
    drain_at_exit(engine);
    return engine;
}

Engine::Engine(const Device& device, const ContextOptions& options, cl_command_queue shared)
    : listed_devices{device}, device_(device), options_(options),
      parts_(std::make_shared<Parts>(info(), options, shared)) {}

std::shared_ptr<Engine> Engine::lead(Team team) {
    for (const std::shared_ptr<Engine>& member : team.members) {
        if (member) member->is_member_ = true;
    }
    const Engine& home = *team.members[team.home];
    return std::shared_ptr<Engine>(new Engine(home, std::move(team)));
}

Engine::Engine(const Engine& home, Team team)
    : device_(home.device_), options_(home.options_), parts_(home.parts_),
      team_(std::make_unique<Team>(std::move(team))) {}

Engine::~Engine() {
    if (is_forked_child()) {
        // Both are forgotten, since their destructors would call the driver and MPI.
        std::construct_at(&parts_);
        std::construct_at(&team_);
        return;
    }
    try {
        finish();
    } catch (const Error&) {
        return; // Every result is gone, so none can be wrong.
    }
}

Stats Engine::stats() const {
    refuse_in_forked_child();
    if (team_) return total_stats(*team_);
    wait_for_builds();
    const std::lock_guard lock(parts_->mutex);
    const Counters& counters = parts_->counters;
    return {.builds = counters.builds,
            .cache_loads = counters.cache_loads,
            .launches = parts_->launches,
            .host_waits = counters.host_waits,
            .bytes_in_use = parts_->pool.bytes_in_use(),
            .peak_bytes = parts_->pool.peak_bytes(),
            .bytes_uploaded = counters.bytes_uploaded,
            .bytes_downloaded = counters.bytes_downloaded,
            .live_events = counters.live_events,
            .host_functions = counters.host_functions};
}

Buffer Engine::allocate(std::int64_t count, std::int64_t element_bytes, FirstUse use) {
    parts_->require_driver();
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(count, element_bytes, &bytes)) {
        throw OutOfMemory("cannot allocate " + std::to_string(count) + " elements of " + std::to_string(element_bytes) +
                          " bytes: no device has that much memory");
    }
    std::unique_lock lock(parts_->mutex);
    if (parts_->pool.needs_parked_memory(bytes)) parts_->backlog.enqueue_what_can_be(lock);
    for (;;) {
        try {
            Buffer buffer(shared_from_this(), parts_->pool.acquire(bytes, use).release());
            lock.unlock();
            if (Recorder* recorder = Recorder::current()) recorder->note_fresh(buffer);
            return buffer;
        } catch (const OutOfMemory&) {
            std::erase_if(parts_->held_back, [](const std::weak_ptr<HeldBack>& work) { return work.expired(); });
            if (parts_->held_back.empty()) throw;
        }
        const std::vector<std::weak_ptr<HeldBack>> held_back = std::exchange(parts_->held_back, {});
        lock.unlock();
        for (const std::weak_ptr<HeldBack>& entry : held_back) {
            if (const std::shared_ptr<HeldBack> work = entry.lock()) work->enqueue_for_memory();
        }
        lock.lock();
    }
}

Engine::Signals Engine::allocate_signals(std::int64_t words, FirstUse kind) {
    Buffer buffer = allocate(words, sizeof(std::uint64_t), kind);
    const std::int64_t tag = next_tag(buffer);
    return {std::move(buffer), tag};
}

std::int64_t Engine::next_tag(const Buffer& signals) {
    constexpr std::int64_t last_tag = (1 << 30) - 1;
    Allocation& allocation = signals.allocation();
    if (allocation.tag == 0 || allocation.tag == last_tag) {
        const Recorder::Pause only_this_once;
        allocation.tag = 0;
        fill_with_zeros(signals, allocation.bytes);
    }
    return ++allocation.tag;
}

Argument Engine::next_turn() {
    return in_role(Role::turn, by_value(parts_->turns.fetch_add(1, std::memory_order_relaxed) % 2));
}

void Engine::note_held_back(std::weak_ptr<HeldBack> work) {
    for (std::size_t k = 0; team_ && k < team_->size(); ++k) {
        if (k != team_->home && team_->members[k]) team_->members[k]->note_held_back(work);
    }
    const std::lock_guard lock(parts_->mutex);
    std::erase_if(parts_->held_back, [](const std::weak_ptr<HeldBack>& other) { return other.expired(); });
    parts_->held_back.push_back(std::move(work));
}

std::int64_t Engine::memory_limit() const { return team_ ? team_->memory_limit : parts_->pool.limit(); }

std::int64_t Engine::free_bytes() const {
    parts_->require_driver();
    if (team_) return team_->memory_limit;
    const std::lock_guard lock(parts_->mutex);
    return parts_->pool.limit() - parts_->pool.bytes_in_use();
}

/// About that of a sort's kernels.
constexpr std::chrono::milliseconds time_of_a_build(500);

Program* Engine::find_program(const ProgramKey& key) {
    parts_->require_driver();
    return parts_->programs.find(key);
}

Program& Engine::request_program(std::string_view key, KernelText text, std::any notes) {
    parts_->require_driver();
    parts_->patience = time_of_a_build;
    return parts_->programs.request(key, std::move(text), std::move(notes));
}

Program& Engine::build_handwritten(const std::string& source, const std::string& name) {
    parts_->require_driver();
    return parts_->programs.build_handwritten(source, name);
}

const std::any& notes_of(const Program& program) { return program.notes; }

void Engine::wait_until_written(const Buffer& buffer) {
    parts_->require_driver();
    Recorder::note_host_work();
    parts_->fence_if_shared(buffer);
    parts_->wait(parts_->unfinished_write(buffer));
    parts_->programs.binaries().save_launched();
}

bool Engine::has_mailbox() const { return parts_->mailbox.has_value(); }

Argument Engine::mailbox() const {
    // As a number: passing a mapped buffer costs the driver more than the download it would save.
    return by_value(reinterpret_cast<std::intptr_t>(parts_->mailbox->address()));
}

std::uint64_t Engine::take_tickets(std::uint64_t count) { return parts_->mailbox->take_tickets(count); }

std::optional<std::uint64_t> Engine::collect(const Buffer& written, std::uint64_t ticket, std::int64_t bytes) {
    // The post of a short kernel arrives microseconds before the driver learns that it has ended.
    constexpr std::chrono::microseconds longest_watch(50);
    std::optional<std::uint64_t> value;
    const auto deadline = std::chrono::steady_clock::now() + longest_watch;
    parts_->require_driver();
    Recorder::note_host_work();
    while (!value && !timeline::is_on() && std::chrono::steady_clock::now() < deadline)
        value = parts_->mailbox->collect(ticket);
    if (!value) {
        wait_until_written(written);
        value = parts_->mailbox->collect(ticket);
    }
    if (value) parts_->counters.bytes_downloaded += bytes;
    return value;
}

bool Engine::is_written(const Buffer& buffer, std::uint64_t ticket) {
    parts_->require_driver();
    Recorder::note_host_work();
    if (ticket != 0 && parts_->mailbox->collect(ticket)) return true;
    std::unique_lock lock(parts_->mutex);
    if (parts_->backlog.will_write(buffer.allocation())) return false;
    lock.unlock();
    const EventPtr write = parts_->unfinished_write(buffer);
    if (!write) return true;
    lock.lock();
    parts_->scheduler.mark(*write);
    return parts_->scheduler.is_finished(*write);
}

void Engine::finish() {
    refuse_in_forked_child();
    for (std::size_t k = 0; team_ && k < team_->size(); ++k) {
        if (team_->members[k] && k != team_->home) team_->members[k]->finish();
    }
    if (parts_->is_abandoned) return;
    parts_->programs.wait_for_background();
    std::unique_lock lock(parts_->mutex);
    parts_->backlog.enqueue_what_can_be(lock);
    if (has_exit_begun()) parts_->backlog.join_idle_helper(lock);
    const std::array<EventPtr, queue_count> tails = parts_->scheduler.unfinished_tails();
    lock.unlock();
    // One queue's failure must not leave the others running.
    cl_int failure = CL_SUCCESS;
    for (const EventPtr& tail : tails) {
        if (!tail) continue;
        const cl_int code = tail->try_wait();
        if (code == CL_SUCCESS) parts_->note_finished(*tail);
        if (failure == CL_SUCCESS) failure = code;
    }
    check(failure, "waiting for a kernel");
    parts_->programs.binaries().save_launched();
    lock.lock();
    parts_->pool.drop_finished_events();
    parts_->backlog.throw_any_error();
}

void Engine::wait_for_builds() const {
    if (!parts_->may_call_driver()) return;
    std::unique_lock lock(parts_->mutex);
    parts_->backlog.enqueue_what_can_be(lock);
}

void Engine::abandon() { parts_->is_abandoned = true; }

void Engine::count_host_function() {
    Recorder::note_host_work();
    parts_->counters.host_functions.fetch_add(1, std::memory_order_relaxed);
}

void Engine::count_host_wait() { parts_->counters.host_waits.fetch_add(1, std::memory_order_relaxed); }

} // namespace clcoll::detail::runtime
