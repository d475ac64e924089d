#pragma once
// The core's side of the drop-ins for the algorithms of std.

#include <clcoll/detail/core/algorithms.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace clcoll {

/// With fewer elements, a drop-in uses the device only for a function with long loops.
inline constexpr std::int64_t device_threshold = 1 << 16;

namespace detail {

/// Set once anything asks for `require_device`. Until then a short call needs nothing of the core.
extern std::atomic<bool> may_require_device;

/// An inclusive scan of an unfiltered input. `init` may be null.
void scan_to_host(const NodePtr& input, const Operator& op, const NodePtr& init, const HostOutput& output);

/// The most elements that the current context can sort at once.
std::int64_t longest_sort(std::span<const Type> types);

[[noreturn]] void throw_output_too_short(const char* operation, std::int64_t n, std::int64_t room);

namespace api {

enum class Place : std::uint8_t { host, threads, device };

/// How an algorithm's own work grows. A guessed scan is one whose operator has to be checked on the data.
enum class Pattern : std::uint8_t {
    map,
    reduction,
    selection,
    scan,
    guessed_scan,
    radix_sort,
    merge_sort,
    merge,
    nth_by_radix,
    nth_by_sort
};

/// What earlier calls of one algorithm with one type of function showed.
struct DropInSite {
    /// Shorter calls are not worth weighing. The first that is weighed sets these by its function's cost.
    std::atomic<std::int64_t> least_length{1 << 12};
    std::atomic<std::int64_t> least_with_policy{1 << 6};
    /// What the device would have saved so far.
    std::atomic<std::int64_t> forgone_nanoseconds{0};
};

/// For `written`, where an iterator does not say what it writes.
std::span<const std::byte> any_memory();

struct DropIn {
    DropInSite& site;
    Pattern pattern;
    std::int64_t n;
    /// Those that are read and written for one element.
    std::size_t bytes;
    std::span<const Callback> functions = {};
    std::span<const std::byte> written = {};
    /// Whether the host's loop can be split among threads.
    bool splits = false;
    bool has_parallel_policy = false;
    /// Whether a function gives something from a `CLArray`, for which the host would wait at each element.
    bool reads_device = false;
};

/// Runs `on_device` if that seems fastest. Unless it gives `Place::device`, no output has changed.
Place place_drop_in(const DropIn& call, const std::function<void()>& on_device);

bool device_is_required();
/// Throws `TraceError` if the device is required.
void note_host_only(const char* reason);

/// Calls `work(first, end)` for parts of the positions below `n`, on several threads.
void in_parts(std::int64_t n, const std::function<void(std::int64_t, std::int64_t)>& work);

/// A scalar with the value of `element`.
NodePtr constant_at(const HostLayout& layout, const void* element);

enum class Extreme : std::uint8_t { first_least, first_largest, last_largest };

/// A scalar. The input has at least one element, and no filter.
NodePtr extreme_position(const NodePtr& input, Extreme wanted, const Callback& less);
/// The position of the first element that passes, or their number.
std::int64_t first_passing(const NodePtr& input, const Callback& test);
/// The elements that `std::unique` keeps.
NodePtr unlike_last_kept(const NodePtr& input, const Callback& are_equal);
void scan_to_host(const NodePtr& input, const Operator& op, const NodePtr& init, const HostOutput& output);

} // namespace api
} // namespace detail
} // namespace clcoll
