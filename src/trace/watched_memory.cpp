#include "trace/watched_memory.hpp"

#include "base/own_memory.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

// Null unless the program has AddressSanitizer, which may move local variables off the stack.
extern "C" [[gnu::weak]] void* __asan_get_current_fake_stack();
extern "C" [[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* stack, void* address, void** begin, void** end);

// NOLINTBEGIN(performance-no-int-to-ptr): addresses are found by their looks
namespace clcoll::detail::tracing {
namespace {

constexpr std::uintptr_t word_bytes = sizeof(std::uint64_t);
/// How far past a captured address the variable is taken to reach.
constexpr std::uintptr_t narrow_reach = 32;
constexpr std::uintptr_t wide_reach = 16 << 10;
constexpr std::uintptr_t most_stack_bytes = 256 << 10;
constexpr std::uintptr_t most_narrow_closure_bytes = 256;
constexpr std::size_t compared_at_once = 64 << 10;
constexpr std::size_t most_probes = 32;
/// A counter or a flag moves by less than this, and an address or the size of an allocation by no less.
constexpr std::uint64_t smallest_jump = 8;

/// The frames of this thread. Its thread-local storage may lie just above them, and changes all the time.
struct Stack : StackBounds {
    std::uintptr_t outermost_frame = 0;
};

const Stack& own_stack(std::uintptr_t frame) {
    thread_local Stack stack{stack_of_this_thread()};
    if (stack.outermost_frame < frame && frame >= stack.low && frame < stack.high) {
        const auto note_frame = [](_Unwind_Context* context, void* /*unused*/) {
            const std::uintptr_t address = _Unwind_GetCFA(context);
            if (address < stack.high) stack.outermost_frame = std::max(stack.outermost_frame, address);
            return _URC_NO_REASON;
        };
        _Unwind_Backtrace(note_frame, nullptr);
    }
    return stack;
}

/// The word may be padding, lie between variables, or be another thread's, so no sanitizer may see the read.
__attribute__((no_sanitize("address", "thread"))) std::uint64_t word_at(std::uintptr_t address) {
    return *reinterpret_cast<const volatile std::uint64_t*>(address);
}

__attribute__((no_sanitize("address", "thread"))) void set_word(std::uintptr_t address, std::uint64_t word) {
    __builtin_memcpy(reinterpret_cast<void*>(address), &word, sizeof word);
}

/// Nothing, unless the memory can be read.
std::optional<std::uint64_t> word_if_mapped(std::uintptr_t address) {
    std::uint64_t word = 0;
    return read_if_mapped(address, word_bytes, &word) ? std::optional(word) : std::nullopt;
}

/// A rehearsal makes a second copy, and the check must not be what exhausts the memory.
std::uintptr_t affordable_bytes() {
    static const auto bytes = static_cast<std::uintptr_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 16);
    return bytes;
}

constexpr std::uintptr_t word_of(std::uintptr_t address) { return address - address % word_bytes; }

} // namespace

WatchedMemory::WatchedMemory(std::span<const std::byte> closure, const void* frame, bool is_wide) {
    const auto floor = word_of(reinterpret_cast<std::uintptr_t>(frame));
    const Stack& stack = own_stack(floor);
    // On a coroutine's stack, whose ends are not known, nothing counts as being on the stack.
    const std::uintptr_t ceiling = floor >= stack.low ? std::max(floor, word_of(stack.outermost_frame)) : floor;
    const auto start = reinterpret_cast<std::uintptr_t>(closure.data());
    const std::uintptr_t size = std::min(closure.size(), is_wide ? wide_reach : most_narrow_closure_bytes);
    const Stretch own{word_of(start), word_of(start + size + word_bytes - 1)};
    // A closure that is one of the call's own variables shares its first and last words with the others.
    if (start < stack.low || start >= floor) stretches_.push_back(own);

    std::uintptr_t highest = 0;
    for (std::uintptr_t at = own.begin; at < own.end; at += word_bytes) {
        const std::uintptr_t address = word_at(at);
        if (address >= floor && address < ceiling) {
            stretches_.push_back({word_of(address), std::min(word_of(address) + narrow_reach, ceiling)});
            highest = std::max(highest, address);
        }
        if (watch_if_in_moved_frame(address, is_wide) || !is_wide) continue;
        const std::uintptr_t elsewhere = address >= floor && address < ceiling ? word_at(word_of(address)) : address;
        if (elsewhere < stack.low || elsewhere >= stack.high) watch_elsewhere(elsewhere);
    }
    if (is_wide && highest != 0)
        stretches_.push_back({floor, std::min({word_of(highest) + wide_reach, floor + most_stack_bytes, ceiling})});
}

bool WatchedMemory::watch_if_in_moved_frame(std::uintptr_t address, bool is_wide) {
    void* first = nullptr;
    void* last = nullptr;
    if (__asan_get_current_fake_stack == nullptr ||
        __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), reinterpret_cast<void*>(address), &first,
                                     &last) == nullptr)
        return false;
    const Stretch frame{word_of(reinterpret_cast<std::uintptr_t>(first)),
                        word_of(reinterpret_cast<std::uintptr_t>(last))};
    stretches_.push_back(is_wide ? frame
                                 : Stretch{word_of(address), std::min(word_of(address) + narrow_reach, frame.end)});
    if (is_wide) watch_elsewhere(word_at(word_of(address)));
    return true;
}

std::int64_t WatchedMemory::watch_vectors(std::span<const std::byte> closure) {
    const auto start = reinterpret_cast<std::uintptr_t>(closure.data());
    const std::uintptr_t end = start + std::min(closure.size(), wide_reach);
    for (std::uintptr_t at = word_of(start + word_bytes - 1); at + word_bytes <= end; at += word_bytes)
        watch_if_vector(word_at(at));
    std::int64_t bytes = 0;
    for (const Elements& elements : vectors_) bytes += std::ssize(elements.bytes);
    return bytes;
}

/// A vector starts with the address of its elements, and has the end of their memory as its third word, or its fifth if
/// they are bits. glibc writes the size of an allocation before it, which tells a vector from unrelated pointers.
void WatchedMemory::watch_if_vector(std::uintptr_t address) {
    std::array<std::uintptr_t, 5> words{};
    if (vectors_.size() == most_probes || !read_if_mapped(address, sizeof words, words.data())) return;
    const std::uint64_t header = word_if_mapped(words[0] - word_bytes).value_or(0);
    const bool is_in_whole_pages = (header & 2U) != 0;
    const std::uint64_t allocated = word_of(header);
    for (const std::uintptr_t end : {words[2], words[4]}) {
        const std::uintptr_t size = end - words[0];
        if (end <= words[0] || size > allocated - word_bytes || header == 0 ||
            allocated - size > (is_in_whole_pages ? 4096 : 0) + 48)
            continue;
        vectors_.push_back({words[0], std::vector<std::byte>(std::min(size, affordable_bytes()))});
        return;
    }
}

/// Another thread may have freed them.
bool WatchedMemory::has_changed(const Elements& elements) {
    std::vector<std::byte> now(std::min(elements.bytes.size(), compared_at_once));
    for (std::size_t at = 0; at < elements.bytes.size(); at += now.size()) {
        const std::size_t size = std::min(now.size(), elements.bytes.size() - at);
        if (!read_if_mapped(elements.address + at, size, now.data()) ||
            std::memcmp(now.data(), &elements.bytes[at], size) != 0)
            return true;
    }
    return false;
}

void WatchedMemory::watch_elsewhere(std::uintptr_t address) {
    if (probes_.size() < most_probes && word_if_mapped(address)) probes_.push_back({address, 0});
}

void WatchedMemory::remember() {
    std::size_t count = 0;
    for (const auto [begin, end] : stretches_) count += (end - begin) / word_bytes;
    words_.resize(count, boost::container::default_init);
    std::uint64_t* word = words_.data();
    for (const auto [begin, end] : stretches_) {
        for (std::uintptr_t at = begin; at < end; at += word_bytes) *word++ = word_at(at);
    }
    for (Probe& probe : probes_) probe.word = word_if_mapped(probe.address).value_or(0);
    for (auto& [address, bytes] : vectors_) read_if_mapped(address, bytes.size(), bytes.data());
}

bool WatchedMemory::has_changed() const {
    const std::uint64_t* word = words_.data();
    for (const auto [begin, end] : stretches_) {
        for (std::uintptr_t at = begin; at < end; at += word_bytes) {
            if (*word++ != word_at(at)) return true;
        }
    }
    return std::ranges::any_of(probes_, has_stepped) ||
           std::ranges::any_of(vectors_, [](const Elements& elements) { return has_changed(elements); });
}

bool WatchedMemory::has_stepped(const Probe& probe) {
    const std::uint64_t now = word_if_mapped(probe.address).value_or(probe.word);
    const std::uint64_t step = std::max(now, probe.word) - std::min(now, probe.word);
    const bool is_in_second_half = static_cast<std::uint32_t>(step) == 0;
    return step != 0 && (is_in_second_half ? step >> 32 : step) < smallest_jump;
}

void WatchedMemory::restore() const {
    const std::uint64_t* word = words_.data();
    for (const auto [begin, end] : stretches_) {
        for (std::uintptr_t at = begin; at < end; at += word_bytes, ++word) {
            if (*word != word_at(at)) set_word(at, *word);
        }
    }
    for (const Probe& probe : probes_) {
        if (has_stepped(probe)) set_word(probe.address, probe.word);
    }
    for (const auto& [address, bytes] : vectors_) {
        if (word_if_mapped(address) && word_if_mapped(address + bytes.size() - 1))
            std::memcpy(reinterpret_cast<void*>(address), bytes.data(), bytes.size());
    }
}

} // namespace clcoll::detail::tracing
// NOLINTEND(performance-no-int-to-ptr)
