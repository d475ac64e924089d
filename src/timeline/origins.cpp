#include "timeline/origins.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <fmt/core.h>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <memory>
#include <set>
#include <sstream>

namespace clcoll::detail::timeline {
namespace {

/// The calls at one address, of which all but the last were inlined. Their functions are mangled.
using Calls = std::vector<Origin>;

/// Empty if the command cannot be run.
std::string output_of(const std::string& command) {
    // NOLINTNEXTLINE(bugprone-command-processor): the caller quotes the one argument that is not a number
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "re"), pclose);
    std::string output;
    std::array<char, 4096> block{};
    while (pipe && std::fgets(block.data(), block.size(), pipe.get()) != nullptr) output += block.data();
    return output;
}

/// `place` is "file:line", perhaps with a remark after it, or has question marks for what is unknown.
Origin parse_call(const std::string& function, const std::string& place) {
    Origin call;
    if (function != "??") call.function = function;
    const std::size_t colon = place.rfind(':');
    if (colon != std::string::npos) std::from_chars(place.data() + colon + 1, place.data() + place.size(), call.line);
    if (call.line > 0) call.file = place.substr(0, colon);
    return call;
}

void look_up_calls(const link_map& module, const std::set<void*>& addresses, std::map<void*, Calls>& found) {
    const std::string path = *module.l_name != '\0' ? module.l_name : fmt::format("/proc/{}/exe", getpid());
    std::string command =
        fmt::format("2>/dev/null addr2line -a -f -i -e '{}'", boost::replace_all_copy(path, "'", R"('\'')"));
    // The return address itself may belong to the next line.
    for (void* address : addresses)
        command += fmt::format(" {:x}", reinterpret_cast<std::uintptr_t>(address) - module.l_addr - 1);
    // Each address is echoed, and followed by two lines for each call.
    std::istringstream lines(output_of(command));
    auto next = addresses.begin();
    Calls* calls = nullptr;
    for (std::string line, place; std::getline(lines, line);) {
        if (line.starts_with("0x") && next != addresses.end()) {
            calls = &found[*next++];
        } else if (calls != nullptr && std::getline(lines, place)) {
            calls->push_back(parse_call(line, place));
        }
    }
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
    std::map<const link_map*, std::set<void*>> by_module;
    for (void* address : addresses) {
        Dl_info info{};
        void* found = nullptr;
        if (dladdr1(address, &info, &found, RTLD_DL_LINKMAP) == 0) continue;
        const auto* module = static_cast<const link_map*>(found);
        if (!holds_any(module->l_name, {"/libc.so", "/libstdc++.so", "/libclcoll.so", "/libasan.so", "/libtsan.so"}))
            by_module[module].insert(address);
    }
    std::map<void*, Calls> calls;
    for (const auto& [module, own] : by_module) look_up_calls(*module, own, calls);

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
