#pragma once
// One device at work: its memory, queues and kernels. This is all that the layers above see of OpenCL.
// Every member may be called from any thread.

#include "runtime/devices/device_info.hpp"
#include "runtime/mapping.hpp"
#include "runtime/team.hpp"
#include "timeline/timeline.hpp"

#include <clcoll/detail/native_handles.hpp>
#include <clcoll/device.hpp>
#include <clcoll/options.hpp>

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clcoll::detail::runtime {

struct Allocation;
struct Program;
class Engine;

/// Whatever the caller that built the program wanted kept with it.
const std::any& notes_of(const Program& program);

/// Owns device memory. Dropping it returns the memory to the pool at once; its events go with it.
class Buffer {
public:
    Buffer(std::shared_ptr<Engine> engine, Allocation* allocation)
        : engine_(std::move(engine)), allocation_(allocation) {}
    Buffer(Buffer&& other) noexcept = default;
    Buffer& operator=(Buffer&&) = delete;
    ~Buffer();

    Allocation& allocation() const { return *allocation_; }
    /// The user's memory that it lies over, or null. Dropping such a buffer waits for the kernels that use it.
    const void* host_address() const;
    /// Whether other OpenCL code has its handle.
    bool is_shared() const;
    /// The memory goes back to the pool with the last of its owners.
    Buffer another_owner() const;
    bool is_only_owner() const;
    const Engine& engine() const { return *engine_; }

private:
    std::shared_ptr<Engine> engine_;
    Allocation* allocation_;
};

/// What a recorded launch must know of an argument, to be repeated.
enum class Role : std::uint8_t {
    data,
    /// All the kernels of a repeated step share one.
    status,
    status_tag,
    /// Says whether the repetition has ended, after which the kernel does nothing.
    guard,
    /// The tag of the signals in the argument before it, which is new at each launch.
    tag,
    /// A zero or one from `Engine::next_turn`, which flips at each step.
    turn,
    /// Under which a result is posted. Nobody collects those of repeated steps.
    ticket
};

/// A kernel argument: a buffer with the way it is used, or else the low `size` bytes of `bits`.
struct Argument {
    const Buffer* buffer = nullptr;
    bool is_written = false;
    /// The bytes are at `address` instead. A null address asks for local memory.
    bool is_indirect = false;
    Role role = Role::data;
    std::size_t size = 0;
    std::uint64_t bits = 0;
    const void* address = nullptr;
};

inline Argument reads(const Buffer& buffer) { return {.buffer = &buffer}; }
inline Argument writes(const Buffer& buffer) { return {.buffer = &buffer, .is_written = true}; }
/// A null pointer.
inline Argument no_buffer() { return {.size = sizeof(void*)}; }
inline Argument by_value(std::int64_t value) {
    return {.size = sizeof value, .bits = static_cast<std::uint64_t>(value)};
}

inline Argument local_memory(std::int64_t bytes) {
    return {.is_indirect = true, .size = static_cast<std::size_t>(bytes)};
}

inline Argument in_role(Role role, Argument argument) {
    argument.role = role;
    return argument;
}

/// The work-items of a launch and of each of its groups.
struct NdRange {
    std::size_t rank;
    std::array<std::size_t, 3> global;
    std::array<std::size_t, 3> local;
    std::array<std::size_t, 3> offset{};
};

struct ProgramKey {
    ProgramKey(const std::string& text) : bytes(text), hash(std::hash<std::string>{}(text)) {}
    ProgramKey(std::string_view text, std::size_t known_hash) : bytes(text), hash(known_hash) {}

    friend bool operator==(const ProgramKey& key, const std::string& text) { return key.bytes == text; }

    std::string_view bytes;
    /// That of `std::hash`.
    std::size_t hash;
};

enum class Building : std::uint8_t {
    with_others,
    /// Its pragmas would reach other kernels in its program.
    alone,
    /// It holds the user's text, whose errors belong to the call.
    at_once
};

struct KernelText {
    /// It defines one kernel, named `run`, and declares its names as programs/scoped_text.hpp says.
    std::string source;
    Building building = Building::with_others;
    /// On this grid, it does nothing if all its arguments are zero.
    std::optional<NdRange> idle_grid = std::nullopt;
};

/// Whoever knows more of a launch than its kernel's name.
class Describer {
public:
    /// Whether it is sure to take only microseconds.
    virtual bool is_brief() const { return false; }
    /// Called only while the timeline is on, or a step is recorded.
    virtual void describe(timeline::Span& launch) const = 0;
    /// What a recording keeps with the launch.
    virtual std::any notes() const { return {}; }

protected:
    ~Describer() = default;
};

/// For a launch of which no more is to be said.
struct Brief final : Describer {
    bool is_brief() const override { return true; }
    void describe(timeline::Span& /*launch*/) const override {}
};

inline constexpr Brief brief;

/// Work that is held back, and so keeps memory that it would have freed by now.
class HeldBack {
public:
    /// Does not throw.
    virtual void enqueue_for_memory() = 0;

protected:
    ~HeldBack() = default;
};

enum class FirstUse : std::uint8_t {
    on_device,
    /// The host fills it, and so should not get memory that queued kernels still use.
    upload,
    // These are only for `Engine::allocate_signals`. Each kind has buffers of its own.
    signals,
    status
};

/// The size of the pinned blocks that transfers pass through.
inline constexpr std::int64_t staging_bytes = 4 << 20;

class Engine : public std::enable_shared_from_this<Engine> {
public:
    /// With a `shared` queue, the engine works in that queue's OpenCL context.
    static std::shared_ptr<Engine> create(const Device& device, const ContextOptions& options,
                                          cl_command_queue shared = nullptr);
    /// Stands for a whole team, and itself works in the memory and queues of the team's home.
    static std::shared_ptr<Engine> lead(Team team);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    const Device& device() const { return device_; }
    const DeviceInfo& info() const { return clcoll_info(device_); }
    const ContextOptions& options() const { return options_; }
    /// Null for one device.
    Team* team() const { return team_.get(); }
    /// Whether it does one part of a team's work.
    bool is_member() const { return is_member_; }
    /// Of a team, whether every member has them.
    bool has_doubles() const { return team_ ? team_->has_doubles : info().has_fp64; }
    /// Of a team, the sums over this process's members.
    Stats stats() const;
    const std::shared_ptr<const timeline::Device>& timeline_device() const;

    /// What the context was made of: this process's devices, and every device's share, which may be zero.
    std::vector<Device> listed_devices;
    std::vector<double> listed_shares{1};

    /// Throws `OutOfMemory`.
    Buffer allocate(std::int64_t count, std::int64_t element_bytes, FirstUse use = FirstUse::on_device);
    struct Signals {
        Argument tag_argument() const { return in_role(Role::tag, by_value(tag)); }

        Buffer buffer;
        /// It has 30 bits, and is not zero.
        std::int64_t tag;
    };
    /// Words of which none has the tag in its bits 32 to 61, so that a kernel needs no fill before it. The kernel may
    /// put nothing else in those bits. Of a status, that holds only for the first word.
    Signals allocate_signals(std::int64_t words, FirstUse kind = FirstUse::signals);
    /// A tag that no word of these signals has.
    std::int64_t next_tag(const Buffer& signals);
    /// Zero and one in turn.
    Argument next_turn();
    /// Before any thread is told that memory has run out, `work` is enqueued.
    void note_held_back(std::weak_ptr<HeldBack> work);
    std::int64_t memory_limit() const;
    std::int64_t free_bytes() const;

    /// Null until `request_program` has been called with an equal key.
    Program* find_program(const ProgramKey& key);
    /// From the disk cache if it is there. Otherwise it is built once it is launched; see backlog.hpp. May throw
    /// `BuildPending`.
    Program& request_program(std::string_view key, KernelText text, std::any notes = {});
    /// A user's kernel, built once. Its notes are a `KernelDescription`.
    Program& build_handwritten(const std::string& source, const std::string& name);

    // These enqueue and return. Each waits, on the device, as its buffers' access logs say.
    /// Beyond the device's `max_groups`, it goes in pieces, and the kernel must use GROUP_ID of codegen/text/common.cl.
    void launch(Program& program, std::span<const Argument> arguments, std::int64_t groups, std::int64_t group_size,
                const Describer* describer = nullptr);
    void launch(Program& program, std::span<const Argument> arguments, const NdRange& grid,
                const Describer* describer = nullptr);
    void copy(const Buffer& from, std::int64_t from_offset, const Buffer& to, std::int64_t to_offset,
              std::int64_t bytes);
    void fill_with_zeros(const Buffer& buffer, std::int64_t bytes);

    /// Lets another library enqueue commands that use these buffers, on the queue that it is given.
    void enqueue_foreign(const char* name, std::span<const Argument> buffers,
                         const std::function<void(cl_command_queue, std::span<const cl_mem>)>& enqueue);

    // These block.
    void upload(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, const void* source);
    void download(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, void* destination);
    void wait_until_written(const Buffer& buffer);
    /// Waits for background builds too.
    void finish();
    /// Keeps any error for whoever needs the result.
    void wait_for_builds() const;
    /// From now on, neither `finish` nor the end of a buffer calls the driver.
    void abandon();

    /// Part of a buffer as host memory, until the result is closed. Waits as a transfer does.
    Mapping map(const Buffer& buffer, std::int64_t offset, std::int64_t bytes, bool is_written);
    /// Lends `use` a pinned block of `staging_bytes`.
    void with_staging(const std::function<void(std::byte*)>& use);

    /// A buffer over the user's memory, for a device that shares the host's. What kernels write to it is surely there
    /// after a `download` to that same address, which copies only if the driver did. No command may be given two that
    /// overlap.
    Buffer wrap_host(const void* address, std::int64_t bytes, bool is_written);

    // Sharing with other OpenCL code. Every command on a shared buffer goes to the shared queue.
    cl_context native_context() const;
    cl_command_queue shared_queue();
    /// Also orders the shared queue after all that is enqueued for the buffer.
    cl_mem share(const Buffer& buffer);
    struct Adopted {
        Buffer buffer;
        bool is_writable;
    };
    /// Throws `UsageError` unless `memory` is a buffer of this context with room for the elements.
    Adopted adopt(cl_mem memory, std::int64_t count, std::int64_t element_bytes);

    // See mailbox.hpp.
    bool has_mailbox() const;
    Argument mailbox() const;
    std::uint64_t take_tickets(std::uint64_t count);
    /// Waits for `written`'s kernel, and gives what it posted with `ticket` if that is still there.
    std::optional<std::uint64_t> collect(const Buffer& written, std::uint64_t ticket, std::int64_t bytes);

    /// With a ticket, a result that has been posted counts as written.
    bool is_written(const Buffer& buffer, std::uint64_t ticket = 0);
    /// For a flag that chooses between methods: whether it arrives in less time than enqueuing all of them would take.
    /// That is microseconds, or much longer while kernels are new, since those of every method would have to be built.
    bool is_written_soon(const Buffer& buffer, std::uint64_t ticket);
    /// Counts one wait for a result, which may take several of the blocking calls.
    void count_host_wait();
    void count_host_function();

private:
    struct Parts;
    friend class Buffer;

    Engine(const Device& device, const ContextOptions& options, cl_command_queue shared);
    Engine(const Engine& home, Team team);

    bool may_put_off_commands() const;
    template <class Enqueue>
    void submit(Program* program, std::span<const Argument> arguments, const Describer* describer,
                const Enqueue& enqueue);

    Device device_;
    ContextOptions options_;
    std::shared_ptr<Parts> parts_;
    std::unique_ptr<Team> team_;
    bool is_member_ = false;
};

/// The device of an in-order queue. Throws `UsageError` for any other.
Device device_of(cl_command_queue queue);

} // namespace clcoll::detail::runtime
