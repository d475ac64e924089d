#pragma once
// The running program's own memory and modules. Nothing here touches memory that is not mapped.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct dl_phdr_info;

namespace clcoll::detail::lifting {

using Address = std::uintptr_t;

/// False if some of it is not mapped.
bool read_memory(Address address, std::size_t size, void* out);

bool is_readable(Address address);

/// For up to eight bytes that are known to be mapped.
void read_mapped_word(Address address, std::size_t size, void* out);

/// How many libraries have been closed. Another may since have been loaded at the same address.
std::uint64_t closed_modules();

/// The program and its libraries, as they are loaded now.
class Modules {
public:
    Modules();

    bool holds(Address address) const { return segment_of(address) != nullptr; }
    /// From `address` to the end of memory that never changes; empty if it is not in such memory.
    std::span<const std::uint8_t> constants_at(Address address) const;
    std::span<const std::uint8_t> code_at(Address address) const;
    /// Whether it is in the C or C++ library, or a sanitizer's, whose functions mostly keep state.
    bool is_in_system_library(Address address) const;

    /// A function of another module, which is reached through a slot that the loader fills at the first call.
    struct Import {
        std::string_view name;
        Address address = 0;
    };

    /// Without a name, if `slot` is no such slot.
    Import import_at(Address slot) const;

private:
    struct Module {
        std::string_view path;
        Address base = 0;
        Address dynamic_section = 0;
    };

    struct Segment {
        Address first;
        Address end;
        bool is_constant;
        bool is_code;
        std::size_t module;
    };

    void add(const dl_phdr_info& module);
    const Segment* segment_of(Address address) const;
    Address resolve(const Module& module, Address slot, const char* name) const;

    std::vector<Module> modules_;
    std::vector<Segment> segments_;
};

/// For messages.
std::string name_of_function(Address address);

} // namespace clcoll::detail::lifting
