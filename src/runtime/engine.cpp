#include "runtime/engine.hpp"

#include "runtime/check.hpp"
#include "runtime/mailbox.hpp"
#include "runtime/pool.hpp"
#include "runtime/program_cache.hpp"
#include "runtime/quirks.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/shutdown.hpp"

#include <clcoll/errors.hpp>

#include <limits>
#include <mutex>

namespace clcoll::detail::runtime {
namespace {

using Accesses = boost::container::small_vector<Access, 16>;

std::size_t to_size(std::int64_t value) { return static_cast<std::size_t>(value); }
cl_mem memory_of(const Buffer& buffer) { return buffer.allocation().memory.get(); }

boost::compute::context make_context(const DeviceInfo& device) {
    const KeepDivisionTrap keep;
    cl_int code = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &code);
    check(code, "clCreateContext");
    return boost::compute::context(context, false);
}

} // namespace

struct Engine::Parts {
    Parts(const DeviceInfo& device, const ContextOptions& options)
        : context(make_context(device)), scheduler(context, device, counters),
          pool(context, device, options.memory_limit, scheduler, counters), programs(context, device, counters) {
        if (addresses_pinned_memory(device) && !options.portable_kernels)
            mailbox.emplace(context, scheduler.transfer_queue());
    }

    /// Call with the lock held.
    template <std::invocable<const Placement&, cl_event*> Enqueue>
    EventPtr submit(std::span<const Access> accesses, const char* call, const Enqueue& enqueue) {
        cl_event event = nullptr;
        Placement placement = scheduler.place(accesses);
        cl_int code = enqueue(placement, &event);
        // Some drivers take a buffer's memory only at its first use.
        if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
            pool.trim();
            code = enqueue(placement, &event);
        }
        check(code, call);
        return scheduler.commit(placement, accesses, event);
    }

    void wait(const EventPtr& event) {
        if (!event) return;
        event->wait();
        note_finished(*event);
    }

    void note_finished(const Event& event) {
        const std::lock_guard lock(mutex);
        scheduler.note_finished(event);
    }

    EventPtr unfinished_write(const Buffer& buffer) {
        const std::lock_guard lock(mutex);
        EventPtr write;
        scheduler.settle(buffer.allocation().log, false);
        buffer.allocation().log.before_read([&](const EventPtr& event) { write = event; });
        return write;
    }

    Counters counters;
    boost::compute::context context;
    /// Guards the scheduler, the pool, every access log and kernel arguments. The cache's lock may be taken inside it.
    std::mutex mutex;
    Scheduler scheduler;
    Pool pool;
    ProgramCache programs;
    std::optional<Mailbox> mailbox;
    std::int64_t launches = 0;
};

Buffer::~Buffer() {
    if (!engine_) return;
    const std::lock_guard lock(engine_->parts_->mutex);
    engine_->parts_->pool.release(std::unique_ptr<Allocation>(allocation_));
}

std::shared_ptr<Engine> Engine::create(const Device& device, const ContextOptions& options) {
    std::shared_ptr<Engine> engine(new Engine(device, options));
    drain_at_exit(engine);
    return engine;
}

Engine::Engine(const Device& device, const ContextOptions& options)
    : device_(device), options_(options), parts_(std::make_unique<Parts>(info(), options)) {}

Engine::~Engine() {
    try {
        finish();
    } catch (const Error&) {
        return; // Every result is gone, so none can be wrong.
    }
}

Stats Engine::stats() const {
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
            .live_events = counters.live_events};
}

Buffer Engine::allocate(std::int64_t count, std::int64_t element_bytes, FirstUse use) {
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(count, element_bytes, &bytes)) {
        throw OutOfMemory("cannot allocate " + std::to_string(count) + " elements of " + std::to_string(element_bytes) +
                          " bytes: no device has that much memory");
    }
    const std::lock_guard lock(parts_->mutex);
    return {shared_from_this(), parts_->pool.acquire(bytes, use).release()};
}

std::int64_t Engine::memory_limit() const { return parts_->pool.limit(); }

std::int64_t Engine::free_bytes() const {
    const std::lock_guard lock(parts_->mutex);
    return parts_->pool.limit() - parts_->pool.bytes_in_use();
}

Program* Engine::find_program(std::string_view key) { return parts_->programs.find(key); }

Program& Engine::build(std::string_view key, const std::string& source, std::any notes) {
    return parts_->programs.build(key, source, std::move(notes));
}

Program& Engine::build_handwritten(const std::string& source, const std::string& name) {
    return parts_->programs.build_handwritten(source, name);
}

const std::any& notes_of(const Program& program) { return program.notes; }

void Engine::launch(Program& program, std::span<const Argument> arguments, std::int64_t groups,
                    std::int64_t group_size) {
    launch(program, arguments, {1, {to_size(groups) * to_size(group_size)}, {to_size(group_size)}});
}

void Engine::launch(Program& program, std::span<const Argument> arguments, const Grid& grid) {
    Accesses accesses;
    if (program.launches) accesses.push_back({&*program.launches, true});
    const std::lock_guard lock(parts_->mutex);
    cl_uint position = 0;
    for (const Argument& argument : arguments) {
        if (argument.buffer == nullptr) {
            const cl_int code = clSetKernelArg(program.kernel, position++, argument.size,
                                               argument.is_indirect ? argument.address : &argument.bits);
            if (code == CL_INVALID_ARG_SIZE) {
                throw UsageError("Kernel " + program.kernel.name() + ": parameter " + std::to_string(position) +
                                 " does not take a value of " + std::to_string(argument.size) + " bytes");
            }
            check(code, "clSetKernelArg");
            continue;
        }
        Allocation& allocation = argument.buffer->allocation();
        accesses.push_back({&allocation.log, argument.is_written});
        const void* memory = static_cast<const void*>(&allocation.memory.get());
        check(clSetKernelArg(program.kernel, position++, sizeof(cl_mem), memory), "clSetKernelArg");
    }
    EventPtr event = parts_->submit(
        {accesses.data(), accesses.size()}, "clEnqueueNDRangeKernel", [&](const Placement& at, cl_event* done) {
            return clEnqueueNDRangeKernel(at.queue, program.kernel, static_cast<cl_uint>(grid.rank), nullptr,
                                          grid.global.data(), grid.local.data(), at.wait_count(), at.wait_list(), done);
        });
    ++parts_->launches;
    if (!program.disk_key.empty()) parts_->programs.save_after(program, std::move(event));
}

void Engine::copy(const Buffer& from, std::int64_t from_offset, const Buffer& to, std::int64_t to_offset,
                  std::int64_t bytes) {
    if (bytes == 0) return;
    const std::array accesses{Access{&from.allocation().log, false}, Access{&to.allocation().log, true}};
    const std::lock_guard lock(parts_->mutex);
    parts_->submit(accesses, "clEnqueueCopyBuffer", [&](const Placement& at, cl_event* done) {
        return clEnqueueCopyBuffer(at.queue, memory_of(from), memory_of(to), to_size(from_offset), to_size(to_offset),
                                   to_size(bytes), at.wait_count(), at.wait_list(), done);
    });
}

void Engine::fill_with_zeros(const Buffer& buffer, std::int64_t bytes) {
    const std::array accesses{Access{&buffer.allocation().log, true}};
    const std::lock_guard lock(parts_->mutex);
    parts_->submit(accesses, "clEnqueueFillBuffer", [&](const Placement& at, cl_event* done) {
        const cl_uint zero = 0;
        return clEnqueueFillBuffer(at.queue, memory_of(buffer), &zero, sizeof zero, 0, to_size(bytes), at.wait_count(),
                                   at.wait_list(), done);
    });
}

// Transfers are over when these return, so the access logs need no entry for them.

void Engine::upload(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, const void* source) {
    if (bytes == 0) return;
    boost::container::small_vector<EventPtr, queue_count + 1> earlier;
    {
        const std::lock_guard lock(parts_->mutex);
        buffer.allocation().log.before_write([&](const EventPtr& event) { earlier.push_back(event); });
    }
    for (const EventPtr& event : earlier) parts_->wait(event);
    cl_command_queue queue = parts_->scheduler.transfer_queue();
    check(clEnqueueWriteBuffer(queue, memory_of(buffer), CL_TRUE, to_size(offset), to_size(bytes), source, 0, nullptr,
                               nullptr),
          "clEnqueueWriteBuffer");
    check(clFinish(queue), "clFinish"); // A blocking write promises only that the source has been read.
    parts_->counters.bytes_uploaded += bytes;
}

void Engine::download(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, void* destination) {
    if (bytes == 0) return;
    const EventPtr write = parts_->unfinished_write(buffer);
    std::unique_lock lock(parts_->mutex);
    // Reading right behind the writer saves a round trip to the host.
    cl_command_queue queue = write ? parts_->scheduler.queue_ending_in(*write) : nullptr;
    lock.unlock();
    if (queue == nullptr) {
        parts_->wait(write);
        queue = parts_->scheduler.transfer_queue();
    }
    check(clEnqueueReadBuffer(queue, memory_of(buffer), CL_TRUE, to_size(offset), to_size(bytes), destination, 0,
                              nullptr, nullptr),
          "clEnqueueReadBuffer");
    parts_->counters.bytes_downloaded += bytes;
    if (write) parts_->note_finished(*write);
    parts_->programs.save_launched();
}

void Engine::wait_until_written(const Buffer& buffer) {
    parts_->wait(parts_->unfinished_write(buffer));
    parts_->programs.save_launched();
}

bool Engine::has_mailbox() const { return parts_->mailbox.has_value(); }

Argument Engine::mailbox() const {
    // As a number: passing a mapped buffer costs the driver more than the download it would save.
    return by_value(reinterpret_cast<std::intptr_t>(parts_->mailbox->address()));
}

std::uint64_t Engine::take_tickets(std::uint64_t count) { return parts_->mailbox->take_tickets(count); }

std::optional<std::uint64_t> Engine::collect(const Buffer& written, std::uint64_t ticket, std::int64_t bytes) {
    wait_until_written(written);
    const std::optional<std::uint64_t> value = parts_->mailbox->collect(ticket);
    if (value) parts_->counters.bytes_downloaded += bytes;
    return value;
}

bool Engine::is_written(const Buffer& buffer) {
    const EventPtr write = parts_->unfinished_write(buffer);
    return !write || write->poll();
}

void Engine::finish() {
    std::unique_lock lock(parts_->mutex);
    const std::array<EventPtr, queue_count> tails = parts_->scheduler.tails();
    lock.unlock();
    for (const EventPtr& tail : tails) parts_->wait(tail);
    parts_->programs.save_launched();
    lock.lock();
    parts_->pool.drop_finished_events();
}

void Engine::count_host_wait() { parts_->counters.host_waits.fetch_add(1, std::memory_order_relaxed); }

} // namespace clcoll::detail::runtime
