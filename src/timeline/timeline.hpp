#pragma once
// What the host and the devices did, and when. While no recording runs, a launch only asks `is_on`.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clcoll::detail::timeline {

extern std::atomic<int> running_recordings;

inline bool is_on() { return running_recordings.load(std::memory_order_relaxed) != 0; }

/// On the host's steady clock, in nanoseconds.
std::int64_t now();

/// Devices and kernels are numbered from 1, over the whole process.
struct Device {
    std::int64_t number;
    std::string name;
};

struct Kernel {
    std::int64_t number;
    /// Empty for a generated one.
    std::string name;
    std::string source;
};

std::shared_ptr<const Device> new_device(std::string name);
std::shared_ptr<const Kernel> new_kernel(std::string name, std::string source);

/// The return addresses of a call, innermost first. origins.hpp finds the user's line in them.
using Stack = std::vector<void*>;

enum class Kind : std::uint8_t { launch, copy, fill, upload, download, build, cache_load, wait, report };

std::string_view name_of(Kind kind);

// A device's rows for transfers, after those of its queues.
inline constexpr int upload_row = 100;
inline constexpr int download_row = 101;

struct Span {
    Kind kind;
    std::string name;
    /// Moved, or for a launch an estimate of that. Zero if unknown.
    std::int64_t bytes = 0;
    std::shared_ptr<const Kernel> kernel = nullptr;
    /// What was fused into a launch, a line to each step.
    std::string plan = {};
    /// The ids of the spans that this one waited for.
    std::vector<std::uint64_t> after = {};
    /// Null for the host, whose rows are its threads.
    std::shared_ptr<const Device> device = nullptr;
    int row = 0;
    std::int64_t start = 0;
    std::int64_t end = 0;
    /// Its queue cannot profile, so it is taken to start as early as it could have.
    bool is_estimated = false;

    // `add` sets these.
    std::uint64_t id = 0;
    std::shared_ptr<const Stack> stack = nullptr;
};

/// Gives a span its times, and says whether they were known. If it `may_wait`, they always are.
using Settle = std::function<bool(Span&, bool may_wait)>;

/// Gives the span's id, or 0 if no recording took it. Spans are settled in the order in which they were added.
std::uint64_t add(Span span, Settle settle = nullptr);

/// Adds a span of this thread, from now to the end of the scope.
class HostSpan {
public:
    explicit HostSpan(Span given);
    ~HostSpan();
    HostSpan(const HostSpan&) = delete;
    HostSpan& operator=(const HostSpan&) = delete;

    Span span;
};

/// On whose account a thread adds spans.
struct Caller {
    /// Null for the thread's own.
    std::shared_ptr<const Stack> stack = nullptr;
    /// Its spans are dropped.
    bool is_muted = false;

    static Caller current();
};

/// Until the end of the scope, this thread works for `caller`.
class OnBehalfOf {
public:
    explicit OnBehalfOf(Caller caller);
    ~OnBehalfOf();
    OnBehalfOf(const OnBehalfOf&) = delete;
    OnBehalfOf& operator=(const OnBehalfOf&) = delete;

private:
    Caller caller_;
    const Caller* previous_;
};

/// What a thread does only for a report's sake, until the end of the scope. It is one span, or it would crowd out the
/// program's own.
class ReportWork {
public:
    explicit ReportWork(std::string name) : whole_({.kind = Kind::report, .name = std::move(name)}) {}

private:
    HostSpan whole_;
    OnBehalfOf muted_{{.is_muted = true}};
};

struct Snapshot {
    std::int64_t start = 0;
    /// By rising id.
    std::vector<std::shared_ptr<const Span>> spans;
    /// Those that came when it was full.
    std::int64_t dropped = 0;
};

/// Keeps the first `limit` spans from its making on. Several may run at once.
class Recording {
public:
    explicit Recording(std::int64_t limit);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    void stop();
    /// Waits for the commands that are still on a device.
    Snapshot snapshot() const;

private:
    friend std::uint64_t add(Span span, Settle settle);

    std::int64_t limit_;
    Snapshot kept_;
};

} // namespace clcoll::detail::timeline
