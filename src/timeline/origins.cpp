#include "timeline/origins.hpp"

#include <boost/core/demangle.hpp>

#include <backtrace.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

namespace clcoll::detail::timeline {
namespace {

/// The calls at one address, of which all but the last were inlined. Their functions are mangled.
using Calls = std::vector<Origin>;

/// Missing debug information only leaves an origin empty.
void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

/// A state knows only the libraries that were loaded before it, and cannot be freed. So one is kept until more are.
backtrace_state* debug_information() {
    std::uint64_t loads = 0;
    const auto count_loads = [](dl_phdr_info* module, std::size_t /*size*/, void* count) {
        *static_cast<std::uint64_t*>(count) = module->dlpi_adds;
        return 1;
    };
    dl_iterate_phdr(count_loads, &loads);
    static std::mutex mutex;
    static std::uint64_t known_loads = 0;
    static backtrace_state* state = nullptr;
    const std::lock_guard lock(mutex);
    if (std::exchange(known_loads, loads) != loads) state = backtrace_create_state(nullptr, 1, ignore_error, nullptr);
    return state;
}

Calls calls_at(backtrace_state* state, void* return_address) {
    // The return address itself may belong to the next line.
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(return_address) - 1;
    const auto add_call = [](void* calls, std::uintptr_t /*address*/, const char* file, int line,
                             const char* function) {
        static_cast<Calls*>(calls)->push_back(
            {file != nullptr && line > 0 ? file : "", line, function != nullptr ? function : ""});
        return 0;
    };
    const auto name_by_symbol = [](void* call, std::uintptr_t /*address*/, const char* symbol, std::uintptr_t /*start*/,
                                   std::uintptr_t /*size*/) {
        if (symbol != nullptr) static_cast<Origin*>(call)->function = symbol;
    };
    Calls calls;
    backtrace_pcinfo(state, address, add_call, ignore_error, &calls);
    if (calls.empty()) calls.emplace_back();
    backtrace_syminfo(state, address, name_by_symbol, ignore_error, &calls.back());
    return calls;
}

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

bool is_library_code(const Origin& call) {
    if (!call.file.empty()) {
        constexpr std::string_view own_file = __FILE__;
        constexpr std::string_view own_sources = own_file.substr(0, own_file.rfind("timeline/"));
        if (holds_any(call.file, {"include/clcoll/", "/include/c++/", "/include/boost/"})) return true;
        if (!own_sources.empty() && call.file.starts_with(own_sources)) return true;
    }
    // After the marks of nesting and qualifiers, a mangled name begins with its outermost namespace.
    const std::string_view name = call.function;
    const std::string_view scope = name.substr(std::min(name.find_first_not_of("_ZNKRO"), name.size()));
    const auto is_in = [&](std::string_view space) { return name.starts_with("_Z") && scope.starts_with(space); };
    return is_in("6clcoll") || is_in("St") || is_in("5boost") || name == "_start";
}

} // namespace

std::string Origin::text() const { return file.empty() ? function : file + ':' + std::to_string(line); }

std::map<const Stack*, Origin> find_origins(const Snapshot& snapshot) {
    std::map<const Stack*, Origin> origins;
    std::set<void*> addresses;
    for (const auto& span : snapshot.spans) {
        if (origins.try_emplace(span->stack.get()).second) addresses.insert(span->stack->begin(), span->stack->end());
    }
    backtrace_state* const state = debug_information();
    std::map<void*, Calls> calls;
    for (void* address : addresses) {
        Dl_info module{};
        if (dladdr(address, &module) != 0 &&
            !holds_any(module.dli_fname, {"/libc.so", "/libstdc++.so", "/libclcoll.so", "/libasan.so", "/libtsan.so"}))
            calls[address] = calls_at(state, address);
    }

    for (auto& [stack, origin] : origins) {
        for (void* address : *stack) {
            const auto found = std::ranges::find_if_not(calls[address], is_library_code);
            if (found == calls[address].end()) continue;
            origin = {found->file, found->line, boost::core::demangle(found->function.c_str())};
            break;
        }
    }
    return origins;
}

} // namespace clcoll::detail::timeline
